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
    # The opponent moves next, so the best that the next state offers counts against the mover.
    best_reply = max((table.get((next_state, reply), 0) for reply in next_actions), default=0)
    target = reward - gamma * best_reply
    old = table.get((state, action), 0)
    table[state, action] = old + alpha * (target - old)
    return table[state, action]


def choose(table: Table, state: int, actions: list[int], epsilon: float, rng: random.Random) -> int:
    """Return a random action with probability `epsilon`, and otherwise one of the best."""
    if rng.random() < epsilon:  # equivalent: a random float almost never equals epsilon
        return rng.choice(actions)
    return max(actions, key=lambda action: table.get((state, action), 0))


def train(
    game: Game, episodes: int, alpha: float, gamma: float, epsilon: float, rng: random.Random
) -> Table:
    """Play that many whole games, learning after every move, and return the table."""
    table: Table = {}
    for _ in range(episodes):
        state = game.reset()
        actions = game.actions(state)
        while actions:
            action = choose(table, state, actions, epsilon, rng)
            next_state, reward = game.step(action)
            next_actions = game.actions(next_state)
            update(table, state, action, reward, next_state, next_actions, alpha, gamma)
            state, actions = next_state, next_actions
    return table


if __name__ == "__main__":
    print(train(TrailMarkers(3), 100, 0.5, 0.9, 0.5, random.Random(1)))
