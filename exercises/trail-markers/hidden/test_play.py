"""The wording is free, so a game is judged only by how many lines it reads and who wins."""

import random
from itertools import product

import pytest
from marker_keyboard import check_game, play_with
from markers import play


def losing_games(pile):
    """Every way to play in which the first take loses. The computer's replies are then forced."""
    for first in (1, 2, 3):
        if first < pile and (pile - first) % 4:
            for rest in product("123", repeat=(pile - first) // 4):
                yield [str(first), *rest]


@pytest.mark.weight(2)
@pytest.mark.requires("test_play_examples")
def test_computer_punishes_a_slip():
    """The computer wins every game that it can win, for piles up to 15"""
    for pile in range(1, 16):
        for lines in losing_games(pile):
            check_game(play, pile, lines, "computer")


@pytest.mark.requires("test_play_examples")
def test_asks_again_after_a_bad_take():
    """play asks again after anything but 1, 2 or 3"""
    for line in ("4", "0", "-1", "12", "two", "", "1.5"):
        check_game(play, 4, [line, "1"], "computer")
    check_game(play, 8, ["x", "9", "", "1", "0", "x", "2"], "computer")
    check_game(play, 3, ["x", "0", "3"], "human")


@pytest.mark.requires("test_play_examples")
def test_cannot_take_more_than_is_left():
    """play asks again after a take that is larger than the pile"""
    check_game(play, 2, ["3", "1"], "computer")
    check_game(play, 2, ["3", "2"], "human")
    check_game(play, 1, ["3", "2", "1"], "human")


@pytest.mark.requires("test_cannot_take_more_than_is_left")
def test_human_can_win():
    """A human who makes no mistake can win"""
    for pile in (5, 6, 7):
        # The computer faces 4 and leaves 3, 2 or 1. Counting down takes whatever it has left.
        got, typed = play_with(play, [str(pile - 4), "3", "2", "1"], pile)
        assert got == "human", f"The human typed {typed}."


@pytest.mark.requires("test_human_can_win", "test_computer_punishes_a_slip")
def test_starts_from_15():
    """play() starts with 15 markers"""
    for first in "12":
        got, typed = play_with(play, first + "1" * 15)
        assert got == "computer", f"The human typed {typed}."
        if len(typed) != 4:
            pytest.fail(f"With 15 markers, the human gets 4 turns, but play() read {typed}.")
    # Taking 3 wins from 15 if the human also guesses the computer's next two takes. That is one
    # chance in nine, whatever the computer does, so 300 tries cannot all miss by bad luck.
    rng = random.Random(1)
    for _ in range(300):
        got, typed = play_with(play, ["3", *rng.choices("123", k=2), "3", "2", "1"])
        if got == "human":
            return
    pytest.fail("With 15 markers, a human who takes 3 can win. In your game, they never won.")


@pytest.mark.requires("test_large_piles", "test_computer_punishes_a_slip")
def test_long_game():
    """The computer wins a game that starts with 200 markers"""
    check_game(play, 200, ["1", "2", "3", "2", "1"] * 10, "computer")
