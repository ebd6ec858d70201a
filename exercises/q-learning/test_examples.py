from random import Random

import pytest
from qlearning import choose, train, update
from trail import TrailMarkers


def test_update_example():
    """update moves one value part of the way to its target"""
    table = {}
    assert update(table, 1, 1, 1, 0, [], 0.5, 0.9) == pytest.approx(0.5)
    assert table.get((1, 1)) == pytest.approx(0.5), "Store the new value in table[1, 1] too."
    assert update(table, 2, 1, 0, 1, [1], 0.5, 0.9) == pytest.approx(-0.225)
    assert update(table, 1, 1, 1, 0, [], 0.5, 0.9) == pytest.approx(0.75)


def test_choose_example():
    """choose takes the best action when epsilon is 0"""
    for seed in range(10):
        assert choose({(2, 1): -0.2, (2, 2): 0.5}, 2, [1, 2], 0, Random(seed)) == 2
    assert choose({(5, 1): 0.4, (5, 2): 0.1}, 5, [1, 2], 0, Random(0)) == 1


@pytest.mark.requires("test_update_example", "test_choose_example")
def test_train_example():
    """train learns that a player should take both of the last two markers"""
    table = train(TrailMarkers(2), 200, 0.5, 0.9, 0.5, Random(1))
    assert isinstance(table, dict), "train should return its table."
    if table.get((2, 2)) != pytest.approx(1, abs=0.01):
        pytest.fail("Taking both markers wins, so after 200 games table[2, 2] should be near 1.")
    if table.get((2, 1)) != pytest.approx(-0.9, abs=0.01):
        pytest.fail("Taking one of two loses, so after 200 games table[2, 1] should be near -0.9.")
