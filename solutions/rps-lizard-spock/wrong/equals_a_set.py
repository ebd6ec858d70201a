# caught-by: test_names_the_winner
# advice: Your table is right, but play picks the loser here. Look at how it asks the table:
#   whose set does it look in, and can a move ever be equal to a set?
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
    if a == b:
        return "tie"
    winner = a if b == loses_to[a] else b
    return f"{winner} wins"
