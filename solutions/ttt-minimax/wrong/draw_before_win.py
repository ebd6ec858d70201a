# caught-by: test_score_of_finished_boards
# advice: You call a full board a draw even when it has three in a row.
#   Can the ninth move win, and which do you test first?
from functools import cache

from tictactoe import winner


def score(board):
    if " " not in board:
        return 0
    if winner(board) == "X":
        return 1
    if winner(board) == "O":
        return -1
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
    return max(results) if player == "X" else min(results)
