"""No inheritance, other uses of rng, and other ways to break ties."""

from collections import Counter


class UniformRandom:
    def __init__(self, rules, rng):
        self.moves = list(rules.moves)
        self.rng = rng

    def choose(self, history):
        self.rng.shuffle(self.moves)
        return self.moves[0]


class CounterFavorite:
    def __init__(self, rules, rng):
        self.rules = rules
        self.opener = UniformRandom(rules, rng)

    def choose(self, history):
        for favorite, _ in Counter(reversed(history)).most_common(1):
            return max(self.rules.counters(favorite))
        return self.opener.choose(history)


class CounterLast:
    def __init__(self, rules, rng):
        self.reply = {move: min(rules.counters(move)) for move in rules.moves}
        self.opening = rules.moves[int(rng.random() * len(rules.moves))]

    def choose(self, history):
        return self.reply[history[len(history) - 1]] if history else self.opening
