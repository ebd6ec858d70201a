import pytest
from first_dictionary import count_moves, full_name, read_number


def test_count_moves():
    """count_moves returns a dictionary that says how often each move is in the list"""
    assert count_moves(["rock", "paper", "rock"]) == {"rock": 2, "paper": 1}
    assert count_moves(["scissors"]) == {"scissors": 1}


def test_full_name():
    """full_name returns the move for r, p and s"""
    assert full_name("r") == "rock"
    assert full_name("p") == "paper"
    assert full_name("s") == "scissors"


@pytest.mark.requires("test_full_name")
def test_wrong_letter():
    """full_name raises ValueError for the letter x"""
    with pytest.raises(ValueError):
        full_name("x")


def test_read_number():
    """read_number returns a whole number, or None for a word"""
    assert read_number("3") == 3
    assert read_number("three") is None
