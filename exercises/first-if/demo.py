"""Play against a computer that looks at your move first, and then calls your `counter`."""

import sys

from first_if import counter
from rps_prompts import ask, play_again

MOVES = ("rock", "paper", "scissors")


def main() -> None:
    print("The computer cheats. It looks at your move, and then asks your function what to play.")
    while True:
        yours = ask("Your move", MOVES)
        mine = counter(yours)
        if mine not in MOVES:
            sys.exit(f"counter({yours!r}) returned {mine!r}. Run the checks to learn more.")
        if mine == MOVES[(MOVES.index(yours) + 1) % 3]:
            print(f"The computer plays {mine}, and wins.")
        else:
            print(f"The computer plays {mine}, and does not win. Look at your function again.")
        if not play_again():
            return


if __name__ == "__main__":
    main()
