import pytest
import ttt_oracle as oracle
from minimax import minimax, score

from grader import map_calls


def check_minimax(boards):
    # Late boards first: their search is the smallest.
    boards = sorted(boards, key=oracle.marks, reverse=True)
    results = map_calls(minimax, boards, map(oracle.mover, boards))
    for board, got in zip(boards, results, strict=True):
        assert got == oracle.outcome(board)


@pytest.mark.weight(2)
@pytest.mark.requires("test_score_examples")
def test_score_of_finished_boards():
    """score is right on all 958 finished boards"""
    boards = oracle.finished()
    for board, got in zip(boards, map_calls(score, boards), strict=True):
        assert got == oracle.outcome(board)


@pytest.mark.requires("test_score_examples")
def test_score_of_unfinished_boards():
    """score is None on all 4,520 unfinished boards"""
    for got in map_calls(score, oracle.unfinished()):
        assert got is None


@pytest.mark.requires("test_minimax_when_the_game_is_over")
def test_minimax_of_finished_boards():
    """minimax is right on all 958 finished boards"""
    check_minimax(oracle.finished())


@pytest.mark.weight(3)
@pytest.mark.cpu_seconds(5)
@pytest.mark.requires("test_minimax_looks_ahead")
def test_minimax_late_in_the_game():
    """minimax is right on every unfinished board with five or more filled cells"""
    check_minimax(board for board in oracle.unfinished() if oracle.marks(board) >= 5)


# A beginner's search without a cache needs about 15 seconds.
@pytest.mark.weight(3)
@pytest.mark.cpu_seconds(60)
@pytest.mark.requires("test_minimax_late_in_the_game")
def test_minimax_early_in_the_game():
    """minimax is right on every board with fewer than five filled cells"""
    check_minimax(board for board in oracle.unfinished() if oracle.marks(board) < 5)
