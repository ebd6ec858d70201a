"""Play against the computer, with your `play` as the judge."""

import random
import sys

from play import play
from rps_prompts import ask, play_again

MOVES = ("rock", "paper", "scissors")


def main() -> None:
    while True:
        yours, mine = ask("Your move", MOVES), random.choice(MOVES)
        result = play(yours, mine)
        if result not in ("tie", f"{yours} wins", f"{mine} wins"):
            sys.exit(
                f"play({yours!r}, {mine!r}) returned {result!r}. Run the checks to learn more."
            )
        print(f"The computer plays {mine}: {result}")
        if not play_again():
            return


if __name__ == "__main__":
    main()
