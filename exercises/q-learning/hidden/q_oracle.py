"""What a learner should have learnt: the update rule, and the proved strategy."""

from numbers import Real

import pytest
from trail import TrailMarkers


def updated(table, state, action, reward, next_state, next_actions, alpha, gamma):
    """Return the value that table[state, action] should have after this move."""
    replies = [table.get((next_state, reply), 0) for reply in next_actions]
    target = reward - gamma * max(replies or [0])
    return (1 - alpha) * table.get((state, action), 0) + alpha * target


def favourites(table, state, actions):
    """Return the actions that the table rates highest, give or take rounding."""
    best = max(table.get((state, action), 0) for action in actions)
    return [action for action in actions if table.get((state, action), 0) > best - 1e-9]


def first_difference(table, expected):
    """Return a pair on which two tables disagree, or None. A missing pair is worth 0."""
    for pair in [*expected, *table]:
        if table.get(pair, 0) != pytest.approx(expected.get(pair, 0), abs=1e-9):
            return pair
    return None


def is_table(value):
    return isinstance(value, dict) and all(isinstance(worth, Real) for worth in value.values())


def winning_takes(markers, takes, last_reward):
    """Map each pile to the takes that force a win, working up from the smallest."""
    lost = {0} if last_reward > 0 else set()
    winning = {}
    for pile in range(1, markers + 1):
        winning[pile] = [take for take in takes if pile - take in lost]
        if not winning[pile]:
            lost.add(pile)
    return winning


class WatchedGame:
    """Trail markers that holds the learner to whole games, and to its number of them.

    Each move is added to `moves` as (state, action, reward, next_state, next_actions).
    """

    def __init__(self, rules, episodes, moves):
        self._game = TrailMarkers(*rules)
        self._episodes_left = episodes
        self._moves = moves
        self._state = 0

    def __repr__(self):
        return "game"

    def reset(self):
        if self._state:
            pytest.fail("train called game.reset() before the game was over.")
        if not self._episodes_left:
            pytest.fail("train called game.reset() more often than there are episodes.")
        self._episodes_left -= 1
        self._state = self._game.reset()
        return self._state

    def actions(self, state):
        return self._game.actions(state)

    def step(self, action):
        state, actions = self._state, self.actions(self._state)
        if not actions:
            pytest.fail("train called game.step() with no game under way. Call game.reset() first.")
        if action not in actions:
            pytest.fail(f"train called game.step({action!r}), but the actions were {actions}.")
        self._state, reward = self._game.step(action)
        self._moves.append((state, action, reward, self._state, self.actions(self._state)))
        return self._state, reward
