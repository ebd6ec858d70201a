"""Use strings, lists and tuples. Replace each `return None` with your own code.

A board is a tuple of nine cells, row by row. Each cell is "X", "O" or " " (empty).
"""


def clean(typed: str) -> str:
    """Return `typed` in small letters, with no spaces at its start or its end."""
    return None


def empty_cells(board: tuple[str, ...]) -> list[int]:
    """Return a list of the indexes of the empty cells, from low to high."""
    return None


def put(board: tuple[str, ...], cell: int, player: str) -> tuple[str, ...]:
    """Return a new board that has `player` at the index `cell`."""
    return None


if __name__ == "__main__":
    example = ("X", " ", " ", " ", "O", " ", " ", " ", "X")
    print('clean("  Rock ") should give rock. It gives', clean("  Rock "))
    print("The empty cells are", empty_cells(example))
    print("With O in cell 1, the board is", put(example, 1, "O"))
