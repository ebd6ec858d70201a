"""The computer seals its move with your `commit`, and tries to lie about it afterwards."""

import random
import sys

from commitment import commit, verify
from rps_prompts import ask, play_again

MOVES = ("rock", "paper", "scissors")
ADVICE = "Run the checks to learn more."


def play_round() -> None:
    mine = random.choice(MOVES)
    pair = commit(mine)
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        sys.exit(f"commit({mine!r}) returned {pair!r}, not (commitment, secret). {ADVICE}")
    sealed, secret = pair
    print(f"I have chosen my move. This is my commitment:\n  {sealed}")
    yours = ask("Your move", MOVES)
    print(f"My secret was:\n  {secret}")

    best = MOVES[(MOVES.index(yours) + 1) % 3]
    for claim in dict.fromkeys([best, mine]):
        accepted = verify(sealed, claim, secret)
        print(f"I say that I played {claim}. Your verify says {accepted!r}.")
        if accepted != (claim == mine):
            sys.exit(f"But the committed move was {mine}. {ADVICE}")
        if not accepted:
            print("That was a lie, and your function found it.")
    print(f"So it was your {yours} against my {mine}, and you can prove it.")


def main() -> None:
    play_round()
    while play_again():
        play_round()


if __name__ == "__main__":
    main()
