"""Repeat with loops."""


def count_wins(results: str) -> int:
    """Return how many letters of `results` are "W"."""
    wins = 0
    for letter in results:
        if letter == "W":
            wins = wins + 1
    return wins


def turns_needed(pile: int, take: int) -> int:
    """Return the number of turns until the pile is empty."""
    turns = 0
    while pile > 0:
        pile = pile - take
        turns = turns + 1
    return turns
