# caught-by: test_minimax_looks_ahead
# advice: O loses here after every move, but you return the score of a draw. If your best value
#   starts at 0, can it ever become worse than a draw? Does your search continue to the end of the
#   game?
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
    results = [0]
    for cell in range(9):
        if board[cell] == " ":
            results.append(minimax(board[:cell] + (player,) + board[cell + 1 :], opponent))
    return max(results) if player == "X" else min(results)
