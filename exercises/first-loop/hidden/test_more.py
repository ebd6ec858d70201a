import math
from itertools import product

import pytest
from first_loop import count_wins, turns_needed


@pytest.mark.requires("test_count_wins")
def test_every_short_match():
    """count_wins is right for every match of 0 to 4 rounds, and for a long match"""
    for length in range(5):
        for results in map("".join, product("WLD", repeat=length)):
            assert count_wins(results) == results.count("W")
    assert count_wins("WDWL" * 10) == 20


@pytest.mark.requires("test_turns_needed")
def test_other_piles():
    """turns_needed is right for other piles, and for an empty pile"""
    for pile, take in product((0, 1, 2, 3, 4, 15, 100), (1, 2, 3, 5)):
        assert turns_needed(pile, take) == math.ceil(pile / take)
