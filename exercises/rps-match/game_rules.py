"""Ready-made rules for your code to use. You do not need to change this file."""

from collections.abc import Sequence


class GameRules:
    """The moves stand in a circle, and each beats the half of the others that come before it."""

    def __init__(self, moves: Sequence[str]) -> None:
        self.moves = tuple(moves)

    def outcome(self, a: str, b: str) -> str:
        """Return "win", "lose" or "draw" for the player of `a`. ValueError for a non-move."""
        steps = (self._place(a) - self._place(b)) % len(self.moves)
        half = len(self.moves) // 2
        return (["draw"] + ["win"] * half + ["lose"] * half)[steps]

    def counters(self, move: str) -> set[str]:
        """Return the set of moves that beat `move`. ValueError for a non-move."""
        after = self._place(move) + 1
        return set((self.moves * 2)[after : after + len(self.moves) // 2])

    def _place(self, move: str) -> int:
        if move not in self.moves:
            raise ValueError(f"{move!r} is not a move")
        return self.moves.index(move)

    def __repr__(self) -> str:
        return f"GameRules({self.moves})"


CLASSIC = GameRules(("rock", "paper", "scissors"))
LIZARD_SPOCK = GameRules(("rock", "spock", "paper", "lizard", "scissors"))
