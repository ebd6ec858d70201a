import pytest
from rules import Rules


def elements():
    return Rules({"water": {"fire"}, "fire": {"grass"}, "grass": {"water"}})


def test_moves():
    """moves is a tuple, in the order of the table"""
    assert elements().moves == ("water", "fire", "grass")
    assert Rules({"c": {"a"}, "a": {"b"}, "b": {"c"}}).moves == ("c", "a", "b")


@pytest.mark.requires("test_moves")
def test_outcome():
    """outcome is "win", "lose" or "draw", for the player of the first move"""
    rules = elements()
    assert rules.outcome("water", "fire") == "win"
    assert rules.outcome("fire", "water") == "lose"
    assert rules.outcome("fire", "fire") == "draw"


@pytest.mark.requires("test_moves")
def test_counters():
    """counters is the set of moves that beat a move"""
    rules = elements()
    assert rules.counters("fire") == {"water"}
    assert rules.counters("water") == {"grass"}
