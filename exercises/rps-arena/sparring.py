"""A referee and some sparring partners. A player is anything with `.choose(opponent_last)`."""

import random
from itertools import cycle
from typing import Protocol

MOVES = ("rock", "paper", "scissors")

Throw = tuple[str, str]  # the bot's move, then its opponent's


class Player(Protocol):
    def choose(self, opponent_last: str | None) -> str: ...


class IllegalMove(ValueError):
    """A player returned something that is not a move."""


class Cycle:
    """Throws the given moves in order, over and over."""

    def __init__(self, *moves: str) -> None:
        self.moves = cycle(moves)

    def choose(self, opponent_last: str | None) -> str:
        return next(self.moves)


class Dodger:
    """Throws the move that neither player threw last, or the same again after a tie.

    One throw in five is random instead.
    """

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.move = "rock"

    def choose(self, opponent_last: str | None) -> str:
        if opponent_last is None or self.rng.random() < 0.2:
            self.move = self.rng.choice(MOVES)
        elif opponent_last != self.move:
            (self.move,) = set(MOVES) - {self.move, opponent_last}
        return self.move


def legal(move: str, opponent_last: str | None, number: int) -> str:
    """Return what a player chose on throw `number` as a plain string, or raise IllegalMove."""
    try:
        return MOVES[MOVES.index(move)]
    except ValueError:
        raise IllegalMove(
            f"On throw {number}, choose({opponent_last!r}) returned {move!r:.60}, "
            "but it should return 'rock', 'paper' or 'scissors'."
        ) from None


def play_match(bot: Player, opponent: Player, throws: int = 1000) -> list[Throw]:
    """Play a match and return its throws. Neither player sees the other's move until afterwards."""
    choose = bot.choose
    match: list[Throw] = []
    mine = theirs = None
    for number in range(1, throws + 1):
        mine, theirs = (
            legal(choose(theirs), theirs, number),
            legal(opponent.choose(mine), mine, number),
        )
        match.append((mine, theirs))
    return match


def payoff(mine: str, theirs: str) -> int:
    """Return 1 if `mine` wins, 0 for a tie and -1 if it loses."""
    return (MOVES.index(mine) - MOVES.index(theirs) + 1) % 3 - 1


def match_return(match: list[Throw]) -> int:
    """Return the bot's wins minus its losses."""
    return sum(payoff(mine, theirs) for mine, theirs in match)
