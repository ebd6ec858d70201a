"""Play against the computer. Your `Pile` counts the markers, and refuses a wrong take."""

import random
import sys

from first_class import Pile

MARKERS = 10


def human_takes(pile: Pile) -> int:
    while True:
        typed = input(f"{'o ' * pile.markers} How many do you take? ")
        try:
            pile.take(int(typed))
        except ValueError:
            print("Take 1, 2 or 3 markers, and not more than the pile has.")
        else:
            return int(typed)


def require(pile: Pile, left: int) -> None:
    found = getattr(pile, "markers", None), pile.empty
    if found != (left, left == 0):
        sys.exit(
            f"markers should be {left}, and empty should be {left == 0}. "
            f"They are {found[0]!r} and {found[1]!r}. Run the checks to learn more."
        )


def main() -> None:
    print("Take 1, 2 or 3 markers. The player who takes the last marker wins.")
    pile, left = Pile(MARKERS), MARKERS
    require(pile, left)
    while True:
        left -= human_takes(pile)
        require(pile, left)
        if pile.empty:
            print("You win!")
            return
        count = random.randint(1, 3) if left > 3 else left
        print(f"The computer takes {count}.")
        pile.take(count)
        left -= count
        require(pile, left)
        if pile.empty:
            print("The computer wins.")
            return


if __name__ == "__main__":
    main()
