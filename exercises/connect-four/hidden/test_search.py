import zlib
from numbers import Real

import pytest
from connect_four import evaluate, search
from four_oracle import minimax, sample_boards
from four_pictures import board_svg
from grid import EMPTY, WIN, board_after, drop, show, turn

from grader import attach_picture, map_calls

# On each, X has more discs in the middle, and more open lines with one, two and three discs.
GOOD_FOR_X = [
    ("O", "", "OX", "XX", "", "OX", "O"),
    ("OO", "", "X", "XX", "OXX", "", "OO"),
    ("OO", "", "XX", "XX", "OXX", "OO", "O"),
]
DRAWN = ("OXOXXO", "OXOXOX", "XOXXOO", "XOOOXO", "OXXXOX", "XOOOXX", "XOXOOX")
WON_ON_LAST_CELL = ("XXXOOX", "XOXOXX", "XXOXOX", "OXOXOO", "OOOXXO", "XOXOXO", "OOXOXO")
# How many lines of four pass through each cell, by column and row.
EDGE = [(3, 4, 5, 5, 4, 3), (4, 6, 8, 8, 6, 4), (5, 8, 11, 11, 8, 5)]
CROSSINGS = [*EDGE, (7, 10, 13, 13, 10, 7), *reversed(EDGE)]


def draw(caption, board):
    attach_picture(f"{caption}. It is {turn(board)}'s turn.", show(board), board_svg(board))


def swap_sides(board):
    return tuple(discs.translate(str.maketrans("XO", "OX")) for discs in board)


def arbitrary_estimate(board):
    """An estimate with no pattern, so that a wrongly pruned move shows in the result."""
    return zlib.crc32(repr(tuple(board)).encode()) % 199 - 99


def middle_estimate(board):
    player = turn(board)
    return sum(
        count if disc == player else -count
        for discs, counts in zip(board, CROSSINGS, strict=True)
        for disc, count in zip(discs, counts, strict=False)
    )


def check_value(board, depth, estimate):
    expected = minimax(board, depth, estimate)
    got = search(board, depth, estimate)
    if got != expected:
        draw("The board", board)
    assert got == expected


def check_work(allowed):
    calls = 0

    def counted_estimate(board):
        nonlocal calls
        calls += 1
        if calls > allowed:
            pytest.fail(
                f"To look 4 moves ahead from the empty board, search called evaluate more than "
                f"{allowed:,} times. A search with no pruning needs 2,401 calls."
            )
        return middle_estimate(board)

    assert search(EMPTY, 4, counted_estimate) == minimax(EMPTY, 4, middle_estimate)


@pytest.mark.weight(2)
@pytest.mark.requires("test_evaluate_example")
def test_evaluate_for_both_players():
    """evaluate is for the player whose turn it is, and stays between -WIN and WIN"""
    boards = sample_boards()[::5]
    for _, got in zip(boards, map_calls(evaluate, boards), strict=True):
        assert isinstance(got, Real), "evaluate should return a number."
        assert -WIN < got < WIN, "An estimate must count for less than a real win or loss."
    for board in GOOD_FOR_X:
        # One more disc in a corner makes it O's turn and changes little else.
        for strong, weak in [
            (board, swap_sides(board)),
            (drop(swap_sides(board), 0), drop(board, 0)),
        ]:
            if not evaluate(strong) > evaluate(weak):
                draw("The strong board", strong)
                draw("The weak board", weak)
                pytest.fail(
                    f"It is {turn(strong)}'s turn. The strong board should get a higher number "
                    "than the weak one."
                )


@pytest.mark.requires("test_search_example")
def test_search_finished_games():
    """search returns -(WIN + depth) for a lost game, and 0 for a draw"""
    for board in [board_after("0101010"), board_after("01010121"), DRAWN, WON_ON_LAST_CELL]:
        for depth in (2, 0):
            check_value(board, depth, arbitrary_estimate)


@pytest.mark.weight(2)
@pytest.mark.cpu_seconds(6)
@pytest.mark.requires("test_search_finished_games")
def test_search_values():
    """search gives the same value as a search with no pruning"""
    boards = sample_boards()
    for depth, chosen in [(1, boards[::40]), (2, boards[::60]), (3, boards[::150])]:
        for board in chosen:
            check_value(board, depth, arbitrary_estimate)
    for board in [boards[300], *boards[-100::10]]:
        check_value(board, 4, arbitrary_estimate)


@pytest.mark.weight(2)
@pytest.mark.requires("test_search_values")
def test_search_prunes():
    """search prunes, and calls evaluate at most 1,100 times to look 4 moves ahead"""
    check_work(1100)


@pytest.mark.requires("test_search_prunes")
def test_search_orders_moves():
    """search tries the middle first, and calls evaluate at most 450 times"""
    check_work(450)
