# caught-by: test_wins_fastest_and_loses_slowest
# advice: Your player never loses, but it does not prefer an early win to a late win. Does the
#   value of a finished game depend on the number of X and O on the board?
from functools import cache

from tictactoe import winner


def turn(board):
    return "X" if board.count("X") == board.count("O") else "O"


def empty_cells(board):
    return [cell for cell in range(9) if board[cell] == " "]


def after(board, cell):
    return board[:cell] + (turn(board),) + board[cell + 1 :]


@cache
def value(board):
    depth = 9 - board.count(" ")
    if winner(board) == "X":
        return 1
    if winner(board) == "O":
        return -1
    if depth == 9:
        return 0
    values = [value(after(board, cell)) for cell in empty_cells(board)]
    return max(values) if turn(board) == "X" else min(values)


def best_move(board):
    sign = 1 if turn(board) == "X" else -1
    best_cell, best_value = None, -100
    for cell in empty_cells(board):
        worth = sign * value(after(board, cell))
        if worth > best_value:
            best_cell, best_value = cell, worth
    return best_cell
