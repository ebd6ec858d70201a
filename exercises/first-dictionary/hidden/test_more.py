import pytest
from first_dictionary import count_moves, full_name, read_number


@pytest.mark.requires("test_count_moves")
def test_other_lists():
    """count_moves works for an empty list, and for the moves of other games"""
    assert count_moves([]) == {}
    assert count_moves(["lizard"] * 4 + ["spock", "lizard"]) == {"lizard": 5, "spock": 1}


@pytest.mark.requires("test_wrong_letter")
def test_other_strings():
    """full_name raises ValueError for every other string"""
    for text in ("q", "R", "rock", "rp", ""):
        with pytest.raises(ValueError):
            full_name(text)


@pytest.mark.requires("test_read_number")
def test_other_numbers():
    """read_number accepts every whole number, and nothing else"""
    for typed, number in [("15", 15), ("0", 0), ("-2", -2), (" 7 ", 7)]:
        assert read_number(typed) == number
    for typed in ("", "1.5", "2x"):
        assert read_number(typed) is None
