import pytest
from first_if import can_take, counter


@pytest.mark.requires("test_counter")
def test_scissors():
    """counter knows what beats scissors"""
    assert counter("scissors") == "rock"


@pytest.mark.requires("test_can_take")
def test_every_take():
    """can_take is right for takes from -1 to 5, with large and small piles"""
    for pile in (10, 4, 3, 2, 1, 0):
        for take in (1, 2, 3, 4, 5, 0, -1):
            expected = take in (1, 2, 3) and take <= pile
            assert can_take(pile, take) is expected
