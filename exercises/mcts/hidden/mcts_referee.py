"""Count a search's playouts, and play perfectly against it."""

from functools import cache
from random import Random

import pytest


class Referee:
    """A game whose `result` holds a search to its number of playouts."""

    def __init__(self, children, result):
        self.children = cache(children)
        self.result = result
        self.ends = []  # where the latest search's playouts ended
        self.value = cache(self.value)

    def value(self, state):
        """Return the outcome of perfect play for the player to move."""
        if options := self.children(state):
            return max(-self.value(option) for option in options)
        return self.result(state)

    def best(self, state):
        return [child for child in self.children(state) if -self.value(child) == self.value(state)]

    def ask(self, mcts, state, playouts, seed):
        """Return whatever the search returns."""
        self.ends = []

        def children(state):
            return list(self.children(state))

        def result(state):
            if self.children(state):
                pytest.fail("Call result only when the game is over: when children is empty.")
            self.ends.append(state)
            if len(self.ends) > playouts:
                pytest.fail(
                    f"mcts was allowed {playouts} playouts, but called result more often than that."
                )
            return self.result(state)

        return mcts(state, children, result, playouts, Random(seed))

    def move(self, mcts, state, playouts, seed):
        """Return the search's move, which must be a legal one."""
        options = self.children(state)
        got = self.ask(mcts, state, playouts, seed)
        assert got in options, "mcts should return one of children(state)."
        return options[options.index(got)]

    def play(self, mcts, state, playouts, rng):
        """Let the search start against perfect play. Return the states, and its outcome."""
        states = [state]
        while self.children(state):
            if len(states) % 2:
                state = self.move(mcts, state, playouts, rng.getrandbits(32))
            else:
                state = rng.choice(self.best(state))
            states.append(state)
        return states, self.result(state) * (1 if len(states) % 2 else -1)
