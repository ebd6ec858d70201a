# caught-by: test_score_of_finished_boards
# advice: You return a draw for a full board that has three in a line. The ninth move can win. Do
#   you test for a winner before you test for a full board?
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
