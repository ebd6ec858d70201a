"""These boards are late in the game, so that even a slow search answers at once."""

import pytest
from unbeatable import best_move


def test_picks_an_empty_cell():
    """Late in a game, the move is an empty cell"""
    assert best_move(tuple("XOXXOOOX ")) in [8]
    assert best_move(tuple("XOX OX XO")) in [3, 6]
    assert best_move(tuple(" OXXXOO  ")) in [0, 7, 8]
    assert best_move(tuple("X   O  OX")) in [1, 2, 3, 5, 6]
    assert best_move(tuple("X   O   X")) in [1, 2, 3, 5, 6, 7]


@pytest.mark.requires("test_picks_an_empty_cell")
def test_completes_a_line():
    """Your player completes a line of three, as X and as O"""
    assert best_move(tuple("XX OO    ")) == 2
    assert best_move(tuple("XX OO  X ")) == 5


@pytest.mark.requires("test_picks_an_empty_cell")
def test_blocks_a_line():
    """Your player blocks the opponent's line of three, as X and as O"""
    assert best_move(tuple("XO  O   X")) == 7
    assert best_move(tuple("OX  X    ")) == 7
