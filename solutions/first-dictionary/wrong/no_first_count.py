# caught-by: test_count_moves
# advice: You read a key that is not in the dictionary yet. What should happen the first time that
#   you see a move?
NAMES = {"r": "rock", "p": "paper", "s": "scissors"}


def count_moves(moves: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for move in moves:
        counts[move] = counts[move] + 1
    return counts


def full_name(letter: str) -> str:
    if letter not in NAMES:
        raise ValueError(letter + " is not r, p or s")
    return NAMES[letter]


def read_number(typed: str) -> int | None:
    try:
        return int(typed)
    except ValueError:
        return None
