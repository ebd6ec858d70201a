"""Play connect four by looking a few moves ahead and estimating the rest.

Every value belongs to the player about to move, so a move is worth minus the value of the board
that it leads to.
"""

from collections.abc import Callable
from itertools import product
from math import inf

from grid import EMPTY, ROWS, WIN, Board, drop, lines, show, turn, winner

DEPTH = 4
MIDDLE_FIRST = (3, 2, 4, 1, 5, 0, 6)
POINTS = (0, 1, 4, 16, 0)  # for a line that holds this many discs of one player only


def worth_to_x(line: str) -> int:
    """A line that both players have used can never be completed, and is worth nothing."""
    if "X" in line and "O" in line:
        return 0
    return POINTS[line.count("X")] - POINTS[line.count("O")]


# A line can be filled in only 81 ways, so work them all out once.
WORTH_TO_X = {line: worth_to_x(line) for line in map("".join, product("XO.", repeat=4))}


def evaluate(board: Board) -> float:
    """Estimate how good an unfinished board is for the player to move."""
    total = sum(map(WORTH_TO_X.__getitem__, lines(board)))
    return total if turn(board) == "X" else -total


def promising_moves(board: Board) -> list[int]:
    """Middle columns are usually best, and an early good move prunes the most."""
    return [column for column in MIDDLE_FIRST if len(board[column]) < ROWS]


def search(
    board: Board,
    depth: int,
    evaluate: Callable[[Board], float],
    alpha: float = -inf,
    beta: float = inf,
) -> float:
    """Return the value of the board, looking `depth` moves ahead.

    The player to move can get `alpha` elsewhere, and the opponent can hold them to `beta`
    elsewhere, so only a value between the two needs to be exact.
    """
    if winner(board):
        return -(WIN + depth)
    if len("".join(board)) == len(board) * ROWS:
        return 0
    if depth == 0:
        return evaluate(board)
    for column in promising_moves(board):
        alpha = max(alpha, -search(drop(board, column), depth - 1, evaluate, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def best_move(board: Board) -> int:
    """Return the column to play on an unfinished board."""
    columns = promising_moves(board)
    best_column, best = columns[0], -inf
    for column in columns:
        value = -search(drop(board, column), DEPTH - 1, evaluate, -inf, -best)
        if value > best:
            best_column, best = column, value
    return best_column


if __name__ == "__main__":
    print(show(drop(EMPTY, best_move(EMPTY))))
