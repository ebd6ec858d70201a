# caught-by: test_completes_a_line
# advice: Your player plays well as X, but misses a win as O. Does it find out whose turn it is?
#   Which values are good for O?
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
        return 10 - depth
    if winner(board) == "O":
        return depth - 10
    if depth == 9:
        return 0
    values = [value(after(board, cell)) for cell in empty_cells(board)]
    return max(values) if turn(board) == "X" else min(values)


def best_move(board):
    best_cell, best_value = None, -100
    for cell in empty_cells(board):
        worth = value(after(board, cell))
        if worth > best_value:
            best_cell, best_value = cell, worth
    return best_cell
