# caught-by: test_search_prunes
# advice: Your values are right, but you look at moves that cannot change the result. Does your
#   loop stop when `alpha >= beta`? Do you pass both numbers to the next call?
from functools import cache
from math import inf

from grid import WIN, drop, legal_moves, lines, turn, winner


@cache
def points(line):
    if "X" in line and "O" in line:
        return 0
    return [0, 1, 5, 20][line.count("X")] - [0, 1, 5, 20][line.count("O")]


def evaluate(board):
    total = sum(map(points, lines(board)))
    return total if turn(board) == "X" else -total


def moves(board):
    return [column for column in (3, 2, 4, 1, 5, 0, 6) if len(board[column]) < 6]


def search(board, depth, evaluate, alpha=-inf, beta=inf):
    if winner(board):
        return -(WIN + depth)
    if not legal_moves(board):
        return 0
    if depth == 0:
        return evaluate(board)
    best = -inf
    for column in moves(board):
        value = -search(drop(board, column), depth - 1, evaluate, -beta, -alpha)
        best = max(best, value)
        alpha = max(alpha, value)
    return best


def best_move(board):
    best, choice = -inf, None
    for column in moves(board):
        value = -search(drop(board, column), 3, evaluate, -inf, -best)
        if value > best:
            best, choice = value, column
    return choice
