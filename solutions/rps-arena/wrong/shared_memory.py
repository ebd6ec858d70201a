# caught-by: test_new_bot_starts_afresh
# advice: Your moves depend on something other than `rng` and this match. Do you store your counts
#   in a global variable or a class variable, which every Bot shares? Or do you make your own
#   random generator?
BEATEN_BY = {"rock": "paper", "paper": "scissors", "scissors": "rock"}


class Bot:
    counts = {}

    def __init__(self, rng):
        self.rng = rng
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
            self.my_last = self.rng.choice(list(BEATEN_BY))
        return self.my_last
