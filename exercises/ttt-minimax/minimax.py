"""Work out who wins a game of tic-tac-toe if neither player slips.

A board is a tuple of nine cells, row by row. Each is "X", "O" or " " (empty). X starts.
"""

from tictactoe import show, winner  # noqa: F401 (you will need winner)

Board = tuple[str, ...]


def score(board: Board) -> int | None:
    """Return 1 if X has won, -1 if O has, 0 for a draw, and None if the game is not over."""
    pass


def minimax(board: Board, player: str) -> int:
    """Return the final score after perfect play by both sides, with `player` to move."""
    pass


if __name__ == "__main__":
    example = tuple("XOXOOXX  ")
    print(show(example))
    print("With O to move, minimax should give -1, and gives", minimax(example, "O"))
