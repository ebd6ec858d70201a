"""Use dictionaries and exceptions. Replace each `return None` with your own code."""


def count_moves(moves: list[str]) -> dict[str, int]:
    """Return a dictionary that says how often each move is in the list."""
    return None


def full_name(letter: str) -> str:
    """Return "rock", "paper" or "scissors" for "r", "p" or "s". Otherwise raise ValueError."""
    return None


def read_number(typed: str) -> int | None:
    """Return int(typed), or None if `typed` is not a whole number."""
    return None


if __name__ == "__main__":
    print("The counts are", count_moves(["rock", "paper", "rock"]))
    print('full_name("p") should give paper. It gives', full_name("p"))
    print('read_number("3") should give 3. It gives', read_number("3"))
