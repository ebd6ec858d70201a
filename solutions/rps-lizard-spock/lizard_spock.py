"""Decide one round of rock, paper, scissors, lizard, Spock."""

loses_to: dict[str, set[str]] = {
    "rock": {"scissors", "lizard"},
    "paper": {"rock", "spock"},
    "scissors": {"paper", "lizard"},
    "lizard": {"spock", "paper"},
    "spock": {"scissors", "rock"},
}


def play(a: str, b: str) -> str:
    """Return "lizard wins" and so on, or "tie"."""
    # No move is named below, so another variant needs only another table.
    for move in (a, b):
        if move not in loses_to:
            raise ValueError(f"{move!r} is not a move")
    if a == b:
        return "tie"
    winner = a if b in loses_to[a] else b
    return f"{winner} wins"


if __name__ == "__main__":
    print("lizard against spock:", play("lizard", "spock"))
