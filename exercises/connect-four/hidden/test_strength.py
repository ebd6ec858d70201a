import textwrap

import pytest
from connect_four import best_move
from four_ladder import BLOCKER, PLANNER, ROOKIE, climb
from four_oracle import puzzles, sample_boards
from four_pictures import board_svg
from grid import legal_moves, show, turn, winner

from grader import attach_picture, held_out_seeds, partial_credit


def checked_move(board, right, why):
    got = best_move(board)
    if got not in right:
        attach_picture(f"The board. It is {turn(board)}'s turn.", show(board), board_svg(board))
    assert got in right, why
    return right[right.index(got)]


def legal_move(board):
    return checked_move(board, legal_moves(board), "Choose a column that is not full.")


def draw_game(game, opponent):
    result = "lost to" if winner(game.board) else "had a draw against"
    moves = " ".join(f"{'XO'[number % 2]}{column}" for number, column in enumerate(game.moves))
    attach_picture(
        f"As {game.side}, you {result} {opponent}",
        show(game.board)
        + "\n"
        + textwrap.fill(f"Columns played after the random start: {moves}", 72),
        board_svg(game.board, game.moves),
    )


def check_rung(rung, record_property):
    games = climb(legal_move, rung, held_out_seeds(f"connect-four {rung.name}", rung.games))
    wins = sum(game.won for game in games)
    record_property(f"win_rate_against_{rung.name.lower()}", round(wins / len(games), 2))
    if wins < rung.wins_needed:
        missed = [game for game in games if not game.won]
        draw_game(min(missed, key=lambda game: len(game.moves)), rung.name)
        partial_credit(
            wins / rung.wins_needed,
            f"You won {wins} of {rung.games} games against {rung.name}, "
            f"and need {rung.wins_needed}.",
        )


@pytest.mark.cpu_seconds(6)
@pytest.mark.requires("test_move_examples")
def test_move_is_legal():
    """best_move chooses a column that is not full, even when the game is lost"""
    crowded = [board for board in sample_boards() if len(legal_moves(board)) < 6]
    lost = [board for board, _ in puzzles(best=-3, count=5)]
    for board in [*crowded[::10], *crowded[-8:], *lost]:
        legal_move(board)


@pytest.mark.weight(2)
@pytest.mark.cpu_seconds(15)
@pytest.mark.requires("test_move_is_legal")
def test_wins_and_blocks():
    """best_move wins immediately if it can, and otherwise stops the opponent from winning"""
    for board, right in puzzles(best=4, count=12):
        checked_move(board, right, "You can make four in a line with this move.")
    for board, right in puzzles(best=0, others=-3, count=12):
        checked_move(board, right, "After any other move the opponent makes four in a line.")


@pytest.mark.weight(2)
@pytest.mark.cpu_seconds(15)
@pytest.mark.requires("test_wins_and_blocks")
def test_traps():
    """best_move makes a trap if it can, and avoids the opponent's traps"""
    for board, right in puzzles(best=2, count=10):
        checked_move(board, right, "You can make a trap, and then win with your next move.")
    for board, right in puzzles(best=0, others=-1, count=10):
        checked_move(board, right, "After any other move the opponent wins within two moves.")


@pytest.mark.cpu_seconds(20)
@pytest.mark.requires("test_traps", "test_evaluate_for_both_players", "test_search_orders_moves")
def test_beats_rookie(record_property):
    """Your player wins 6 of 8 games against Rookie, who plays at random"""
    check_rung(ROOKIE, record_property)


@pytest.mark.weight(2)
@pytest.mark.cpu_seconds(30)
@pytest.mark.requires("test_beats_rookie")
def test_beats_blocker(record_property):
    """Your player wins 6 of 12 games against Blocker, who looks two moves ahead"""
    check_rung(BLOCKER, record_property)


@pytest.mark.weight(4)
@pytest.mark.cpu_seconds(90)
@pytest.mark.requires("test_beats_blocker")
def test_beats_planner(record_property):
    """Your player wins 14 of 40 games against Planner, who looks four moves ahead"""
    check_rung(PLANNER, record_property)
