"""A rock, paper, scissors bot that runs many predictors and learns which to believe.

This is far stronger than needed. It rests on one trick: a move is an *arrow*, a complex
number of length 1, with rock, paper and scissors a third of a turn apart. Then

- adding arrows counts moves: the sum points to the favourite, and is short if there is none;
- multiplying by an arrow turns each move into another, such as the one that beats it.

Each throw goes through three layers.

1. Predictors guess the next move of *both* players from what followed similar moments.
   A guess at our own move matters because the opponent may be making the same guess.
2. A judge learns how far each guess is usually turned from the opponent's real move, turns it
   by that much, and adds the guesses up. That covers "they know that I know" at any depth,
   the idea behind Dan Egnor's Iocaine Powder. Judges differ in how fast they forget.
3. The bot follows a judge whose advice has been winning, and plays at random if none has.
"""

import cmath
import math
import random

MOVES = ("rock", "paper", "scissors")  # a move is its index here, and beats the one before
ARROWS = [cmath.rect(1, math.tau * move / 3) for move in range(3)]

TALLY_FADES = (1.0, 0.8)  # a fade is the share of a memory that survives each update
JUDGE_FADES = (0.85, 0.96, 0.998)
SCORE_FADE = 0.995
LONGEST_REPEAT = 20
BOLDNESS = 0.7  # how sharply the bot prefers the judge with the best score

Guess = tuple[complex, complex]  # arrows for the opponent's move and for ours
NO_GUESS: Guess = (0j, 0j)


def best_reply(forecast: complex) -> int:
    """Return the move with the best expected result against a sum of arrows."""
    return max(range(3), key=lambda move: (ARROWS[move] * forecast.conjugate()).imag)


def payoff(mine: int, theirs: int) -> int:
    """Return 1 for a win, 0 for a tie and -1 for a loss."""
    return (mine - theirs + 1) % 3 - 1


class Tally:
    """Guesses what usually followed the last `length` throws."""

    def __init__(self, length: int, fade: float) -> None:
        self.length = length
        self.fade = fade
        self.followers: dict[str, Guess] = {}
        self.context = ""

    def guess(self, history: str, throws: list[Guess]) -> Guess:
        theirs, mine = self.followers.get(self.context, NO_GUESS)
        their_last, my_last = throws[-1]
        self.followers[self.context] = (self.fade * theirs + their_last, self.fade * mine + my_last)

        self.context = history[-self.length :] if self.length else ""
        theirs, mine = self.followers.get(self.context, NO_GUESS)
        # Keep the direction and drop most of the length: the judges decide what a guess is worth.
        return theirs / (abs(theirs) + 0.1), mine / (abs(mine) + 0.1)


class Repeat:
    """Guesses what followed the longest earlier copy of the latest throws."""

    def __init__(self) -> None:
        self.length = 0

    def guess(self, history: str, throws: list[Guess]) -> Guess:
        # One more throw can lengthen the longest copy by one at most.
        for length in range(min(self.length + 1, LONGEST_REPEAT), 0, -1):
            start = history.rfind(history[-length:], 0, -1)
            if start >= 0:
                self.length = length
                return throws[start + length]
        self.length = 0
        return NO_GUESS


class Judge:
    """Combines the guesses into one recommended move, and keeps the score of that advice."""

    def __init__(self, fade: float, guess_count: int) -> None:
        self.fade = fade
        # A trust's angle is how far to turn that guess, and its length how reliably that works.
        self.trusts = [0j] * guess_count
        self.advice = 0
        self.score = 0.0

    def learn(self, turns: list[complex], their_move: int) -> None:
        self.score = SCORE_FADE * self.score + payoff(self.advice, their_move)
        self.trusts = [self.fade * old + new for old, new in zip(self.trusts, turns, strict=True)]

    def advise(self, guesses: list[complex], rng: random.Random) -> None:
        # The high power lets a few reliable guesses outvote a crowd of lucky ones.
        forecast = sum(
            abs(trust) ** 4 * trust * guess
            for trust, guess in zip(self.trusts, guesses, strict=True)
        )
        self.advice = best_reply(forecast) if forecast else rng.randrange(3)


class Bot:
    """Plays one match."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.my_last = 0
        self.throws: list[Guess] = []
        # Three views of the match, a character for each throw, so that `str` does the searching.
        self.histories = {"theirs": "", "mine": "", "both": ""}

        self.predictors: list[tuple[str, Tally | Repeat]] = [("both", Tally(0, fade=0))]
        self.predictors += [("both", Tally(0, fade)) for fade in TALLY_FADES]
        for view in self.histories:
            self.predictors.append((view, Repeat()))
            for length in (1, 2, 3):
                self.predictors += [(view, Tally(length, fade)) for fade in TALLY_FADES]

        self.guesses = [0j] * (2 * len(self.predictors))
        self.judges = [Judge(fade, len(self.guesses)) for fade in JUDGE_FADES]

    def choose(self, opponent_last: str | None) -> str:
        """Return the next move, given the opponent's previous one (None on the first throw)."""
        if opponent_last is not None:
            self.learn(MOVES.index(opponent_last))
            self.predict()
        for judge in self.judges:
            judge.advise(self.guesses, self.rng)

        # Random play competes as one more judge, whose score is always 0.
        options = [(self.rng.randrange(3), 0.0)]
        options += [(judge.advice, judge.score) for judge in self.judges]
        weights = [math.exp(BOLDNESS * score) for _, score in options]
        self.my_last, _ = self.rng.choices(options, weights)[0]
        return MOVES[self.my_last]

    def learn(self, their_move: int) -> None:
        """Record the throw, and tell the judges how far each guess was turned from the truth."""
        self.throws.append((ARROWS[their_move], ARROWS[self.my_last]))
        self.histories["theirs"] += str(their_move)
        self.histories["mine"] += str(self.my_last)
        self.histories["both"] += str(3 * their_move + self.my_last)

        turns = [ARROWS[their_move] * guess.conjugate() for guess in self.guesses]
        for judge in self.judges:
            judge.learn(turns, their_move)

    def predict(self) -> None:
        """Collect every predictor's two guesses for the coming throw."""
        self.guesses = []
        for view, predictor in self.predictors:
            self.guesses += predictor.guess(self.histories[view], self.throws)
