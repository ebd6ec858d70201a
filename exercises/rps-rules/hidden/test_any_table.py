from copy import deepcopy
from itertools import combinations, product

import pytest
import rules as module
from rps_oracle import ANIMALS, FIVE, NOT_MOVES, THREE, animal_game, outcome
from rules import Rules

from grader import place

FAIR_GAMES = [THREE, FIVE, *(animal_game(size, seed) for size in (3, 5, 7, 9) for seed in (1, 2))]


def assert_plays_like(rules, game, note):
    assert rules.moves == tuple(game), note
    for a, b in product(game, repeat=2):
        assert rules.outcome(a, b) == outcome(game, a, b), note
    for move in game:
        assert rules.counters(move) == {other for other in game if move in game[other]}, note


def assert_refused(table):
    with pytest.raises(ValueError):
        Rules(table)


def circle(size, steps):
    """A table in which each move beats those that are `steps` further round a circle."""
    moves = ANIMALS[:size]
    return {move: {moves[(i + step) % size] for step in steps} for i, move in enumerate(moves)}


@pytest.mark.weight(4)
@pytest.mark.requires("test_outcome", "test_counters")
def test_any_fair_game():
    """moves, outcome and counters are right for fair games of 3 to 9 moves"""
    for game in FAIR_GAMES:
        table = {move: sorted(beaten) for move, beaten in game.items()}
        shown = str(table).replace("[", "{").replace("]", "}")
        assert_plays_like(Rules(deepcopy(game)), game, f"The table is {shown}.")


@pytest.mark.weight(2)
@pytest.mark.requires("test_outcome", "test_counters")
def test_constants():
    """CLASSIC and LIZARD_SPOCK are the two games, even after other Rules have been made"""
    Rules(animal_game(3))
    for name, game in ("CLASSIC", THREE), ("LIZARD_SPOCK", FIVE):
        rules = getattr(module, name)
        if not hasattr(rules, "moves"):
            pytest.fail(f"{name} should be a Rules object, but it has no .moves.")
        assert_plays_like(rules, game, f"This is {name}.")


@pytest.mark.weight(2)
@pytest.mark.requires("test_any_fair_game")
def test_non_moves():
    """outcome and counters raise ValueError for a word that is not a move"""
    rules = Rules(deepcopy(THREE))
    for other in (*NOT_MOVES, "lizard"):
        for a, b in ("rock", other), (other, "rock"), (other, other):
            with pytest.raises(ValueError):
                rules.outcome(a, b)
        with pytest.raises(ValueError):
            rules.counters(other)


@pytest.mark.weight(2)
@pytest.mark.requires("test_any_fair_game")
def test_keeps_its_own_copy():
    """Changing the dictionary or its sets afterwards does not change the rules"""
    table, sets = place({}), [place(beaten) for beaten in THREE.values()]
    for move, beaten in zip(THREE, sets, strict=True):
        table[move] = beaten
    rules = Rules(table)
    table["rock"], table["paper"], table["well"] = {"paper"}, {"scissors"}, {"rock"}
    assert_plays_like(rules, THREE, "The dictionary was changed after Rules(...) was made.")
    for beaten, winner in zip(sets, ("paper", "scissors", "rock"), strict=True):
        beaten.clear()
        beaten.add(winner)
    assert_plays_like(rules, THREE, "The dictionary's sets were changed after Rules(...) was made.")


# In the next five checks, each table has the one fault in the title and no other.


@pytest.mark.requires("test_any_fair_game")
def test_beats_itself():
    """A table in which a move beats itself is refused"""
    for size in 3, 5, 7, 9:
        assert_refused(circle(size, range(size // 2 + 1)))
    assert_refused({"a": {"b", "c"}, "b": {"c", "d"}, "c": {"c", "d"}, "d": {"a", "d"}})


@pytest.mark.requires("test_any_fair_game")
def test_beats_an_unknown_move():
    """A table in which a move beats an unknown move is refused"""
    for game in FAIR_GAMES:
        assert_refused({move: beaten | {"banana"} for move, beaten in game.items()})
    assert_refused({"a": {"b", "c"}, "b": {"c", "d"}, "c": {"x", "d"}, "d": {"a", "x"}})


@pytest.mark.requires("test_any_fair_game")
def test_beat_each_other():
    """A table in which two moves beat each other is refused"""
    for size in range(3, 10):
        assert_refused(circle(size, range(1, (size + 1) // 2 + 1)))


@pytest.mark.requires("test_any_fair_game")
def test_neither_wins():
    """A table in which neither of two moves beats the other is refused"""
    for size in range(3, 10):
        assert_refused(circle(size, range(1, size // 2)))


@pytest.mark.requires("test_any_fair_game")
def test_unfair():
    """A table in which one move beats more moves than another does is refused"""
    for game in THREE, FIVE, animal_game(9):
        for a, b in combinations(game, 2):
            assert_refused({**game, a: game[a] ^ {b}, b: game[b] ^ {a}})
    for size in 4, 6, 8:
        assert_refused(animal_game(size))


@pytest.mark.requires(
    "test_beats_itself",
    "test_beats_an_unknown_move",
    "test_beat_each_other",
    "test_neither_wins",
    "test_unfair",
)
def test_every_table_of_three():
    """Only the two fair games are accepted, of all 512 tables with three moves"""
    subsets = [set(moves) for size in range(4) for moves in combinations("abc", size)]
    for rows in product(subsets, repeat=3):
        table = {move: set(row) for move, row in zip("abc", rows, strict=True)}
        if rows in (({"b"}, {"c"}, {"a"}), ({"c"}, {"a"}, {"b"})):
            assert Rules(table).moves == ("a", "b", "c")
        else:
            assert_refused(table)
