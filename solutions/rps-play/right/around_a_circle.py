"""Each move beats the one before it. `index` raises for anything that is not a move."""

MOVES = ["rock", "paper", "scissors"]


def play(a, b):
    steps = (MOVES.index(a) - MOVES.index(b)) % 3
    return ["tie", a + " wins", b + " wins"][steps]
