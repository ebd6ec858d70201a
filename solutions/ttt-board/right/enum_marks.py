"""Return members of a StrEnum, which equal the plain strings."""

from collections import Counter
from enum import StrEnum


class Mark(StrEnum):
    X = "X"
    NOUGHT = "O"


def turn(board):
    counts = Counter(board)
    return Mark.NOUGHT if counts["X"] > counts["O"] else Mark.X


def full(board):
    return all(cell in ("X", "O") for cell in board)
