"""These checks are hidden. Students never get this file, and their code cannot read it."""

from itertools import combinations_with_replacement

import pytest
from clamp import clamp

# These checks are blocked until test_inside passes, so a basic mistake is reported only once.
pytestmark = pytest.mark.requires("test_inside")


@pytest.mark.weight(6)
def test_every_small_case():
    """The result is the nearest number in the range, even if the range is a single number"""
    for low, high in combinations_with_replacement(range(-2, 3), 2):
        for value in range(-3, 4):
            nearest = min(range(low, high + 1), key=lambda number: abs(number - value))
            assert clamp(value, low, high) == nearest


@pytest.mark.weight(2)
def test_backwards_range():
    """A range whose low is greater than its high raises ValueError"""
    with pytest.raises(ValueError):
        clamp(5, 10, 0)
