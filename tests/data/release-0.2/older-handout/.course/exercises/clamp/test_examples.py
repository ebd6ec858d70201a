"""Students can read these checks. The first line of each docstring is the check's title."""

import pytest
from clamp import clamp


def test_inside():
    """A number inside the range is returned as it is"""
    assert clamp(5, 0, 10) == 5
    assert clamp(2, 1, 3) == 2


@pytest.mark.requires("test_inside")
def test_below():
    """A number below the range becomes its lower end"""
    assert clamp(-3, 0, 10) == 0
