import pytest
import ttt_oracle as oracle
from board import full, turn

from grader import map_calls


def check_turn(boards):
    for board, got in zip(boards, map_calls(turn, boards), strict=True):
        assert got == oracle.mover(board)


def check_full(boards):
    for board, got in zip(boards, map_calls(full, boards), strict=True):
        expected = oracle.marks(board) == 9
        assert got == expected


@pytest.mark.weight(3)
@pytest.mark.requires("test_turn_examples")
def test_turn_during_a_game():
    """turn is right on all 4,520 unfinished boards"""
    check_turn(oracle.unfinished())


@pytest.mark.requires("test_turn_examples")
def test_turn_after_a_game():
    """turn follows the same rule on all 958 finished boards"""
    check_turn(oracle.finished())


@pytest.mark.weight(3)
@pytest.mark.requires("test_full_examples")
def test_full_without_a_winner():
    """full is right on all 4,536 boards that nobody has won"""
    check_full([board for board in oracle.reachable() if not oracle.won_by(board)])


@pytest.mark.requires("test_full_examples")
def test_full_with_a_winner():
    """full follows the same rule on all 942 boards that somebody has won"""
    check_full([board for board in oracle.reachable() if oracle.won_by(board)])
