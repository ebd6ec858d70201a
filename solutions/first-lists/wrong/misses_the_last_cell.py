# caught-by: test_other_boards
# advice: You do not look at the last cell, which has the index 8. Remember that `range` stops
#   before the number that you give it.
def clean(typed: str) -> str:
    return typed.strip().lower()


def empty_cells(board: tuple[str, ...]) -> list[int]:
    found = []
    for cell in range(8):
        if board[cell] == " ":
            found.append(cell)
    return found


def put(board: tuple[str, ...], cell: int, player: str) -> tuple[str, ...]:
    cells = list(board)
    cells[cell] = player
    return tuple(cells)
