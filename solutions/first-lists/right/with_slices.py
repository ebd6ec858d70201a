def clean(typed):
    typed = typed.lower()
    return typed.strip(" ")


def empty_cells(board):
    return [index for index, text in enumerate(board) if text not in ("X", "O")]


def put(board, cell, player):
    return (*board[:cell], player, *board[cell + 1 :])
