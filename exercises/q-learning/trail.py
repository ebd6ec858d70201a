"""Trail markers as a game to learn by playing. Use this file, but leave it as it is."""

from typing import Protocol

# What each (state, action) pair is thought to be worth to the player who takes the action.
Table = dict[tuple[int, int], float]


class Game(Protocol):
    """All that a learner may know about a game for two players who take turns."""

    def reset(self) -> int:
        """Start a new game, and return its first state."""

    def actions(self, state: int) -> list[int]:
        """Return what the player to move may do in `state`: nothing, if the game is over."""

    def step(self, action: int) -> tuple[int, float]:
        """Make a move in the current game. Return the next state and the mover's reward."""


class TrailMarkers:
    """A state is the number of markers left, and an action is how many to take.

    Whoever takes the last marker gets `last_reward`. Every other move earns 0.
    """

    def __init__(
        self, markers: int = 15, takes: tuple[int, ...] = (1, 2, 3), last_reward: float = 1
    ) -> None:
        self._markers = markers
        self._takes = takes
        self._last_reward = last_reward
        self._left = 0

    def reset(self) -> int:
        self._left = self._markers
        return self._left

    def actions(self, state: int) -> list[int]:
        return [take for take in self._takes if take <= state]

    def step(self, action: int) -> tuple[int, float]:
        if action not in self.actions(self._left):
            raise ValueError(f"cannot take {action!r} when the number left is {self._left}")
        self._left -= int(action)
        return self._left, 0 if self._left else self._last_reward
