from itertools import permutations

import lizard_spock
import pytest
from lizard_spock import play
from rps_oracle import FIVE, NOT_MOVES, NOT_STRINGS, result


def assert_refused(a, b):
    with pytest.raises(Exception):  # noqa: B017 (any kind will do)
        play(a, b)


@pytest.mark.weight(4)
@pytest.mark.requires("test_what_loses_to_spock")
def test_every_row():
    """loses_to has the five moves as keys, each with the set of moves that it beats"""
    loses_to = lizard_spock.loses_to
    assert set(loses_to) == set(FIVE), "These are the keys of loses_to."
    for move, beaten in FIVE.items():
        assert loses_to[move] == beaten, f"This is loses_to[{move!r}]."


@pytest.mark.weight(5)
@pytest.mark.requires("test_names_the_winner")
def test_every_win():
    """All 20 pairs of different moves have the right winner"""
    for a, b in permutations(FIVE, 2):
        assert play(a, b) == result(FIVE, a, b)


@pytest.mark.requires("test_names_the_winner")
def test_every_tie():
    """Every move against itself is a tie"""
    for move in FIVE:
        assert play(move, move) == "tie"


@pytest.mark.requires("test_names_the_winner")
def test_one_non_move():
    """A value that is not a move raises an exception, as the first or the second argument"""
    for other in (*NOT_MOVES, "Spock", *NOT_STRINGS):
        for move in FIVE:
            assert_refused(move, other)
            assert_refused(other, move)


@pytest.mark.requires("test_names_the_winner")
def test_two_non_moves():
    """Two values that are not moves raise an exception, even if they are the same"""
    for other in (*NOT_MOVES, *NOT_STRINGS):
        assert_refused(other, other)
    assert_refused("banana", "apple")
