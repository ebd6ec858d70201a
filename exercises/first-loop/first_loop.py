"""Repeat with loops. Replace each `return None` with your own code."""


def count_wins(results: str) -> int:
    """Return how many letters of `results` are "W"."""
    return None


def turns_needed(pile: int, take: int) -> int:
    """Return the number of turns until the pile is empty, if each turn removes up to `take`."""
    return None


if __name__ == "__main__":
    print('count_wins("WLDWW") should give 3. It gives', count_wins("WLDWW"))
    print("turns_needed(6, 3) should give 2. It gives", turns_needed(6, 3))
