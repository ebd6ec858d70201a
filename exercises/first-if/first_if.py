"""Make choices with if. Replace each `return None` with your own code."""


def counter(move: str) -> str:
    """Return the move that beats `move`, which is "rock", "paper" or "scissors"."""
    return None


def can_take(pile: int, take: int) -> bool:
    """Return True if `take` is 1, 2 or 3 and is not more than `pile`. Otherwise return False."""
    return None


if __name__ == "__main__":
    print('counter("rock") should give paper. It gives', counter("rock"))
    print("can_take(2, 3) should give False. It gives", can_take(2, 3))
