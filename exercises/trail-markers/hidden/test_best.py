import pytest
from markers import best


def check(piles):
    for pile in piles:
        # The winner always leaves a multiple of 4.
        if pile % 4:
            assert best(pile) == (1, pile % 4)
        else:
            assert best(pile) in [(-1, 1), (-1, 2), (-1, 3)]


@pytest.mark.weight(3)
@pytest.mark.requires("test_best_examples")
def test_small_piles():
    """best is right for every pile up to 15"""
    check(range(1, 16))


@pytest.mark.weight(3)
@pytest.mark.requires("test_small_piles")
def test_large_piles():
    """best is right, and quick, for every pile up to 200"""
    # A pile too big for any search without a cache comes first, so that a timeout always names it.
    check([100, *range(16, 201)])
    assert best(0) == (-1, None)
