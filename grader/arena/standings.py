"""Turn matches into a table.

A bot's score is its mean share of the points in a match. Its interval says how far that might move
by luck alone, if the same bots played again under another secret.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, variance

from grader.model.matches import Entrant, Played

# Student's t for a two-sided 95% interval, by degrees of freedom.
_T = {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78, 5: 2.57, 7: 2.36, 10: 2.23, 15: 2.13, 25: 2.06, 60: 2.0}
_TIE_DIGITS = 9


@dataclass
class LeaderboardRow:
    """One bot's results. `low` and `high` are the ends of the 95% interval of its score."""

    number: int
    entrant: Entrant
    shares: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))  # by opponent
    forfeits: Counter[int] = field(default_factory=Counter)  # by opponent
    first_forfeit: tuple[int, str] | None = None  # the opponent, and the reason
    rank: int = 0
    score: float = 0.0
    low: float = 0.0
    high: float = 0.0

    @property
    def record(self) -> tuple[int, int, int]:
        """Matches won, drawn and lost. A forfeit is a loss."""
        shares = [share for each in self.shares.values() for share in each]
        won, drawn = sum(share > 0.5 for share in shares), shares.count(0.5)
        return won, drawn, len(shares) - won - drawn

    def against(self, opponent: int) -> float:
        return fmean(self.shares[opponent])


def standings(entrants: Sequence[Entrant], matches: Iterable[Played]) -> list[LeaderboardRow]:
    """Return the table, best first; equal scores share a rank. Pairings may come in any order."""
    rows = [LeaderboardRow(number, entrant) for number, entrant in enumerate(entrants)]
    for match in matches:
        for seat in (0, 1):
            row, opponent = rows[match.seats[seat]], match.seats[1 - seat]
            row.shares[opponent].append(match.result.share(seat))
            forfeit = match.result.forfeit
            if forfeit and forfeit.seat == seat:
                row.forfeits[opponent] += 1
                if row.first_forfeit is None or opponent < row.first_forfeit[0]:
                    row.first_forfeit = opponent, forfeit.reason
    for row in rows:
        score, row.low, row.high = estimate([row.shares[each] for each in sorted(row.shares)])
        row.score = round(score, _TIE_DIGITS)
    for row in rows:
        row.rank = 1 + sum(other.score > row.score for other in rows)
    return sorted(rows, key=lambda row: row.rank)


def estimate(shares: Sequence[Sequence[float]]) -> tuple[float, float, float]:
    """Return the mean and its 95% interval, from two or more shares against each opponent.

    The opponents are fixed, so only the spread between matches of the same pair is luck.
    """
    mean = fmean(map(fmean, shares))
    matches = sum(map(len, shares))
    squared_error = sum(variance(each) / len(each) for each in shares) / len(shares) ** 2
    if not squared_error or mean in (0, 1):
        # The results never varied. Allow for the most variation that could have gone unseen.
        chance = 1 - 0.05 ** (1 / matches)
        return mean, mean * (1 - chance), mean + (1 - mean) * chance
    # Wilson's interval, for as many coin tosses as would give that error. It stays within 0 and 1.
    t = min(t for freedom, t in _T.items() if freedom <= matches - len(shares))
    pull = t**2 * squared_error / (mean * (1 - mean))
    centre = (mean + pull / 2) / (1 + pull)
    margin = math.sqrt(t**2 * squared_error + pull**2 / 4) / (1 + pull)
    return mean, min(max(centre - margin, 0.0), mean), max(min(centre + margin, 1.0), mean)
