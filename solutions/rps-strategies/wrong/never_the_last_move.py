# caught-by: test_uniform_plays_every_move
# advice: You never choose the last of the moves. If you choose a random index, what is the
#   largest index that you can get?
from random import Random

from game_rules import CLASSIC, GameRules


class Strategy:
    """What the three players have in common."""

    def __init__(self, rules: GameRules, rng: Random) -> None:
        self.rules = rules
        self.rng = rng

    def any_move(self) -> str:
        return self.rules.moves[self.rng.randrange(len(self.rules.moves) - 1)]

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
