"""Visible checks, which students get. A docstring's first line is its check's title."""

import pytest
from sample import clamp


def test_inside():
    """A number inside the range is returned as it is"""
    assert clamp(5, 0, 10) == 5
    assert clamp(2, 1, 3) == 2


@pytest.mark.requires("test_inside")
def test_below():
    """A number below the range becomes its lower end"""
    assert clamp(-3, 0, 10) == 0
