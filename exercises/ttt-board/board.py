"""Read a tic-tac-toe board.

A board is a tuple of nine cells, row by row. Each is "X", "O" or " " (empty). X starts.
"""

Board = tuple[str, ...]


def turn(board: Board) -> str:
    """Return "X" when the players have the same number of marks, and "O" otherwise."""
    pass


def full(board: Board) -> bool:
    """Return True when no cell is empty, and False otherwise."""
    pass


if __name__ == "__main__":
    example = tuple("X   O   X")
    print("The board:", example)
    print("turn should give O, and gives", turn(example))
    print("full should give False, and gives", full(example))
