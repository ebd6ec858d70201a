"""Random throws are gathered in fixtures and judged in fixed words, so that the same mistake
gets the same message whichever throws it happened to make."""

from itertools import pairwise, product
from random import Random

import pytest
import strategies
from game_rules import CLASSIC, LIZARD_SPOCK, GameRules
from rps_oracle import ANIMALS
from strategies import CounterFavorite, CounterLast, UniformRandom

from grader import attach_picture, map_calls

SEVEN = GameRules(ANIMALS[:7])
THROWS = 1500
# The rules, the history, and how far a move's count may stray from its fair share.
SAMPLES = [(CLASSIC, ["rock"], 100), (LIZARD_SPOCK, [], 85)]
OPENINGS = 100
REPLAYED = [[], ["rock"], ["paper", "spock"]] * 25


def assert_all_are_moves(throws, rules, call):
    for throw in throws:
        if throw not in rules.moves:
            pytest.fail(f"{call} returned {throw!r}, which is not one of {rules.moves}.")


def assert_plays_every_move(throws, rules, call):
    assert_all_are_moves(throws, rules, call)
    for move in rules.moves:
        if move not in throws:
            pytest.fail(f"In {len(throws):,} calls, {call} never returned {move!r}.")


@pytest.fixture(scope="module")
def samples():
    return [
        list(
            map_calls(
                UniformRandom(rules, Random(2)).choose, [list(history) for _ in range(THROWS)]
            )
        )
        for rules, history, _ in SAMPLES
    ]


@pytest.mark.weight(2)
@pytest.mark.requires("test_uniform_plays_every_move")
def test_uniform_is_fair(samples):
    """UniformRandom plays each move about equally often, with three moves or five"""
    for (rules, history, leeway), throws in zip(SAMPLES, samples, strict=True):
        call = f"choose({history})"
        assert_plays_every_move(throws, rules, f"{call} in a game of {len(rules.moves)} moves")
        share = THROWS // len(rules.moves)
        counts = {move: throws.count(move) for move in rules.moves}
        if any(abs(count - share) > leeway for count in counts.values()):
            bars = (f"{move:8} {n:4} {'#' * (n // 30)}" for move, n in counts.items())
            attach_picture("How often each move was chosen", "\n".join(bars))
            pytest.fail(
                f"In {THROWS:,} calls of {call}, each move should appear "
                f"{share - leeway} to {share + leeway} times."
            )


@pytest.mark.requires("test_uniform_is_fair")
def test_uniform_has_no_pattern(samples):
    """UniformRandom can play any move after any other move"""
    for (rules, _, _), throws in zip(SAMPLES, samples, strict=True):
        seen = list(pairwise(throws))
        for a, b in product(rules.moves, repeat=2):
            if (a, b) not in seen:
                pytest.fail(f"In {THROWS:,} calls, {a!r} was never followed by {b!r}.")


def side_by_side(strategy, seeds):
    """The throws of one player for each seed. Taking turns exposes a source that they share."""
    players = [strategy(LIZARD_SPOCK, Random(seed)) for seed in seeds]
    turns = [[player.choose(list(history)) for player in players] for history in REPLAYED]
    return list(zip(*turns, strict=True))


def assert_repeatable(name, first, second):
    if first != second:
        pytest.fail(f"Two {name} players, each with its own Random(3), played different moves.")


@pytest.fixture(scope="module")
def uniform_replays():
    return side_by_side(UniformRandom, [3, 3, 4])


@pytest.mark.requires("test_uniform_plays_every_move")
def test_uniform_uses_rng(uniform_replays):
    """UniformRandom uses rng for every random choice"""
    first, second, other = uniform_replays
    assert_repeatable("UniformRandom", first, second)
    if first == other:
        pytest.fail("Players made with Random(3) and Random(4) played exactly the same moves.")


def histories(rules, longest):
    """Every history up to a length, shortest first, then some long ones that change habit."""
    for length in range(1, longest + 1):
        yield from map(list, product(rules.moves, repeat=length))
    for a, b in pairwise(rules.moves):
        yield [a] * 13 + [b] * 12
        yield [a] * 12 + [b] * 13


def assert_counters(strategy, predictions):
    for rules, longest in (CLASSIC, 4), (LIZARD_SPOCK, 3), (SEVEN, 1):
        player = strategy(rules, Random(5))
        for history in histories(rules, longest):
            good = sorted(
                {move for guess in predictions(history) for move in rules.counters(guess)}
            )
            assert player.choose(history) in good, "This check calls one player with many lists."


@pytest.mark.weight(3)
@pytest.mark.requires("test_favorite_example")
def test_favorite_every_history():
    """CounterFavorite beats a most frequent move, in games of three, five and seven moves"""

    def favorites(history):
        most = max(map(history.count, history))
        return [move for move in history if history.count(move) == most]

    assert_counters(CounterFavorite, favorites)


@pytest.mark.weight(3)
@pytest.mark.requires("test_last_example")
def test_last_every_history():
    """CounterLast beats the last move, in games of three, five and seven moves"""
    assert_counters(CounterLast, lambda history: history[-1:])


def openings(strategy):
    return [strategy(LIZARD_SPOCK, Random(seed)).choose([]) for seed in range(OPENINGS)]


@pytest.fixture(scope="module")
def favorite_openings():
    return openings(CounterFavorite)


@pytest.fixture(scope="module")
def last_openings():
    return openings(CounterLast)


@pytest.mark.requires("test_favorite_example")
def test_favorite_opens_at_random(favorite_openings):
    """With no history, CounterFavorite plays a random move"""
    call = "CounterFavorite(LIZARD_SPOCK, rng).choose([])"
    assert_plays_every_move(favorite_openings, LIZARD_SPOCK, call)


@pytest.mark.requires("test_last_example")
def test_last_opens_at_random(last_openings):
    """With no history, CounterLast plays a random move"""
    call = "CounterLast(LIZARD_SPOCK, rng).choose([])"
    assert_plays_every_move(last_openings, LIZARD_SPOCK, call)


@pytest.fixture(scope="module")
def counter_replays():
    return side_by_side(CounterFavorite, [3, 3]), side_by_side(CounterLast, [3, 3])


@pytest.mark.requires("test_favorite_opens_at_random", "test_last_opens_at_random")
def test_counters_use_rng(counter_replays):
    """CounterFavorite and CounterLast use rng for every random choice"""
    for name, (first, second) in zip(
        ["CounterFavorite", "CounterLast"], counter_replays, strict=True
    ):
        assert_all_are_moves(first + second, LIZARD_SPOCK, f"{name}.choose")
        assert_repeatable(name, first, second)


@pytest.mark.requires("test_uniform_plays_every_move", "test_favorite_example", "test_last_example")
def test_history_is_unchanged():
    """No strategy changes the history that it is given"""
    before = ["scissors", "rock", "rock", "paper"]
    for name in "UniformRandom", "CounterFavorite", "CounterLast":
        history = list(before)
        getattr(strategies, name)(CLASSIC, Random(6)).choose(history)
        if history != before:
            pytest.fail(f"{name}.choose changed the list {before} to {history}.")
