from numbers import Real

import pytest
from connect_four import best_move, evaluate, search
from four_pictures import board_svg
from grid import EMPTY, WIN, board_after, show, turn

from grader import attach_picture


def draw(caption, board):
    attach_picture(f"{caption}. It is {turn(board)}'s turn.", show(board), board_svg(board))


def middle_discs(board):
    """A crude estimate: the mover's discs in the middle column, less the opponent's."""
    return 2 * board[3].count(turn(board)) - len(board[3])


def test_evaluate_example():
    """evaluate gives a strong board a higher number than a weak board"""
    strong = ("OO", "", "OX", "XX", "", "OX", "")
    weak = ("XX", "", "XO", "OO", "", "XO", "")
    high = evaluate(strong)
    assert isinstance(high, Real), "evaluate should return a number."
    low = evaluate(weak)
    assert isinstance(low, Real), "evaluate should return a number."
    if not high > low:
        draw("The strong board", strong)
        draw("The weak board", weak)
        pytest.fail("The strong board should get a higher number than the weak one.")


def test_search_example():
    """search gives the value for the player whose turn it is"""
    assert search(board_after("3"), 0, middle_discs) == -1
    assert search(EMPTY, 1, middle_discs) == 1
    assert search(EMPTY, 2, middle_discs) == 0
    assert search(board_after("061626"), 1, middle_discs) == WIN


def test_move_examples():
    """best_move wins if it can, and otherwise stops the opponent from winning"""
    for moves, column in [("101010", 1), ("06162", 3), ("050515", 5)]:
        board = board_after(moves)
        got = best_move(board)
        if got != column:
            draw("The board", board)
        assert got == column
