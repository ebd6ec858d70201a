# caught-by: test_randomness_comes_from_rng
# advice: Functions such as `random.choice` use one generator that the whole program shares. Do
#   you use the `rng` that your Bot is given?
import random

BEATEN_BY = {"rock": "paper", "paper": "scissors", "scissors": "rock"}


class Bot:
    def __init__(self, rng):
        self.rng = rng
        self.counts = {}
        self.context = None
        self.my_last = None

    def choose(self, opponent_last):
        if opponent_last is not None:
            counts = self.counts.setdefault(self.context, dict.fromkeys(BEATEN_BY, 0))
            for move in counts:
                counts[move] *= 0.9
            counts[opponent_last] += 1
            self.context = (self.my_last, opponent_last)

        if self.context in self.counts:
            counts = self.counts[self.context]
            self.my_last = BEATEN_BY[max(counts, key=counts.get)]
        else:
            self.my_last = random.choice(list(BEATEN_BY))
        return self.my_last
