# caught-by: test_minimax_when_the_game_is_over
# advice: Your `minimax` continues to search after a draw, and finds no moves. A draw has the
#   score 0. Does your test for the end of the game treat 0 and None differently?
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
    if score(board):
        return score(board)
    opponent = "O" if player == "X" else "X"
    results = []
    for cell in range(9):
        if board[cell] == " ":
            results.append(minimax(board[:cell] + (player,) + board[cell + 1 :], opponent))
    return max(results) if player == "X" else min(results)
