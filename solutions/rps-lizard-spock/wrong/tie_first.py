# caught-by: test_two_non_moves
# advice: You return "tie" before you test whether the arguments are moves. What should
#   `play("banana", "banana")` do?
loses_to: dict[str, set[str]] = {
    "rock": {"scissors", "lizard"},
    "paper": {"rock", "spock"},
    "scissors": {"paper", "lizard"},
    "lizard": {"spock", "paper"},
    "spock": {"scissors", "rock"},
}


def play(a: str, b: str) -> str:
    """Return "lizard wins" and so on, or "tie"."""
    if a == b:
        return "tie"
    for move in (a, b):
        if move not in loses_to:
            raise ValueError(f"{move!r} is not a move")
    winner = a if b in loses_to[a] else b
    return f"{winner} wins"
