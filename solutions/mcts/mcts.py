"""Monte Carlo tree search (UCT) for any game in which two players take turns.

`children(state)` lists the states that one move leads to, and is empty when the game is over.
`result(state)` is then the outcome for the player who would move next: 1 won, 0 drawn, -1 lost.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import games

State = TypeVar("State")

EXPLORATION = 1.4


@dataclass
class Node(Generic[State]):
    """A state in the tree. `total` belongs to the player who moved into it."""

    state: State
    untried: list[State]
    tried: list["Node[State]"] = field(default_factory=list)
    visits: int = 0
    total: int = 0

    def most_deserving(self) -> "Node[State]":
        return max(
            self.tried, key=lambda child: ucb(child.total, child.visits, self.visits, EXPLORATION)
        )


def ucb(total: float, visits: int, parent_visits: int, c: float) -> float:
    """Return how much a move deserves the next playout: math.inf if it has had none."""
    if visits == 0:
        return math.inf
    return total / visits + c * math.sqrt(math.log(parent_visits) / visits)


def playout(
    state: State,
    children: Callable[[State], list[State]],
    result: Callable[[State], int],
    rng: random.Random,
) -> int:
    """Play random moves to the end, and return the outcome for the player to move in `state`."""
    sign = 1
    while options := children(state):
        state = rng.choice(options)
        sign = -sign
    return sign * result(state)


def mcts(
    state: State,
    children: Callable[[State], list[State]],
    result: Callable[[State], int],
    playouts: int,
    rng: random.Random,
) -> State:
    """Search with that many playouts, and return the best of children(state)."""
    root = Node(state, list(children(state)))
    for _ in range(playouts):
        # Select.
        path = [root]
        while path[-1].tried and not path[-1].untried:
            path.append(path[-1].most_deserving())

        # Expand, unless the game is over here.
        leaf = path[-1]
        if leaf.untried:
            new_state = leaf.untried.pop(rng.randrange(len(leaf.untried)))
            leaf.tried.append(Node(new_state, list(children(new_state))))
            path.append(leaf.tried[-1])

        # Play out, and back up. Each step up the path is a change of player.
        value = playout(path[-1].state, children, result, rng)
        for node in reversed(path):
            value = -value
            node.total += value
            node.visits += 1
    return max(root.tried, key=lambda child: child.visits).state


if __name__ == "__main__":
    print(mcts(7, games.marker_children, games.marker_result, 500, random.Random(1)))
