from random import Random

import pytest
from game_rules import CLASSIC
from strategies import CounterFavorite, CounterLast, UniformRandom


@pytest.fixture(scope="module")
def hundred_throws():
    player = UniformRandom(CLASSIC, Random(1))
    return [player.choose([]) for _ in range(100)]


def test_uniform_plays_every_move(hundred_throws):
    """UniformRandom plays all the moves, and nothing else"""
    call = "UniformRandom(CLASSIC, rng).choose([])"
    for throw in hundred_throws:
        if throw not in CLASSIC.moves:
            pytest.fail(f"{call} returned {throw!r}, which is not a move.")
    for move in CLASSIC.moves:
        if move not in hundred_throws:
            pytest.fail(f"In 100 calls, {call} never returned {move!r}.")


def test_favorite_example():
    """CounterFavorite beats the most frequent move"""
    assert CounterFavorite(CLASSIC, Random(1)).choose(["rock", "rock", "paper"]) == "paper"
    assert CounterFavorite(CLASSIC, Random(1)).choose(["rock", "paper", "paper"]) == "scissors"


def test_last_example():
    """CounterLast beats the last move"""
    assert CounterLast(CLASSIC, Random(1)).choose(["rock", "rock", "paper"]) == "scissors"
    assert CounterLast(CLASSIC, Random(1)).choose(["paper", "scissors"]) == "rock"
