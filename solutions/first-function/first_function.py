"""Your first two functions."""


def markers_left(pile: int, taken: int) -> int:
    """Return how many markers are left after a player takes `taken` from `pile`."""
    return pile - taken


def announce(move: str) -> str:
    """Return the move, a space and the word wins."""
    return move + " wins"
