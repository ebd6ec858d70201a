# caught-by: test_empty_cells
# advice: Your list holds what is in the empty cells. It should hold their indexes, which are
#   numbers.
def clean(typed: str) -> str:
    return typed.strip().lower()


def empty_cells(board: tuple[str, ...]) -> list[int]:
    found = []
    for cell in range(9):
        if board[cell] == " ":
            found.append(board[cell])
    return found


def put(board: tuple[str, ...], cell: int, player: str) -> tuple[str, ...]:
    cells = list(board)
    cells[cell] = player
    return tuple(cells)
