# caught-by: test_other_text
# advice: You also remove the space between two words. Which method removes spaces only at the two
#   ends?
def clean(typed: str) -> str:
    return typed.replace(" ", "").lower()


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
