"""Trail markers: players in turn take 1, 2 or 3 markers, and whoever takes the last wins."""


def best(markers: int) -> tuple[int, int | None]:
    """Return (score, take) for the player to move: 1 if they can force a win, and otherwise -1.

    With no markers left, return (-1, None).
    """
    pass


def play(markers: int = 15) -> str:
    """Play at the keyboard, with the human first. Return the winner: "human" or "computer"."""
    pass


if __name__ == "__main__":
    print("best(5) should give (1, 1), and gives", best(5))
