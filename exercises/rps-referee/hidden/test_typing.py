from itertools import product

import pytest
from rps_oracle import THREE, result
from rps_typing import check_referee

pytestmark = pytest.mark.requires("test_announces_the_winner")


@pytest.mark.weight(4)
def test_every_round():
    """All nine pairs of moves get the right result, and the program stops after one round"""
    for a, b in product(THREE, repeat=2):
        check_referee([a, b], result(THREE, a, b))
    check_referee(["paper", "scissors", "rock", "rock"], "scissors wins")


def test_letter_case():
    """Capital letters are accepted in both moves"""
    check_referee(["Scissors", "pApEr"], "scissors wins")
    check_referee(["rock", "ROCK"], "tie")


def test_spaces():
    """Spaces before and after each move are accepted"""
    check_referee(["  scissors ", " rock   "], "rock wins")
    check_referee(["paper ", " paper"], "tie")


@pytest.mark.weight(2)
def test_keeps_asking():
    """Each player is asked again until they type a move"""
    check_referee(["banana", "scissors", "paper"], "scissors wins")
    check_referee(["banana", "banana", "scissors", "paper"], "scissors wins")
    check_referee(["scissors", "banana", "apple", "rock"], "rock wins")
    check_referee([*["x"] * 12, "paper", *["x"] * 12, "paper"], "tie")


@pytest.mark.requires("test_keeps_asking")
def test_near_misses():
    """An empty line, a part of a move and a move with extra text are not accepted"""
    for near in (["", "   "], ["r", "roc", "ro ck"], ["rocks", "rock paper", "lizard", "1"]):
        check_referee([*near, "scissors", *near, "paper"], "scissors wins")


@pytest.mark.requires("test_keeps_asking", "test_letter_case", "test_spaces")
def test_second_tries_are_tidied():
    """Capital letters and spaces are also accepted in a second try"""
    check_referee(["banana", " Paper ", "banana", " SCISSORS "], "scissors wins")
