"""Decide one round of rock, paper, scissors, lizard, Spock."""

# Each move, and the set of moves that it beats. Add the other four.
loses_to: dict[str, set[str]] = {
    "rock": {"scissors", "lizard"},
}


def play(a: str, b: str) -> str:
    """Return "lizard wins" and so on, or "tie". Raise an exception for a non-move."""
    return "not written yet"


if __name__ == "__main__":
    print("rock beats", sorted(loses_to["rock"]))
    print("lizard against spock:", play("lizard", "spock"))
