import random

import pytest
from bot import Bot
from rps_charts import match_chart
from sparring import MOVES, Cycle, Dodger, IllegalMove, match_return, payoff, play_match

from grader import attach_picture


def spar(opponent, throws):
    try:
        return play_match(Bot(random.Random(1)), opponent, throws)
    except IllegalMove as error:
        pytest.fail(str(error))


def payoffs(match):
    return [payoff(mine, theirs) for mine, theirs in match]


def require_half(match, opponent, message):
    """Fail, with a picture, unless the return is at least half the number of throws."""
    result, needed = match_return(match), len(match) // 2
    if result < needed:
        caption = f"Against {opponent}: your return is {result}, and you need {needed}"
        attach_picture(caption, *match_chart(match, payoffs(match)))
        pytest.fail(message)


def rehearse(global_seed):
    """Play a match in which nothing varies but the seed of the `random` module."""
    random.seed(global_seed)
    return spar(Dodger(random.Random(2)), 60)


@pytest.mark.weight(0)
def test_moves_are_legal():
    """choose returns "rock", "paper" or "scissors", also in the first throw"""
    bot = Bot(random.Random(1))
    for opponent_last in [None, *MOVES * 5]:
        move = bot.choose(opponent_last)
        assert move in MOVES


@pytest.mark.weight(0)
@pytest.mark.requires("test_moves_are_legal")
def test_new_bot_starts_afresh():
    """A new Bot remembers nothing of earlier matches"""
    before = rehearse(global_seed=1)
    for move in MOVES:
        spar(Cycle(move), 100)
        if rehearse(global_seed=1) != before:
            pytest.fail(
                "Two new Bots had the same seed and the same opponent, but they played "
                "differently. Other Bots played some matches between these two."
            )


@pytest.mark.weight(0)
@pytest.mark.requires("test_new_bot_starts_afresh")
def test_randomness_comes_from_rng():
    """Your bot uses rng for every random choice"""
    first = rehearse(global_seed=1)
    if any(rehearse(global_seed) != first for global_seed in range(2, 7)):
        pytest.fail("Your moves depend on the module random, and not only on rng.")


@pytest.mark.requires("test_moves_are_legal")
def test_beats_one_move():
    """Your bot beats an opponent that always plays the same move"""
    matches = {move: spar(Cycle(move), 200) for move in MOVES}
    results = [result for match in matches.values() for result in payoffs(match)]
    if results.count(0) > 0.7 * len(results):
        message = "Most throws are ties against an opponent that never changes its move."
    elif results.count(-1) > 0.7 * len(results):
        message = "Your bot loses most throws against an opponent that never changes its move."
    else:
        message = "Your bot does not win often enough against an opponent that never changes."
    for move, match in matches.items():
        require_half(match, f"Cycle({move!r})", message)


@pytest.mark.requires("test_beats_one_move")
def test_beats_a_cycle():
    """Your bot beats an opponent that plays the three moves in a cycle"""
    for moves in [("rock", "paper", "scissors"), ("rock", "scissors", "paper")]:
        require_half(
            spar(Cycle(*moves), 200),
            f"Cycle{moves}",
            "Your bot does not win often enough against moves that come in a fixed order.",
        )


@pytest.mark.cpu_seconds(3)
@pytest.mark.requires("test_beats_a_cycle")
def test_beats_the_dodger():
    """Your bot beats an opponent that reacts to the last throw"""
    require_half(
        spar(Dodger(random.Random(3)), 1000),
        "Dodger",
        "Your bot does not win often enough against Dodger, which you can read in sparring.py.",
    )
