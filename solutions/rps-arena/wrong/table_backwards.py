# caught-by: test_beats_one_move
# advice: Your bot plays the move that loses to the opponent's move. If you expect rock, which
#   move does your code return?
BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}


class Bot:
    def __init__(self, rng):
        self.rng = rng
        self.counts = {}
        self.context = None
        self.my_last = None

    def choose(self, opponent_last):
        if opponent_last is not None:
            counts = self.counts.setdefault(self.context, dict.fromkeys(BEATS, 0))
            for move in counts:
                counts[move] *= 0.9
            counts[opponent_last] += 1
            self.context = (self.my_last, opponent_last)

        if self.context in self.counts:
            counts = self.counts[self.context]
            self.my_last = BEATS[max(counts, key=counts.get)]
        else:
            self.my_last = self.rng.choice(list(BEATS))
        return self.my_last
