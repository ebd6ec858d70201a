import pytest
from rps_typing import check_referee


def test_announces_the_winner():
    """The program reads two moves, and its output ends with the result"""
    check_referee(["rock", "paper"], "paper wins")
    check_referee(["rock", "scissors"], "rock wins")


@pytest.mark.requires("test_announces_the_winner")
def test_capitals():
    """ROCK is read as rock"""
    check_referee(["ROCK", "paper"], "paper wins")


@pytest.mark.requires("test_announces_the_winner")
def test_one_typo():
    """After a typing mistake, the program asks for that move again"""
    check_referee(["rock", "papr", "paper"], "paper wins")
