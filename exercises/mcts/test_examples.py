from random import Random

import pytest
from games import marker_children, marker_result, ttt_children, ttt_result
from mcts import mcts, playout, ucb


def test_ucb_example():
    """ucb adds a bonus for few visits to the average outcome"""
    assert ucb(3, 4, 10, 0) == pytest.approx(0.75)
    assert ucb(3, 4, 10, 1.4) == pytest.approx(1.8122, abs=0.0001)


def test_playout_example():
    """playout gives the outcome for the player whose turn it was at the start"""
    assert playout(0, marker_children, marker_result, Random(1)) == -1
    assert playout(1, marker_children, marker_result, Random(1)) == 1
    assert playout("01234658", ttt_children, ttt_result, Random(1)) == 0


@pytest.mark.requires("test_playout_example")
def test_takes_a_win():
    """mcts chooses a move that wins immediately"""
    assert mcts(2, marker_children, marker_result, 100, Random(1)) == 0
    assert mcts("0817", ttt_children, ttt_result, 200, Random(1)) == "08172"
