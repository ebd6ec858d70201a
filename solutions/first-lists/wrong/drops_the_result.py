# caught-by: test_clean
# advice: You return the string unchanged. `.strip()` and `.lower()` give back a new string.
#   Return that new string, or store it with `=`.
def clean(typed: str) -> str:
    typed.strip()
    typed.lower()
    return typed


def empty_cells(board: tuple[str, ...]) -> list[int]:
    found = []
    for cell in range(9):
        if board[cell] == " ":
            found.append(cell)
    return found


def put(board: tuple[str, ...], cell: int, player: str) -> tuple[str, ...]:
    cells = list(board)
    cells[cell] = player
    return tuple(cells)
