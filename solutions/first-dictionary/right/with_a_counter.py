from collections import Counter
from contextlib import suppress


def count_moves(moves):
    return Counter(moves)


def full_name(letter):
    for move in ("rock", "paper", "scissors"):
        if move[0] == letter:
            return move
    raise ValueError


def read_number(typed):
    with suppress(ValueError):
        return int(typed)
