# caught-by: test_same_board_same_move
# advice: Your move depends on something other than the board, such as chance or an earlier call.
#   When several moves are equally good, which one must you choose?
import random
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
    sign = 1 if turn(board) == "X" else -1
    best_cell, best_value = None, -100
    cells = empty_cells(board)
    random.shuffle(cells)
    for cell in cells:
        worth = sign * value(after(board, cell))
        if worth > best_value:
            best_cell, best_value = cell, worth
    return best_cell
