# caught-by: test_minimax_looks_ahead
# advice: O can win here with one move, but your search does not choose that move. A high score is
#   good for X. Which score should O choose?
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
