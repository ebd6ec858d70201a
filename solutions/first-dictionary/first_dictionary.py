"""Use dictionaries and exceptions."""

NAMES = {"r": "rock", "p": "paper", "s": "scissors"}


def count_moves(moves: list[str]) -> dict[str, int]:
    """Return a dictionary that says how often each move is in the list."""
    counts: dict[str, int] = {}
    for move in moves:
        if move in counts:
            counts[move] = counts[move] + 1
        else:
            counts[move] = 1
    return counts


def full_name(letter: str) -> str:
    """Return the move for "r", "p" or "s". Otherwise raise ValueError."""
    if letter not in NAMES:
        raise ValueError(letter + " is not r, p or s")
    return NAMES[letter]


def read_number(typed: str) -> int | None:
    """Return int(typed), or None if `typed` is not a whole number."""
    try:
        return int(typed)
    except ValueError:
        return None
