"""Play your own game of trail markers. `grade play trail-markers 21` starts from 21."""

import sys

from markers import play


def main() -> None:
    pile = " ".join(sys.argv[1:]) or "15"
    if pile not in map(str, range(1, 201)):
        sys.exit("Choose a pile from 1 to 200, for example: grade play trail-markers 21")
    print(f"The pile is {pile}. Take 1, 2 or 3. The player who takes the last marker wins.")
    winner = play(int(pile))
    if winner not in ("human", "computer"):
        sys.exit(f'Your play returned {winner!r}, but it should return "human" or "computer".')
    print("You win!" if winner == "human" else "Your program wins.")


if __name__ == "__main__":
    main()
