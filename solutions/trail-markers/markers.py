"""Trail markers: players in turn take 1, 2 or 3 markers, and whoever takes the last wins.

A score belongs to the player about to move: 1 if they can force a win, and otherwise -1.
"""

from functools import cache


def legal_takes(markers: int) -> list[int]:
    return [take for take in (1, 2, 3) if take <= markers]


@cache
def best(markers: int) -> tuple[int, int | None]:
    """Return (score, take) for the player to move. With no markers left, they have lost."""
    # Negamax: a take is worth minus what the remaining pile is worth to the other player.
    options = [(-best(markers - take)[0], take) for take in legal_takes(markers)]
    return max(options, default=(-1, None))


def ask_take(markers: int) -> int:
    legal = [str(take) for take in legal_takes(markers)]
    while True:
        answer = input(f"{markers} left. How many do you take? ").strip()
        if answer in legal:
            return int(answer)
        print("That is not a legal take.")


def play(markers: int = 15) -> str:
    """Play at the keyboard, with the human first. Return the winner: "human" or "computer"."""
    while markers:
        markers -= ask_take(markers)
        _, take = best(markers)
        if take is None:
            return "human"
        print(f"I take {take}.")
        markers -= take
    return "computer"
