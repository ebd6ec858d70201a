# caught-by: test_score_examples
# advice: Your `score` returns a draw although the board has empty cells. What is the difference
#   between a draw and a game that is not over?
from functools import cache

from tictactoe import winner


def score(board):
    if winner(board) == "X":
        return 1
    if winner(board) == "O":
        return -1
    return 0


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
