"""Ask about every board once; the proofs then need only that table of answers."""

import random
import reprlib

import lost_game
import pytest
import ttt_oracle as oracle
from unbeatable import best_move

from grader import attach_picture, map_calls

# A beginner's search without a cache needs about 15 seconds for all the boards.
SLOW_SEARCH = 60


def ask(boards, seed):
    # Seeded, so that a player that picks at random gets the same score on every run.
    random.seed(seed)
    return dict(zip(boards, map_calls(best_move, boards), strict=True))


@pytest.fixture(scope="module")
def answers():
    return ask(oracle.unfinished(), seed=0)


def worth(board, cell):
    """The value of a move to the player who makes it."""
    value = oracle.value(oracle.moves(board)[cell])
    return value if oracle.mover(board) == "X" else -value


def best_cell(board):
    return max(oracle.moves(board), key=lambda cell: worth(board, cell))


def fate(board, cell):
    value = worth(board, cell)
    if value == 0:
        return "gets a draw"
    return f"{'wins' if value > 0 else 'loses'} at depth {10 - abs(value)}"


def call(board):
    return f"best_move(tuple({''.join(board)!r}))"


def show(board):
    cells = [mark.replace(" ", ".") for mark in board]
    rows = [f"{' '.join(cells[n : n + 3])}     {n} {n + 1} {n + 2}" for n in (0, 3, 6)]
    attach_picture(f"The board. It is {oracle.mover(board)}'s turn.", "\n".join(rows))


def comparison(board, cell):
    better = best_cell(board)
    return (
        f"{call(board)} returned {cell}. If nobody makes a mistake after that, "
        f"{oracle.mover(board)} {fate(board, cell)}, but cell {better} {fate(board, better)}."
    )


def easiest_first(answers):
    """Late boards first: a student can work those out on paper."""
    return sorted(answers.items(), key=lambda answer: -oracle.marks(answer[0]))


@pytest.mark.cpu_seconds(SLOW_SEARCH)
@pytest.mark.requires("test_picks_an_empty_cell")
def test_every_move_is_legal(answers):
    """The move is an empty cell on all 4,520 unfinished boards"""
    for board, cell in easiest_first(answers):
        empty = list(oracle.moves(board))
        if cell not in empty:
            show(board)
            pytest.fail(
                f"{call(board)} returned {reprlib.repr(cell)}, "
                f"which is not one of the empty cells, {empty}."
            )


@pytest.mark.cpu_seconds(SLOW_SEARCH)
@pytest.mark.requires("test_every_move_is_legal")
def test_same_board_same_move(answers):
    """The same board always gets the same move"""
    # Boards with one or two marks are half of a slow search's time. The empty board stays in,
    # because a random opening is a favourite; seeds 0 and 1 make different first choices.
    boards = [board for board in answers if oracle.marks(board) not in (1, 2)]
    for board, again in ask(boards, seed=1).items():
        if again != answers[board]:
            attach_picture(
                "Two answers to one question",
                f"{call(board)} returned {answers[board]}\n"
                f"{call(board)} returned {reprlib.repr(again)}",
            )
            pytest.fail("best_move was called twice with one board, and gave two different moves.")


def check_never_loses(answers, side):
    games = lost_game.all_games(answers, side)
    lost = [game for game in games if oracle.won_by(game[-1]) not in (side, None)]
    if not lost:
        return
    game = lost[0]
    slip, board = next(
        (index, board)
        for index, board in enumerate(game)
        if oracle.mover(board) == side and worth(board, answers[board]) < 0
    )
    attach_picture(
        f"A short game that you lose as {side}, and your mistake in it",
        lost_game.as_text(game, side, slip),
        lost_game.as_svg(game, side, slip),
    )
    pytest.fail(
        f"As {side}, your player loses {len(lost):,} of its {len(games):,} possible games.\n"
        + comparison(board, answers[board])
    )


@pytest.mark.weight(4)
@pytest.mark.requires("test_same_board_same_move")
def test_never_loses_as_x(answers):
    """Your player never loses as X, whatever the opponent does"""
    check_never_loses(answers, "X")


@pytest.mark.weight(4)
@pytest.mark.requires("test_same_board_same_move")
def test_never_loses_as_o(answers):
    """Your player never loses as O, whatever the opponent does"""
    check_never_loses(answers, "O")


@pytest.mark.weight(3)
@pytest.mark.requires("test_same_board_same_move")
def test_wins_every_won_position(answers):
    """Your player wins from every board that has a sure way to win"""
    for board, cell in easiest_first(answers):
        if worth(board, cell) <= 0 < worth(board, best_cell(board)):
            show(board)
            pytest.fail(comparison(board, cell))


@pytest.mark.weight(2)
@pytest.mark.requires("test_same_board_same_move")
def test_wins_fastest_and_loses_slowest(answers):
    """Your player wins as early as possible, and loses as late as possible"""
    for board, cell in easiest_first(answers):
        if worth(board, cell) < worth(board, best_cell(board)):
            show(board)
            pytest.fail(comparison(board, cell))


# Without the prerequisites, always taking the first empty cell would pass.
@pytest.mark.weight(2)
@pytest.mark.requires("test_never_loses_as_x", "test_never_loses_as_o")
def test_lowest_cell_among_equals(answers):
    """If several moves have the same value, your player chooses the lowest cell"""
    for board, cell in easiest_first(answers):
        equals = [
            other for other in oracle.moves(board) if worth(board, other) == worth(board, cell)
        ]
        if cell != equals[0]:
            show(board)
            pytest.fail(
                f"{call(board)} returned {cell}, but cell {equals[0]} is lower and equally good. "
                f"After both moves, {oracle.mover(board)} {fate(board, cell)}."
            )
