# caught-by: test_wrong_letter
# advice: The dictionary raises KeyError, but the task asks for ValueError. Test the letter with
#   `in` first, and raise the exception yourself.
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
    return NAMES[letter]


def read_number(typed: str) -> int | None:
    try:
        return int(typed)
    except ValueError:
        return None
