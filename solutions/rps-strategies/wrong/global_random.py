# caught-by: test_uniform_uses_rng
# advice: Your moves are random, but the same seed does not give the same moves. Do you use the
#   `rng` that you were given for every choice?
import random
from random import Random

from game_rules import CLASSIC, GameRules


class Strategy:
    """What the three players have in common."""

    def __init__(self, rules: GameRules, rng: Random) -> None:
        self.rules = rules
        self.rng = rng

    def any_move(self) -> str:
        return random.choice(self.rules.moves)

    def counter(self, prediction: str) -> str:
        return random.choice(sorted(self.rules.counters(prediction)))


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
