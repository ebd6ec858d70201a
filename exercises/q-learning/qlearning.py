"""Learn a two-player game by playing both sides of it.

The table maps (state, action) to what that action is thought to be worth to the player who
takes it. A pair that is not in the table is worth 0.
"""

import random

from trail import Game, Table, TrailMarkers


def update(
    table: Table,
    state: int,
    action: int,
    reward: float,
    next_state: int,
    next_actions: list[int],
    alpha: float,
    gamma: float,
) -> float:
    """Learn from one move: change table[state, action], and return its new value."""
    pass


def choose(table: Table, state: int, actions: list[int], epsilon: float, rng: random.Random) -> int:
    """Return a random action with probability `epsilon`, and otherwise one of the best."""
    pass


def train(
    game: Game, episodes: int, alpha: float, gamma: float, epsilon: float, rng: random.Random
) -> Table:
    """Play that many whole games, learning after every move, and return the table."""
    pass


if __name__ == "__main__":
    learnt = train(TrailMarkers(3), 100, 0.5, 0.9, 0.5, random.Random(1))
    print("After 100 games with 3 markers, the table is:", learnt)
