"""Type some moves. Your `full_name` reads them, and your `count_moves` counts them."""

import sys

from first_dictionary import count_moves, full_name

ADVICE = "Run the checks to learn more."


def main() -> None:
    print("Can you choose at random? Quickly type about 30 of the letters r, p and s.")
    moves = []
    for letter in "".join(input("Your letters: ").lower().split()):
        try:
            move = full_name(letter)
        except ValueError as error:
            print(f"Your full_name refused {letter!r}: {error}")
            continue
        if move not in ("rock", "paper", "scissors"):
            sys.exit(f"full_name({letter!r}) returned {move!r}. {ADVICE}")
        moves.append(move)
    counts = count_moves(moves)
    if not isinstance(counts, dict) or not all(isinstance(n, int) for n in counts.values()):
        sys.exit(f"count_moves returned {counts!r}. {ADVICE}")
    for move, count in counts.items():
        print(f"{move:8} {count:3} {'#' * count}")
    print("If one bar is much longer than the others, an opponent can use that against you.")


if __name__ == "__main__":
    main()
