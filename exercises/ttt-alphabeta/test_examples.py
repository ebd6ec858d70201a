"""In these games a node is a tuple of the next nodes, or a number when the game has ended."""

from functools import wraps

import pytest
from alphabeta import alphabeta


def children(node):
    return list(node) if isinstance(node, tuple) else []


def score(node):
    return None if isinstance(node, tuple) else node


def test_small_games():
    """The maximizer takes the highest value, and the minimizer the lowest"""
    assert alphabeta(7, True, children, score) == 7
    assert alphabeta((3, 5, 4), True, children, score) == 5
    assert alphabeta((4, 3, 5), False, children, score) == 3
    assert alphabeta(((3, 5), (2, 9)), True, children, score) == 3
    assert alphabeta(((3, 5), (2, 9)), False, children, score) == 5


@pytest.mark.requires("test_small_games")
def test_zero_and_negative_scores():
    """Scores can be zero or negative"""
    assert alphabeta((-3, -2), True, children, score) == -2
    assert alphabeta((1, 0, 2), False, children, score) == 0


@pytest.mark.requires("test_small_games")
def test_skips_a_move_that_cannot_matter():
    """The search skips a move that cannot change the answer"""

    def watched(function):
        @wraps(function)
        def callback(node):
            if node == 9:
                pytest.fail(
                    "In the game ((3, 5), (2, 9)), the maximizer moves first. Your search looked "
                    "at the 9, but after 3, 5 and 2 the answer is already certain."
                )
            return function(node)

        return callback

    assert alphabeta(((3, 5), (2, 9)), True, watched(children), watched(score)) == 3
