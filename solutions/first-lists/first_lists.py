"""Use strings, lists and tuples."""


def clean(typed: str) -> str:
    """Return `typed` in small letters, with no spaces at its start or its end."""
    return typed.strip().lower()


def empty_cells(board: tuple[str, ...]) -> list[int]:
    """Return a list of the indexes of the empty cells, from low to high."""
    found = []
    for cell in range(9):
        if board[cell] == " ":
            found.append(cell)
    return found


def put(board: tuple[str, ...], cell: int, player: str) -> tuple[str, ...]:
    """Return a new board that has `player` at the index `cell`."""
    cells = list(board)
    cells[cell] = player
    return tuple(cells)
