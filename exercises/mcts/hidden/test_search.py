import random

import pytest
from games import marker_children, marker_result, ttt_children, ttt_result
from mcts import mcts
from mcts_pictures import game_picture, tree_picture
from mcts_referee import Referee

from grader import attach_picture, held_out_seeds, partial_credit

PLAYOUTS = 500
OUTCOMES = {"you win": 1, "a draw": 0, "you lose": -1}


def long_game():
    """Twelve moves of four choices each: far too many ends to try them all."""
    return Referee(
        lambda state: [state + move for move in "abcd"] if len(state) < 12 else [],
        lambda state: state.count("a") % 3 - 1,
    )


def check_tree(moves, why):
    """Check the first move of a game in which each name leads to more moves, or to an outcome."""
    below, results, rows = {}, {}, []

    def add(name, rest, depth):
        if isinstance(rest, str):
            below[name], results[name] = [], OUTCOMES[rest] * (-1) ** depth
            rows.append((depth, f"{name}: {rest}"))
        else:
            below[name] = list(rest)
            rows.append((depth, f"{name}: {'their' if depth % 2 else 'your'} move"))
            for child in rest:
                add(child, rest[child], depth + 1)

    add("start", moves, 0)
    referee = Referee(lambda state: below[state], lambda state: results[state])
    (expected,) = referee.best("start")
    for seed in range(3):
        got = referee.ask(mcts, "start", PLAYOUTS, seed)
        if got != expected:
            attach_picture("The whole game", *tree_picture(rows))
        assert got == expected, why


@pytest.mark.requires("test_takes_a_win")
def test_counts_playouts():
    """mcts does exactly the given number of playouts, even if that number is 1"""
    referee = long_game()
    for playouts in (50, 3, 1):
        referee.move(mcts, "", playouts, seed=1)
        if len(referee.ends) < playouts:
            pytest.fail(
                f"mcts was given {playouts} playouts, but called result {len(referee.ends)} times."
            )


@pytest.mark.requires("test_counts_playouts")
def test_uses_only_rng():
    """mcts uses rng for every random choice, and remembers nothing between calls"""
    referee = long_game()

    def search(seed, global_seed):
        random.seed(global_seed)
        return referee.move(mcts, "", 30, seed), referee.ends

    first = search(1, global_seed=1)
    if first != search(1, global_seed=2):
        pytest.fail("Two searches with the same arguments and seed did different playouts.")
    if first == search(2, global_seed=1):
        pytest.fail("Two searches with different seeds did exactly the same playouts.")


@pytest.mark.requires("test_counts_playouts")
def test_expects_good_replies():
    """mcts does not expect the opponent to help"""
    gamble = {"a": "you lose", "b": "you lose", "c": "you win", "d": "you lose"}
    check_tree({"risky": gamble, "safe": "a draw"}, "The opponent will not choose to lose.")


@pytest.mark.weight(2)
@pytest.mark.requires("test_expects_good_replies")
def test_finds_the_refutation():
    """mcts avoids a move that looks good but loses to one reply"""
    tempting = {"a": "you win", "b": "you win", "c": "you lose", "d": "you win", "e": "you win"}
    check_tree({"safe": "a draw", "risky": tempting}, "The opponent needs only one winning reply.")


@pytest.mark.weight(2)
@pytest.mark.requires("test_finds_the_refutation")
def test_explores():
    """mcts tries a move again after its first playouts were bad"""
    forced = {"a": "you lose", "b": "you lose", "c": "you win", "d": "you lose"}
    check_tree(
        {"risky": {"only reply": forced}, "safe": "a draw"}, "One of the moves is a sure win."
    )


@pytest.mark.weight(3)
@pytest.mark.cpu_seconds(10)
@pytest.mark.requires("test_explores", "test_uses_only_rng")
def test_trail_markers(record_property):
    """mcts wins 6 of 8 games of trail markers against a perfect opponent"""
    referee = Referee(marker_children, marker_result)
    piles, needed, lost = (5, 6, 7, 7, 9, 9, 9, 10), 6, []
    for pile, seed in zip(piles, held_out_seeds("mcts markers", len(piles)), strict=True):
        states, outcome = referee.play(mcts, pile, PLAYOUTS, random.Random(seed))
        if outcome < 1:
            lost.append(states)
    wins = len(piles) - len(lost)
    record_property("trail_markers_win_rate", round(wins / len(piles), 2))
    if wins < needed:
        rows = [(0, f"{lost[0][0]} markers")] + [
            (0, f"{'you' if number % 2 else 'they'} leave {left}")
            for number, left in enumerate(lost[0][1:], 1)
        ]
        attach_picture("A game that you could have won", *tree_picture(rows))
        partial_credit(wins / needed, f"You won {wins} of {len(piles)} games, and need {needed}.")


@pytest.mark.weight(4)
@pytest.mark.cpu_seconds(30)
@pytest.mark.requires("test_explores", "test_uses_only_rng")
def test_tic_tac_toe(record_property):
    """mcts does as well as a perfect player in 10 of 14 games of tic-tac-toe"""
    referee = Referee(ttt_children, ttt_result)
    games, needed, perfect, spoilt = 14, 10, 0, []
    for number, seed in enumerate(held_out_seeds("mcts tic-tac-toe", games)):
        rng = random.Random(seed)
        # From a lost opening any play at all would be as good as perfect.
        while referee.value(opening := "".join(rng.sample("012345678", 2 + number % 2))) < 0:
            pass
        states, outcome = referee.play(mcts, opening, PLAYOUTS, rng)
        if outcome < referee.value(opening):
            spoilt.append(states)
        else:
            perfect += 1
        if perfect == needed:
            break
    record_property("tic_tac_toe_perfect_rate", round(perfect / (perfect + len(spoilt)), 2))
    if perfect == needed:
        return
    states = min(spoilt, key=len)
    slip = next(n for n in range(1, len(states)) if states[n] not in referee.best(states[n - 1]))
    could = "won" if referee.value(states[0]) else "drawn"
    attach_picture(f"A game that you could have {could}", *game_picture(states, slip))
    partial_credit(
        perfect / needed,
        f"You did as well as a perfect player in {perfect} of {games} games, and need {needed}.",
    )
