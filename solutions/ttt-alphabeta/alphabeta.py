"""Find the minimax value of any game, without looking at moves that cannot matter.

Alpha is the most that the maximizer is already sure of, and beta the least that the minimizer is.
Only values between the two can change the answer.
"""

import math
from collections.abc import Callable
from typing import TypeVar

Node = TypeVar("Node")


def alphabeta(
    node: Node,
    maximizing: bool,
    children: Callable[[Node], list[Node]],
    score: Callable[[Node], float | None],
) -> float:
    """Return the minimax value of `node`. `maximizing` says whether its player wants it high."""

    def search(node: Node, maximizing: bool, alpha: float, beta: float) -> float:
        """Return the node's value if it is between alpha and beta, and otherwise a bound on it."""
        result = score(node)
        if result is not None:
            return result
        for child in children(node):
            value = search(child, not maximizing, alpha, beta)
            if maximizing:
                alpha = max(alpha, value)
            else:
                beta = min(beta, value)
            if alpha >= beta:
                break
        return alpha if maximizing else beta

    return search(node, maximizing, -math.inf, math.inf)
