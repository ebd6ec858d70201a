"""Find the minimax value of any game, without looking at moves that cannot matter."""

from collections.abc import Callable
from typing import TypeVar

Node = TypeVar("Node")  # anything at all: only `children` and `score` know what is inside


def alphabeta(
    node: Node,
    maximizing: bool,
    children: Callable[[Node], list[Node]],
    score: Callable[[Node], float | None],
) -> float:
    """Return the minimax value of `node`. `maximizing` says whether its player wants it high.

    `score(node)` is a number when the game has ended, and None until then.
    `children(node)` lists the next nodes, in the order to search them.
    """
    pass


if __name__ == "__main__":

    def show_score(node: object) -> float | None:
        print("looking at", node)
        return node if isinstance(node, int) else None

    value = alphabeta(((3, 5), (2, 9)), True, list, show_score)
    print("alphabeta should give 3 without looking at 9, and gives", value)
