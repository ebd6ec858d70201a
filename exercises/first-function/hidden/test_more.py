import pytest
from first_function import announce, markers_left


@pytest.mark.requires("test_markers_left")
def test_other_piles():
    """markers_left works for other piles too"""
    for pile in (3, 8, 21, 100):
        for taken in (1, 2, 3):
            assert markers_left(pile, taken) == pile - taken


@pytest.mark.requires("test_announce")
def test_other_moves():
    """announce works for other moves too"""
    for move in ("scissors", "lizard", "spock"):
        assert announce(move) == f"{move} wins"
