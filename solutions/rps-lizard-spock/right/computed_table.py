"""In this order, each move beats the two before it."""

CIRCLE = ["rock", "spock", "paper", "lizard", "scissors"]
loses_to = {move: frozenset({CIRCLE[i - 1], CIRCLE[i - 2]}) for i, move in enumerate(CIRCLE)}


def play(a, b):
    beaten = loses_to[a] | loses_to[b]
    if a == b:
        return "tie"
    (winner,) = {a, b} - beaten
    return winner + " wins"
