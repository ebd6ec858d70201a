"""Decide one round of rock, paper, scissors."""

BEATS = {"rock": "scissors", "scissors": "paper", "paper": "rock"}


def play(a: str, b: str) -> str:
    """Return "rock wins", "paper wins", "scissors wins" or "tie"."""
    # This comes first, or two bananas would tie.
    for move in (a, b):
        if move not in BEATS:
            raise ValueError(f"{move!r} is not a move")
    if a == b:
        return "tie"
    winner = a if BEATS[a] == b else b
    return f"{winner} wins"


if __name__ == "__main__":
    print("rock against paper:", play("rock", "paper"))
