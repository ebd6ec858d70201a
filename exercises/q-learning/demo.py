"""Watch your program learn trail markers, then play against what it learnt.

`grade play q-learning 10` stops its training after 10 episodes.
"""

import random
import sys
from numbers import Real

from qlearning import train
from trail import Table, TrailMarkers

MARKERS = 15


def learn(episodes: int, seed: float) -> Table:
    table = train(TrailMarkers(MARKERS), episodes, 0.5, 0.9, 0.5, random.Random(seed))
    if not isinstance(table, dict) or not all(isinstance(v, Real) for v in table.values()):
        sys.exit("train should return a dictionary from (state, action) to a number.")
    return table


def favourite(table: Table, pile: int) -> int:
    return max(TrailMarkers().actions(pile), key=lambda take: table.get((pile, take), 0))


def outlook(table: Table, pile: int) -> str:
    take = favourite(table, pile)
    value = table.get((pile, take), 0)
    return str(take) if value > 0 else "-" if value < 0 else "?"


def human_take(pile: int) -> int:
    takes = [str(take) for take in TrailMarkers().actions(pile)]
    while (answer := input(f"{'|' * pile} {pile} left. You take: ").strip()) not in takes:
        print(f"Please type one of {', '.join(takes)}.")
    return int(answer)


def main() -> None:
    wanted = " ".join(sys.argv[1:]) or "200"
    if not wanted.isdecimal():
        sys.exit("Give a number of episodes, as in: grade play q-learning 20")
    piles, seed = range(1, MARKERS + 1), random.random()
    # With the same seed, each longer run repeats the one before and goes on from there.
    stages = [n for n in (1, 3, 10, 30, 100) if n < int(wanted)] + [int(wanted)]
    tables = [learn(episodes, seed) for episodes in stages]
    print("What your table would take from each pile (- expects to lose, ? does not know)\n")
    print("episodes " + "".join(f"{pile:>3}" for pile in piles))
    for episodes, table in zip(stages, tables, strict=True):
        print(f"{episodes:>8} " + "".join(f"{outlook(table, pile):>3}" for pile in piles))

    print("\nNow you play. Take 1, 2 or 3 markers. The player who takes the last one wins.")
    pile = MARKERS
    while pile := pile - human_take(pile):
        take = favourite(tables[-1], pile)
        print(f"Your program takes {take}.")
        pile -= take
        if not pile:
            print("Your program wins.")
            return
    print("You win!")


if __name__ == "__main__":
    main()
