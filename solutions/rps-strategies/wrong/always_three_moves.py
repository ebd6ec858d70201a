# caught-by: test_uniform_is_fair
# advice: Your random moves are right only for the game with three moves. Choose from
#   `rules.moves`, which can have more moves.
from random import Random

from game_rules import CLASSIC, GameRules


class Strategy:
    """What the three players have in common."""

    def __init__(self, rules: GameRules, rng: Random) -> None:
        self.rules = rules
        self.rng = rng

    def any_move(self) -> str:
        return self.rng.choice(["rock", "paper", "scissors"])

    def counter(self, prediction: str) -> str:
        return self.rng.choice(sorted(self.rules.counters(prediction)))


class UniformRandom(Strategy):
    """Plays every move with the same chance."""

    def choose(self, history: list[str]) -> str:
        return self.any_move()


class CounterFavorite(Strategy):
    """Bets that the opponent will play their most frequent move."""

    def choose(self, history: list[str]) -> str:
        if not history:
            return self.any_move()
        return self.counter(max(self.rules.moves, key=history.count))


class CounterLast(Strategy):
    """Bets that the opponent will repeat their latest move."""

    def choose(self, history: list[str]) -> str:
        if not history:
            return self.any_move()
        return self.counter(history[-1])
