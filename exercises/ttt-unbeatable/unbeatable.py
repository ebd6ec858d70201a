"""Play tic-tac-toe perfectly.

A board is a tuple of nine cells, row by row. Each is "X", "O" or " " (empty). X starts.
"""

from tictactoe import show, winner  # noqa: F401 (you will need winner)

Board = tuple[str, ...]


def best_move(board: Board) -> int:
    """Return the cell, 0 to 8, that the player to move should take on an unfinished board.

    Win as fast as possible, or else draw, or else lose as slowly as possible.
    Among equally good moves, take the lowest cell.
    """
    pass


if __name__ == "__main__":
    example = tuple("XO  XO   ")
    print(show(example))
    print("X wins at once in cell 8. best_move gives", best_move(example))
