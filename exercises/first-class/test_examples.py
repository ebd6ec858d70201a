import pytest
from first_class import Pile


def test_new_pile():
    """A new pile has its number of markers in the attribute markers"""
    assert Pile(5).markers == 5
    assert Pile(15).markers == 15


@pytest.mark.requires("test_new_pile")
def test_take():
    """take removes markers from the pile"""
    pile = Pile(5)
    pile.take(3)
    assert pile.markers == 2, "The pile had 5 markers, and then 3 were taken."


@pytest.mark.requires("test_take")
def test_empty():
    """empty is True only when no markers are left"""
    pile = Pile(2)
    if callable(pile.empty):
        pytest.fail("pile.empty is a method, but it should be a property.")
    assert pile.empty is False, "The pile has 2 markers."
    pile.take(2)
    assert pile.empty is True, "The pile had 2 markers, and then both were taken."


@pytest.mark.requires("test_take")
def test_four_is_refused():
    """take(4) raises ValueError"""
    pile = Pile(5)
    with pytest.raises(ValueError):
        pile.take(4)
