from itertools import permutations

import pytest
from play import play
from rps_oracle import NOT_MOVES, NOT_STRINGS, THREE, result

pytestmark = pytest.mark.requires("test_names_the_winner")


def assert_refused(a, b):
    with pytest.raises(Exception):  # noqa: B017 (any kind will do)
        play(a, b)


@pytest.mark.weight(7)
def test_every_win():
    """All six pairs of different moves have the right winner"""
    for a, b in permutations(THREE, 2):
        assert play(a, b) == result(THREE, a, b)


@pytest.mark.weight(2)
def test_every_tie():
    """Every move against itself is a tie"""
    for move in THREE:
        assert play(move, move) == "tie"


def test_one_non_move():
    """A value that is not a move raises an exception, as the first or the second argument"""
    for other in (*NOT_MOVES, "lizard"):
        for move in THREE:
            assert_refused(move, other)
            assert_refused(other, move)


def test_two_non_moves():
    """Two values that are not moves raise an exception, even if they are the same"""
    for other in NOT_MOVES:
        assert_refused(other, other)
    assert_refused("banana", "apple")


def test_not_strings():
    """A value that is not a string raises an exception"""
    for other in NOT_STRINGS:
        assert_refused(other, other)
        for move in THREE:
            assert_refused(move, other)
            assert_refused(other, move)
