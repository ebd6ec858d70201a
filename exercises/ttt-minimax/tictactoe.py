"""Tic-tac-toe helpers. This file is given: the checks use their own copy of it.

A board is a tuple of nine cells, row by row. Each is "X", "O" or " " (empty). X starts.
"""

from collections.abc import Sequence

LINES = (
    (0, 1, 2),  # rows
    (3, 4, 5),
    (6, 7, 8),
    (0, 3, 6),  # columns
    (1, 4, 7),
    (2, 5, 8),
    (0, 4, 8),  # diagonals
    (2, 4, 6),
)


def winner(board: Sequence[str]) -> str | None:
    """Return "X" or "O" if that player has three in a row, and None if neither has."""
    for a, b, c in LINES:
        if board[a] == board[b] == board[c] != " ":
            return board[a]
    return None


def show(board: Sequence[str]) -> str:
    """Return the board as three lines of text to print, with a dot for an empty cell."""
    cells = [mark.replace(" ", ".") for mark in board]
    return "\n".join(" ".join(cells[start : start + 3]) for start in (0, 3, 6))
