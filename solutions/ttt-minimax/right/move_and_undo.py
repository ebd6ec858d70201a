"""Make and undo moves on one list, and stop looking once a win is found."""

from tictactoe import LINES

SIGN = {"X": 1, "O": -1, " ": 0}


def score(board):
    for a, b, c in LINES:
        if board[a] != " " and board[a] == board[b] == board[c]:
            return SIGN[board[a]]
    if board.count(" ") == 0:
        return 0


def search(cells, player):
    if (result := score(cells)) is not None:
        return result
    sign = SIGN[player]
    best = -1
    for cell in range(9):
        if cells[cell] == " " and best < 1:
            cells[cell] = player
            best = max(best, sign * search(cells, "X" if player == "O" else "O"))
            cells[cell] = " "
    return sign * best


def minimax(board, player):
    return search(list(board), player)
