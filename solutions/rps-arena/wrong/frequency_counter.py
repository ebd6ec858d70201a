# caught-by: test_beats_a_cycle
# advice: Your bot beats an opponent that repeats one move. But this opponent plays all three
#   moves in order. Do you count which move comes after which?
BEATEN_BY = {"rock": "paper", "paper": "scissors", "scissors": "rock"}


class Bot:
    def __init__(self, rng):
        self.counts = {"rock": 0, "paper": 0, "scissors": 0}

    def choose(self, opponent_last):
        if opponent_last is not None:
            self.counts[opponent_last] += 1
        return BEATEN_BY[max(self.counts, key=self.counts.get)]
