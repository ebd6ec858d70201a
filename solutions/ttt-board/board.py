"""Read a tic-tac-toe board.

A board is a tuple of nine cells, row by row. Each is "X", "O" or " " (empty). X starts.
"""

Board = tuple[str, ...]


def turn(board: Board) -> str:
    """Return "X" when both players have as many marks, and "O" otherwise."""
    return "X" if board.count("X") == board.count("O") else "O"


def full(board: Board) -> bool:
    """Return True when no cell is empty, and False otherwise."""
    return " " not in board
