"""Play tic-tac-toe against your search, and see where its playouts go.

`grade play mcts 20` allows it only 20 playouts a move.
"""

import random
import sys
from collections import Counter

from games import ttt_children, ttt_result, ttt_show
from mcts import mcts


def human_move(played: str) -> str:
    free = [child[-1] for child in ttt_children(played)]
    while (cell := input("Your cell, X: ").strip()) not in free:
        print(f"Please type one of {', '.join(free)}.")
    return played + cell


def computer_move(played: str, playouts: int) -> str:
    first_moves: Counter[str] = Counter()

    def watched_result(end: str) -> int:
        first_moves[end[len(played) : len(played) + 1]] += 1
        return ttt_result(end)

    chosen = mcts(played, ttt_children, watched_result, playouts, random.Random())
    if chosen not in ttt_children(played):
        sys.exit(f"mcts returned {chosen!r}, but should return one of {ttt_children(played)}.")
    print("Playouts that began with each cell:")
    for cell, count in sorted(first_moves.items()):
        print(f"  {cell} {count:>6} {'#' * round(40 * count / first_moves.total())}")
    print(f"Your search plays cell {chosen[-1]}.")
    return chosen


def main() -> None:
    playouts = " ".join(sys.argv[1:]) or "1000"
    if not playouts.isdecimal() or int(playouts) < 1:
        sys.exit("Give a number of playouts, as in: grade play mcts 200")
    print("You are X. The cells are numbered:\n0 1 2\n3 4 5\n6 7 8")
    played = ""
    while ttt_children(played):
        played = computer_move(played, int(playouts)) if len(played) % 2 else human_move(played)
        print(f"\n{ttt_show(played)}\n")
    if ttt_result(played):
        print("You win!" if len(played) % 2 else "Your search wins.")
    else:
        print("A draw.")


if __name__ == "__main__":
    main()
