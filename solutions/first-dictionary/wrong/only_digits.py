# caught-by: test_other_numbers
# advice: Your function refuses a negative number, but `int` can read one. Let `int` try first,
#   and catch its exception.
NAMES = {"r": "rock", "p": "paper", "s": "scissors"}


def count_moves(moves: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for move in moves:
        if move in counts:
            counts[move] = counts[move] + 1
        else:
            counts[move] = 1
    return counts


def full_name(letter: str) -> str:
    if letter not in NAMES:
        raise ValueError(letter + " is not r, p or s")
    return NAMES[letter]


def read_number(typed: str) -> int | None:
    if typed.isdigit():
        return int(typed)
    return None
