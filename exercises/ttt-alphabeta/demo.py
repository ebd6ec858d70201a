"""Search tic-tac-toe with your `alphabeta`, and set its node counts beside those of minimax."""

import sys
from functools import cache
from numbers import Real

from alphabeta import alphabeta

# A node is the cells played so far, as a string of digits: "40" is X in the centre, O in a corner.
LINES = [set(line) for line in ("012", "345", "678", "036", "147", "258", "048", "246")]
OPENINGS = {
    "X centre, O edge": "41",
    "X centre, O corner": "40",
    "X centre": "4",
    "X corner": "0",
    "X edge": "1",
    "the empty board": "",
}


def score(played: str) -> int | None:
    last_player = set(played[::-2])
    if any(line <= last_player for line in LINES):
        return 1 if len(played) % 2 else -1
    return 0 if len(played) == 9 else None


def children(played: str) -> list[str]:
    if score(played) is not None:
        return []
    return [played + cell for cell in "012345678" if cell not in played]


@cache
def tree_size(played: str) -> int:
    """How many nodes minimax looks at: all of them."""
    return 1 + sum(tree_size(in_order(child)) for child in children(played))


def in_order(played: str) -> str:
    """The same position with each player's moves sorted, so that it is counted only once."""
    cells = list(played)
    cells[::2], cells[1::2] = sorted(cells[::2]), sorted(cells[1::2])
    return "".join(cells)


def search(played: str) -> tuple[object, int]:
    """Return your value for a position, and how many nodes you looked at."""
    asked = set()

    def counted_children(node: str) -> list[str]:
        asked.add(node)
        return children(node)

    def counted_score(node: str) -> int | None:
        asked.add(node)
        return score(node)

    return alphabeta(played, len(played) % 2 == 0, counted_children, counted_score), len(asked)


def main() -> None:
    print("Nodes looked at. A value of 1 is a win for X, 0 a draw and -1 a win for O.\n")
    print(f"{'from':20}{'minimax':>9}{'yours':>9}{'skipped':>9}{'your value':>12}")
    for name, played in OPENINGS.items():
        value, nodes = search(played)
        if not isinstance(value, Real):
            sys.exit(f"Your alphabeta returned {value!r}, but a game's value is a number.")
        total = tree_size(played)
        print(f"{name:20}{total:9,}{nodes:9,}{1 - nodes / total:9.1%}{value!s:>12}")


if __name__ == "__main__":
    main()
