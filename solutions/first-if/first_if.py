"""Make choices with if."""


def counter(move: str) -> str:
    """Return the move that beats `move`."""
    if move == "rock":
        return "paper"
    elif move == "paper":
        return "scissors"
    else:
        return "rock"


def can_take(pile: int, take: int) -> bool:
    """Return True if `take` is 1, 2 or 3 and is not more than `pile`."""
    return take >= 1 and take <= 3 and take <= pile
