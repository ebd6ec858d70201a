# caught-by: test_moves_are_legal
# advice: In the first throw, the opponent has not moved yet, so `opponent_last` is None. What
#   does your code do with None?
BEATEN_BY = {"rock": "paper", "paper": "scissors", "scissors": "rock"}


class Bot:
    def __init__(self, rng):
        self.counts = {"rock": 0, "paper": 0, "scissors": 0}

    def choose(self, opponent_last):
        self.counts[opponent_last] += 1
        return BEATEN_BY[max(self.counts, key=self.counts.get)]
