"""Three computer players. `history` is a list of the opponent's past moves, oldest first."""

from random import Random

from game_rules import CLASSIC, GameRules


class UniformRandom:
    """Plays every move with the same chance."""

    def __init__(self, rules: GameRules, rng: Random) -> None:
        """Keep what `choose` will need."""

    def choose(self, history: list[str]) -> str:
        """Return any of `rules.moves`, picked by `rng`."""
        return "not written yet"


class CounterFavorite:
    """Bets that the opponent will play their most frequent move."""

    def __init__(self, rules: GameRules, rng: Random) -> None:
        """Keep what `choose` will need."""

    def choose(self, history: list[str]) -> str:
        """Return a move that beats the most frequent one, or a random move if there is none."""
        return "not written yet"


class CounterLast:
    """Bets that the opponent will repeat their latest move."""

    def __init__(self, rules: GameRules, rng: Random) -> None:
        """Keep what `choose` will need."""

    def choose(self, history: list[str]) -> str:
        """Return a move that beats the latest one, or a random move if there is none."""
        return "not written yet"


if __name__ == "__main__":
    seen = ["rock", "rock", "paper"]
    print("The opponent has played", seen)
    print("UniformRandom:  ", UniformRandom(CLASSIC, Random()).choose(seen))
    print("CounterFavorite:", CounterFavorite(CLASSIC, Random()).choose(seen))
    print("CounterLast:    ", CounterLast(CLASSIC, Random()).choose(seen))
