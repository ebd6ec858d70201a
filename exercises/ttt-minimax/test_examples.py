"""These boards are late in the game, so that even a slow search answers at once."""

import pytest
from minimax import minimax, score


def test_score_examples():
    """score is 1 if X has won, -1 if O has, 0 for a draw, and otherwise None"""
    assert score(tuple("XXXOO    ")) == 1
    assert score(tuple("XX OOOX  ")) == -1
    assert score(tuple("XOXXOOOXX")) == 0
    assert score(tuple("XX OO    ")) is None


def test_minimax_when_the_game_is_over():
    """minimax returns the score of a game that is over"""
    assert minimax(tuple("XXXOO    "), "O") == 1
    assert minimax(tuple("XX OOOX  "), "X") == -1
    assert minimax(tuple("XOXXOOOXX"), "O") == 0


@pytest.mark.requires("test_minimax_when_the_game_is_over")
def test_minimax_looks_ahead():
    """minimax looks ahead: X takes the highest score, and O the lowest"""
    assert minimax(tuple("XOXXOOOX "), "X") == 0
    assert minimax(tuple("XOXOOXX  "), "O") == -1
    assert minimax(tuple("XOX OX XO"), "O") == 0
    assert minimax(tuple("XX OO    "), "X") == 1
    assert minimax(tuple("XO XXO   "), "O") == 1
