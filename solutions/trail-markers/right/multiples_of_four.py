"""Use the pattern in place of a search, and take at random from a lost pile."""

import random


def best(markers):
    if markers == 0:
        return -1, None
    if markers % 4 == 0:
        return -1, random.randint(1, 3)
    return 1, markers % 4


def play(markers=15):
    player = "human"
    while True:
        print("|" * markers)
        if player == "computer":
            take = best(markers)[1]
        else:
            try:
                take = int(input())
            except ValueError:
                continue
            if not 1 <= take <= min(3, markers):
                continue
        markers -= take
        if markers == 0:
            return player
        player = "human" if player == "computer" else "computer"
