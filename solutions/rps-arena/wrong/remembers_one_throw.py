# caught-by: test_mean_return
# advice: Your bot is confused by an opponent that does not always follow its habit. How many
#   earlier throws do you use for each prediction?
BEATEN_BY = {"rock": "paper", "paper": "scissors", "scissors": "rock"}


class Bot:
    def __init__(self, rng):
        self.rng = rng
        self.followed_by = {}
        self.context = None
        self.my_last = None

    def choose(self, opponent_last):
        if opponent_last is not None:
            self.followed_by[self.context] = opponent_last
            self.context = (self.my_last, opponent_last)

        if self.context in self.followed_by:
            self.my_last = BEATEN_BY[self.followed_by[self.context]]
        else:
            self.my_last = self.rng.choice(list(BEATEN_BY))
        return self.my_last
