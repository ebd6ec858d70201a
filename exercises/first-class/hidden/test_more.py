import pytest
from first_class import Pile


@pytest.mark.requires("test_empty")
def test_every_allowed_take():
    """markers and empty are right after every allowed take"""
    for markers in range(1, 6):
        for count in range(1, min(markers, 3) + 1):
            pile = Pile(markers)
            pile.take(count)
            story = f"This is after Pile({markers}) and take({count})."
            assert pile.markers == markers - count, story
            assert pile.empty is (markers == count), story
    assert Pile(0).empty is True


@pytest.mark.requires("test_four_is_refused")
def test_every_refused_take():
    """A take that is not allowed raises ValueError, and the pile does not change"""
    for markers, count in [(9, 4), (9, 0), (9, -1), (2, 3), (1, 2), (0, 1)]:
        pile = Pile(markers)
        with pytest.raises(ValueError):
            pile.take(count)
        assert pile.markers == markers, f"This is after Pile({markers}) refused take({count})."


@pytest.mark.requires("test_take")
def test_two_piles():
    """Each pile has its own markers"""
    first, second = Pile(10), Pile(5)
    first.take(1)
    first.take(2)
    assert first.markers == 7, "The first pile had 10 markers, and then 1 and 2 were taken."
    assert second.markers == 5, "The second pile had 5 markers, and none were taken."
