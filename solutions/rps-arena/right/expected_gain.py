"""Looks two throws back, never forgets, and weighs losses as well as wins. Moves are a StrEnum."""

from collections import Counter
from enum import StrEnum

Move = StrEnum("Move", "ROCK PAPER SCISSORS")
CIRCLE = list(Move)


class Bot:
    def __init__(self, rng):
        self.rng = rng
        self.log = []  # our move, their move, our move, ...
        self.seen = Counter()

    def choose(self, opponent_last):
        if opponent_last:
            theirs = CIRCLE.index(opponent_last)
            self.seen[(*self.log[-5:-1], theirs)] += 1
            self.log.append(theirs)
        context = self.log[-4:]

        def gain(move):
            return self.seen[(*context, (move - 1) % 3)] - self.seen[(*context, (move + 1) % 3)]

        self.log.append(max(self.rng.sample(range(3), 3), key=gain))
        return CIRCLE[self.log[-1]]
