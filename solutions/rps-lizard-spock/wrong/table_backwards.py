# caught-by: test_what_loses_to_spock
# advice: Your set for Spock has the moves that beat Spock. `loses_to["spock"]` should have the
#   moves that lose to Spock.
loses_to: dict[str, set[str]] = {
    "rock": {"paper", "spock"},
    "paper": {"scissors", "lizard"},
    "scissors": {"rock", "spock"},
    "lizard": {"rock", "scissors"},
    "spock": {"paper", "lizard"},
}


def play(a: str, b: str) -> str:
    """Return "lizard wins" and so on, or "tie"."""
    for move in (a, b):
        if move not in loses_to:
            raise ValueError(f"{move!r} is not a move")
    if a == b:
        return "tie"
    winner = a if a in loses_to[b] else b
    return f"{winner} wins"
