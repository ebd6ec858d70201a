"""Separate maximising and minimising steps, and an estimate that counts only twos and threes."""

from functools import cache

import grid


@cache
def line_points(line, me):
    mine, empty = line.count(me), line.count(".")
    if mine + empty == 4:
        return {3: 5, 2: 2}.get(mine, 0)
    return -4 if (mine, empty) == (0, 1) else 0


def evaluate(board):
    me = grid.turn(board)
    return 3 * board[3].count(me) + sum([line_points(line, me) for line in grid.lines(board)])


def look(board, depth, evaluate, low, high, my_turn):
    """Return (value, column), with the value for the player who began the search."""
    sign = 1 if my_turn else -1
    if grid.winner(board):
        return -sign * (grid.WIN + depth), None
    columns = grid.legal_moves(board)
    if not columns:
        return 0, None
    if depth == 0:
        return sign * evaluate(board), None
    choice = None
    for column in sorted(columns, key=lambda column: (abs(column - 3), -column)):
        value, _ = look(grid.drop(board, column), depth - 1, evaluate, low, high, not my_turn)
        if my_turn and value > low:
            low, choice = value, column
        if not my_turn and value < high:
            high, choice = value, column
        if low >= high:
            break
    return (low if my_turn else high), choice


def search(board, depth, evaluate):
    return look(board, depth, evaluate, -2 * grid.WIN, 2 * grid.WIN, True)[0]


def best_move(board):
    return look(board, 4, evaluate, -2 * grid.WIN, 2 * grid.WIN, True)[1]
