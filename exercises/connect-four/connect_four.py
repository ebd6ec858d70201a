"""Play connect four by looking a few moves ahead and estimating the rest.

Every value belongs to the player about to move. README.md has the lesson, and grid.py the rules.
"""

from collections.abc import Callable

import grid
from grid import Board


def evaluate(board: Board) -> float:
    """Estimate how good an unfinished board is for the player to move, without looking ahead.

    Higher is better. Stay strictly between -grid.WIN and grid.WIN.
    """
    pass


def search(board: Board, depth: int, evaluate: Callable[[Board], float]) -> float:
    """Return the value of the board for the player to move, looking `depth` moves ahead.

    A lost game is worth -(grid.WIN + depth) and a drawn one 0. An unfinished board at depth 0 is
    worth evaluate(board). You may add parameters that have default values.
    """
    pass


def best_move(board: Board) -> int:
    """Return the column, 0 to 6, to play on an unfinished board."""
    pass


if __name__ == "__main__":
    example = grid.board_after("06162")
    print(grid.show(example))
    print("To move:", grid.turn(example))
    print("evaluate:", evaluate(example))
    print("search, 2 moves ahead:", search(example, 2, lambda board: 0))
    print("best_move (it should block in column 3):", best_move(example))
