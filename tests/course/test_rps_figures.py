"""The figures and the ready-made rules behind the rock, paper, scissors exercises."""

from fractions import Fraction
from itertools import combinations, product
from math import comb

import pytest
from support.course_modules import ROOT, load_module

ONE_IN_A_MILLION = Fraction(1, 10**6)


@pytest.fixture(scope="module")
def choices():
    return load_module("exercises/rps-strategies/hidden/test_choices.py", "rps-strategies")


@pytest.fixture(scope="module")
def oracle():
    return load_module("exercises/_shared/hidden/rps_oracle.py", "rps-play")


def chance_of_straying(throws, moves, leeway, chance):
    """The exact chance that a move's binomial count is more than `leeway` from its fair share."""
    hit, miss = chance.numerator, chance.denominator - chance.numerator
    counts = (n for n in range(throws + 1) if abs(n - throws // moves) > leeway)
    ways = sum(comb(throws, n) * hit**n * miss ** (throws - n) for n in counts)
    return Fraction(ways, chance.denominator**throws)


def test_the_binomial_sum_on_a_case_small_enough_to_count():
    strays = sum(abs(throws.count(0) - 2) > 1 for throws in product(range(3), repeat=6))
    assert chance_of_straying(6, 3, 1, Fraction(1, 3)) == Fraction(strays, 3**6)


def test_a_fair_answer_fails_by_luck_less_than_once_in_a_million(choices):
    """Adding up the chances of all the ways to fail can only overstate the chance of any."""
    risk = Fraction(0)
    for rules, _, leeway in choices.SAMPLES:
        moves = len(rules.moves)
        risk += moves * chance_of_straying(choices.THROWS, moves, leeway, Fraction(1, moves))
        # Some move never follows another. Pairs that do not overlap are independent.
        risk += moves**2 * (1 - Fraction(1, moves**2)) ** (choices.THROWS // 2)
    # Some move is absent from the visible check's 100 throws, or from either counter's openings.
    risk += 3 * Fraction(2, 3) ** 100 + 2 * 5 * Fraction(4, 5) ** choices.OPENINGS
    # Two seeds give the same throws.
    risk += Fraction(1, 5) ** len(choices.REPLAYED)
    assert risk < ONE_IN_A_MILLION


def test_a_move_played_45_times_in_100_is_caught(choices):
    rules, _, leeway = choices.SAMPLES[0]
    caught = chance_of_straying(choices.THROWS, len(rules.moves), leeway, Fraction(45, 100))
    assert caught > Fraction(999, 1000)


@pytest.mark.parametrize("exercise", ["rps-strategies", "rps-match"])
def test_the_given_rules_are_the_real_games(oracle, exercise):
    given = load_module(f"exercises/{exercise}/game_rules.py", exercise)
    for rules, game in (given.CLASSIC, oracle.THREE), (given.LIZARD_SPOCK, oracle.FIVE):
        assert sorted(rules.moves) == sorted(game)
        for a, b in product(game, repeat=2):
            assert rules.outcome(a, b) == oracle.outcome(game, a, b)
            assert (a in rules.counters(b)) == (b in game[a])


def test_both_exercises_are_given_the_same_rules():
    strategies, match = (
        (ROOT / "exercises" / name / "game_rules.py").read_bytes()
        for name in ("rps-strategies", "rps-match")
    )
    assert strategies == match


@pytest.mark.parametrize("size", range(3, 10))
def test_made_up_games_have_one_winner_a_pair_and_are_fair_when_odd(oracle, size):
    for seed in range(5):
        game = oracle.animal_game(size, seed)
        assert len(game) == size
        assert all((b in game[a]) != (a in game[b]) for a, b in combinations(game, 2))
        assert (len({len(beaten) for beaten in game.values()}) == 1) == (size % 2 == 1)
