import pytest
from play import play


def test_names_the_winner():
    """play returns the winning move, followed by "wins" """
    assert play("rock", "paper") == "paper wins"
    assert play("rock", "scissors") == "rock wins"


@pytest.mark.requires("test_names_the_winner")
def test_rock_ties_with_rock():
    """Rock against rock is a tie"""
    assert play("rock", "rock") == "tie"


@pytest.mark.requires("test_names_the_winner")
def test_banana_is_refused():
    """Rock against a banana raises an exception"""
    with pytest.raises(Exception):  # noqa: B017 (any kind will do)
        play("rock", "banana")
