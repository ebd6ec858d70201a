"""The truth about tic-tac-toe, for hidden checks.

A board's value is what perfect play ends in: 10 - marks when X wins, marks - 10 when O wins, and
0 for a draw.
"""

from functools import cache

EMPTY = (" ",) * 9
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def marks(board):
    return 9 - board.count(" ")


def mover(board):
    return "XO"[marks(board) % 2]


@cache
def won_by(board):
    for a, b, c in LINES:
        if board[a] == board[b] == board[c] != " ":
            return board[a]
    return None


@cache
def moves(board):
    """Map each legal move, in cell order, to the board that it makes. Empty once the game ends."""
    if won_by(board):
        return {}
    mark = mover(board)
    return {
        cell: (*board[:cell], mark, *board[cell + 1 :]) for cell in range(9) if board[cell] == " "
    }


@cache
def reachable():
    """Every board that can arise in a game, those with fewest marks first."""
    boards, level = [], [EMPTY]
    while level:
        boards += level
        level = list(dict.fromkeys(after for board in level for after in moves(board).values()))
    return tuple(boards)


def unfinished():
    return [board for board in reachable() if moves(board)]


def finished():
    return [board for board in reachable() if not moves(board)]


@cache
def value(board):
    if moves(board):
        choose = max if mover(board) == "X" else min
        return choose(map(value, moves(board).values()))
    return {"X": 1, "O": -1, None: 0}[won_by(board)] * (10 - marks(board))


def outcome(board):
    """1, 0 or -1: the value without regard to how long the game takes."""
    return (value(board) > 0) - (value(board) < 0)


# Worked out as the checks load, which is once for a whole class rather than once a student.
reachable()
value(EMPTY)
