# caught-by: test_lizard_ties_with_lizard
# advice: In your code, a move wins against itself. If `a` does not beat `b`, is it always true
#   that `b` beats `a`?
loses_to: dict[str, set[str]] = {
    "rock": {"scissors", "lizard"},
    "paper": {"rock", "spock"},
    "scissors": {"paper", "lizard"},
    "lizard": {"spock", "paper"},
    "spock": {"scissors", "rock"},
}


def play(a: str, b: str) -> str:
    """Return "lizard wins" and so on, or "tie"."""
    for move in (a, b):
        if move not in loses_to:
            raise ValueError(f"{move!r} is not a move")
    winner = a if b in loses_to[a] else b
    return f"{winner} wins"
