# caught-by: test_count_moves
# advice: Rock is in the list twice, but your count is 1. If a move is already in the dictionary,
#   add 1 to its value.
NAMES = {"r": "rock", "p": "paper", "s": "scissors"}


def count_moves(moves: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for move in moves:
        if move in counts:
            counts[move] = 1
        else:
            counts[move] = 1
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
