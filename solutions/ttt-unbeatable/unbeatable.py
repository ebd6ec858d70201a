"""Play tic-tac-toe perfectly.

A board is a tuple of nine cells, row by row. Each is "X", "O" or " " (empty). X starts.
Its value is what perfect play ends in: 10 - depth if X wins, depth - 10 if O wins, 0 for a draw.
"""

from functools import cache

from tictactoe import winner

Board = tuple[str, ...]


def turn(board: Board) -> str:
    return "X" if board.count("X") == board.count("O") else "O"


def after(board: Board, cell: int) -> Board:
    """Return the board once the player to move has taken `cell`."""
    return (*board[:cell], turn(board), *board[cell + 1 :])


@cache
def value(board: Board) -> int:
    """Return what the board is worth if neither player slips."""
    depth = len(board) - board.count(" ")
    if winner(board):
        prize = 10 - depth  # equivalent: any number above 9 ranks the games in the same order
        return prize if winner(board) == "X" else -prize
    if " " not in board:
        return 0  # equivalent: O's slowest win is worth -2, so a draw could as well be -1
    return value(after(board, best_move(board)))


def best_move(board: Board) -> int:
    """Return the cell that the player to move should take on an unfinished board."""
    empty = [cell for cell, mark in enumerate(board) if mark == " "]
    choose = max if turn(board) == "X" else min
    # Both max and min keep the first of several equals, which is the lowest cell.
    return choose(empty, key=lambda cell: value(after(board, cell)))
