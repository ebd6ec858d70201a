"""A rock, paper, scissors bot that learns its opponent's habits."""

import random

from sparring import MOVES, Cycle, match_return, play_match


class Bot:
    """Plays one match. Each match gets a new Bot."""

    def __init__(self, rng: random.Random) -> None:
        """Start with an empty memory. All randomness must come from `rng`."""
        self.rng = rng

    def choose(self, opponent_last: str | None) -> str:
        """Return "rock", "paper" or "scissors".

        `opponent_last` is the opponent's previous move, or None on the first throw.
        """
        # Nobody can beat this, and it beats nobody. Replace it with something that learns.
        return self.rng.choice(MOVES)


if __name__ == "__main__":
    match = play_match(Bot(random.Random(1)), Cycle("rock", "paper", "scissors"))
    print("The last three throws, yours first:", match[-3:])
    print("Wins minus losses in 1,000 throws:", match_return(match))
