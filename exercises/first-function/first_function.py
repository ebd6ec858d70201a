"""Your first two functions. Replace each None with your own code."""


def markers_left(pile: int, taken: int) -> int:
    """Return how many markers are left after a player takes `taken` from `pile`."""
    return None


def announce(move: str) -> str:
    """Return the move, a space and the word wins. For example: "paper wins"."""
    return None


if __name__ == "__main__":
    print("markers_left(15, 3) should give 12. It gives", markers_left(15, 3))
    print('announce("paper") should give paper wins. It gives', announce("paper"))
