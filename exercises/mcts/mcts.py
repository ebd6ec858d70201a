"""Monte Carlo tree search for any game in which two players take turns.

`children(state)` lists the states that one move leads to, and is empty when the game is over.
`result(state)` is then the outcome for the player who would move next: 1 won, 0 drawn, -1 lost.
"""

import random
from collections.abc import Callable
from typing import TypeVar

import games

State = TypeVar("State")


def ucb(total: float, visits: int, parent_visits: int, c: float) -> float:
    """Return how much a move deserves the next playout: math.inf if it has had none."""
    pass


def playout(
    state: State,
    children: Callable[[State], list[State]],
    result: Callable[[State], int],
    rng: random.Random,
) -> int:
    """Play random moves to the end, and return the outcome for the player to move in `state`."""
    pass


def mcts(
    state: State,
    children: Callable[[State], list[State]],
    result: Callable[[State], int],
    playouts: int,
    rng: random.Random,
) -> State:
    """Search with that many playouts, and return the best of children(state)."""
    pass


if __name__ == "__main__":
    left = mcts(7, games.marker_children, games.marker_result, 500, random.Random(1))
    print("From 7 markers it is best to leave 4. Your search leaves:", left)
