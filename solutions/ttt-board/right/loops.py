"""Count with loops, and take the turn from the number of empty cells."""


def empty_cells(board):
    count = 0
    for cell in board:
        if cell == " ":
            count += 1
    return count


def turn(board):
    if empty_cells(board) % 2 == 1:
        return "X"
    return "O"


def full(board):
    return empty_cells(board) == 0
