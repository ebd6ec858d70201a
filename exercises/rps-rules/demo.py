"""Invent a game, and see what your `Rules` makes of it."""

import sys

from rps_prompts import play_again
from rules import Rules


def words(prompt: str) -> list[str]:
    return list(dict.fromkeys(input(prompt).lower().replace(",", " ").split()))


def show(rules: Rules, moves: list[str]) -> None:
    width = max(len(word) for word in [*moves, "draw"]) + 2
    lines = ["".join(word.ljust(width) for word in ["", *moves])]
    for a in moves:
        outcomes = [rules.outcome(a, b) for b in moves]
        if any(outcome not in ("win", "lose", "draw") for outcome in outcomes):
            sys.exit(f"For {a!r}, outcome returned {outcomes!r}. Run the checks to learn more.")
        lines.append("".join(word.ljust(width) for word in [a, *outcomes]))
    print("Accepted. The outcomes are for the move on the left:\n", *lines, "", sep="\n")


def main() -> None:
    while True:
        while len(moves := words("Name your moves (such as: water fire grass): ")) < 3:
            print("Please type three or more different words.")
        beats = {move: set(words(f"What does {move} beat? ")) for move in moves}
        try:
            rules = Rules(beats)
        except ValueError as error:
            print(f"Your class refuses this game: {error}")
        else:
            show(rules, moves)
        if not play_again():
            return


if __name__ == "__main__":
    main()
