"""Play a match against one of your strategies, with three moves or five."""

import sys
from collections import Counter
from random import Random

from game_rules import CLASSIC, LIZARD_SPOCK
from rps_prompts import ask, ask_best_of
from strategies import CounterFavorite, CounterLast, UniformRandom

VERDICTS = {"win": "you win the round", "lose": "you lose the round", "draw": "a draw"}


def main() -> None:
    rules = CLASSIC if ask("How many moves?", ("3", "5"), default="3") == "3" else LIZARD_SPOCK
    opponents: dict[str, type[UniformRandom | CounterFavorite | CounterLast]] = {
        "uniform": UniformRandom,
        "favorite": CounterFavorite,
        "last": CounterLast,
    }
    strategy = opponents[ask("Which strategy?", list(opponents), default="favorite")]
    best_of = ask_best_of()
    opponent, name = strategy(rules, Random()), strategy.__name__
    history: list[str] = []
    tally: Counter[str] = Counter()
    while 2 * max(tally["win"], tally["lose"]) < best_of:
        theirs = opponent.choose(list(history))
        if theirs not in rules.moves:
            sys.exit(f"{name} chose {theirs!r}, which is not a move. Run the checks to learn more.")
        yours = ask("Your move", rules.moves)
        history.append(yours)
        outcome = rules.outcome(yours, theirs)
        tally[outcome] += 1
        print(f"{name} plays {theirs}: {VERDICTS[outcome]}. Score {tally['win']}-{tally['lose']}.")
    print("You win the match." if tally["win"] > tally["lose"] else f"{name} wins the match.")


if __name__ == "__main__":
    main()
