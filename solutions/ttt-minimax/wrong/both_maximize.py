# caught-by: test_minimax_looks_ahead
# advice: O can win at once here, but your search does not take that win.
#   Scores are from X's side: which of the results should O choose?
from functools import cache

from tictactoe import winner


def score(board):
    if winner(board) == "X":
        return 1
    if winner(board) == "O":
        return -1
    if " " not in board:
        return 0
    return None


@cache
def minimax(board, player):
    if score(board) is not None:
        return score(board)
    opponent = "O" if player == "X" else "X"
    results = []
    for cell in range(9):
        if board[cell] == " ":
            results.append(minimax(board[:cell] + (player,) + board[cell + 1 :], opponent))
    return max(results)
