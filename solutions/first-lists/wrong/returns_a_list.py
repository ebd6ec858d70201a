# caught-by: test_put
# advice: The cells are right, but you return a list. How do you make a tuple from a list?
def clean(typed: str) -> str:
    return typed.strip().lower()


def empty_cells(board: tuple[str, ...]) -> list[int]:
    found = []
    for cell in range(9):
        if board[cell] == " ":
            found.append(cell)
    return found


def put(board: tuple[str, ...], cell: int, player: str) -> tuple[str, ...]:
    cells = list(board)
    cells[cell] = player
    return cells
