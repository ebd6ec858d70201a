"""The rules of connect four. Use this file, but leave it as it is.

A board is a tuple of seven strings, one for each column, from column 0 on the left. A string
lists that column's discs from the bottom up: "XO" is an O on top of an X. X starts.
"""

from functools import lru_cache
from operator import itemgetter

Board = tuple[str, ...]

COLUMNS = 7
ROWS = 6
EMPTY: Board = ("",) * COLUMNS
WIN = 1_000_000

# With the columns laid end to end, the cells of a line are evenly spaced: a line is a slice.
_cut_lines = itemgetter(
    *(
        slice(
            ROWS * column + row, ROWS * (column + 3 * right) + row + 3 * up + 1, ROWS * right + up
        )
        for right, up in [(1, 0), (0, 1), (1, 1), (1, -1)]
        for column in range(COLUMNS - 3 * right)
        for row in range(ROWS)
        if 0 <= row + 3 * up < ROWS
    )
)


def turn(board: Board) -> str:
    """Return the player to move, "X" or "O"."""
    return "XO"[len("".join(board)) % 2]


def legal_moves(board: Board) -> list[int]:
    """Return the columns that have room, from left to right."""
    return [column for column, discs in enumerate(board) if len(discs) < ROWS]


def drop(board: Board, column: int) -> Board:
    """Return a new board, on which the player to move has dropped a disc into `column`."""
    if not 0 <= column < COLUMNS or len(board[column]) == ROWS:
        raise ValueError(f"there is no room in column {column}")
    after = list(board)
    after[column] += turn(board)
    return tuple(after)


def board_after(columns: str) -> Board:
    """Return the board after the moves in a string of digits, such as "334"."""
    board = EMPTY
    for column in columns:
        board = drop(board, int(column))
    return board


@lru_cache(maxsize=1)  # a search asks twice running: once for the winner, once to evaluate
def lines(board: Board) -> tuple[str, ...]:
    """Return what is in each of the 69 lines of four cells, such as "XX.O"; "." is empty."""
    found: tuple[str, ...] = _cut_lines("".join([discs.ljust(ROWS, ".") for discs in board]))
    return found


def winner(board: Board) -> str | None:
    """Return the player who has four in a line, or None."""
    found = lines(board)
    if "XXXX" in found:
        return "X"
    if "OOOO" in found:
        return "O"
    return None


def show(board: Board) -> str:
    """Return a drawing of the board, with the column numbers underneath."""
    columns = [discs.ljust(ROWS, ".") for discs in board]
    rows = [" ".join(discs[row] for discs in columns) for row in reversed(range(ROWS))]
    return "\n".join([*rows, " ".join(map(str, range(COLUMNS)))])
