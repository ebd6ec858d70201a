# caught-by: test_minimax_looks_ahead
# advice: O can win here only by moving twice. Whose turn is it on the boards that you pass to the
#   next call?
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
    results = []
    for cell in range(9):
        if board[cell] == " ":
            results.append(minimax(board[:cell] + (player,) + board[cell + 1 :], player))
    return max(results) if player == "X" else min(results)
