"""Draw a tic-tac-toe board and ask for a move. The demos share this."""

from collections.abc import Sequence


def draw(board: Sequence[str]) -> None:
    """Print the board, and beside it the numbers of the cells that are still free."""
    free = [str(cell) if mark == " " else "." for cell, mark in enumerate(board)]
    rows = [
        f"   {' | '.join(board[start : start + 3])}      {' '.join(free[start : start + 3])}"
        for start in (0, 3, 6)
    ]
    print("", "\n  ---+---+---\n".join(rows), "", sep="\n")


def ask_cell(board: Sequence[str], prompt: str) -> int:
    """Ask until the answer is the number of a free cell."""
    free = [str(cell) for cell, mark in enumerate(board) if mark == " "]
    while (answer := input(prompt).strip()) not in free:
        print(f"Type the number of a free cell: {', '.join(free)}.")
    return int(answer)
