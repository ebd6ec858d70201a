"""The right answers for rock, paper, scissors and games like it.

A game is a dictionary from each move to the set of moves that it beats.
"""

import itertools
import random

THREE = {"rock": {"scissors"}, "paper": {"rock"}, "scissors": {"paper"}}
FIVE = {
    "rock": {"scissors", "lizard"},
    "paper": {"rock", "spock"},
    "scissors": {"paper", "lizard"},
    "lizard": {"spock", "paper"},
    "spock": {"scissors", "rock"},
}

ANIMALS = ("wolf", "ant", "owl", "crab", "toad", "bee", "yak", "eel", "mole")
NOT_MOVES = ("banana", "", "Rock", "rock ", "r", "rockpaper", "tie")
NOT_STRINGS = (None, 0, 1, ["rock"], ("rock",))


def result(game, a, b):
    if a == b:
        return "tie"
    return f"{a if b in game[a] else b} wins"


def outcome(game, a, b):
    if a == b:
        return "draw"
    return "win" if b in game[a] else "lose"


def animal_game(size, seed=0):
    """Make up a game in which any two moves have one winner. It is fair if `size` is odd."""
    rng = random.Random(seed)
    moves = rng.sample(ANIMALS, size)
    game = {move: set() for move in moves}
    for (i, a), (j, b) in itertools.combinations(enumerate(moves), 2):
        winner, loser = (a, b) if j - i <= size // 2 else (b, a)
        game[winner].add(loser)
    # Reversing a circle of three keeps every count, and leaves no pattern to rely on.
    for _ in range(10 * size):
        a, b, c = rng.sample(moves, 3)
        if b in game[a] and c in game[b] and a in game[c]:
            for winner, loser in (a, b), (b, c), (c, a):
                game[winner].remove(loser)
                game[loser].add(winner)
    return game
