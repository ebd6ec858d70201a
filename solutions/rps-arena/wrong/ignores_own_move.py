# caught-by: test_beats_the_dodger
# advice: Your bot learns sequences. But Dodger's move depends on the last moves of both players.
#   Does your context contain both moves?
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
            self.context = opponent_last

        if self.context in self.counts:
            counts = self.counts[self.context]
            self.my_last = BEATEN_BY[max(counts, key=counts.get)]
        else:
            self.my_last = self.rng.choice(list(BEATEN_BY))
        return self.my_last
