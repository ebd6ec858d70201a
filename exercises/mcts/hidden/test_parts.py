import math
import random
from itertools import product

import pytest
from mcts import playout, ucb


@pytest.mark.requires("test_ucb_example")
def test_ucb_formula():
    """ucb follows the formula, and is infinite for a move with no visits"""
    for total, visits, parent_visits, c in product((1, 0, -2.5), (3, 8), (8, 500), (1, 0.5, 2)):
        expected = total / visits + c * math.sqrt(math.log(parent_visits) / visits)
        assert ucb(total, visits, parent_visits, c) == pytest.approx(expected)
    assert ucb(0, 0, 5, 1.4) == math.inf
    assert ucb(0, 0, 0, 1.4) == math.inf


def three_way_game(length, outcome, ends):
    """Return a game of `length` moves, each "a", "b" or "c", that notes in `ends` how it ends."""

    def children(state):
        return [state + move for move in "abc"] if len(state) < length else []

    def result(state):
        if len(state) < length:
            pytest.fail("Call result only when the game is over: when children is empty.")
        ends.append(state)
        return outcome

    return children, result


@pytest.mark.weight(2)
@pytest.mark.requires("test_playout_example")
def test_playout_is_random():
    """playout plays to the end, uses only rng, and gives each move the same chance"""
    for length, outcome in product(range(5), (1, 0, -1)):
        children, result = three_way_game(length, outcome, [])
        assert playout("", children, result, random.Random(1)) == outcome * (-1) ** length

    def moves_played(global_seed):
        random.seed(global_seed)
        ends = []
        for seed in range(10):
            playout("", *three_way_game(30, 0, ends), random.Random(seed))
        return "".join(ends)

    moves = moves_played(1)
    if moves != moves_played(2):
        pytest.fail("The same rng gave two different playouts. Use rng for every random choice.")
    # Five standard deviations either side of a third.
    if not all(abs(moves.count(move) / max(len(moves), 1) - 1 / 3) < 0.136 for move in "abc"):
        pytest.fail("In 300 choices, you chose one move much more often than another.")
