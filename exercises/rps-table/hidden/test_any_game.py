from copy import deepcopy
from itertools import product

import pytest
from results_table import build_results_table, load_table, look_up, save_table
from rps_oracle import FIVE, NOT_MOVES, THREE, animal_game, result

GAMES = [THREE, FIVE, *(animal_game(size) for size in range(3, 10))]


def table_of(game):
    return {frozenset([a, b]): result(game, a, b) for a, b in product(game, repeat=2)}


@pytest.mark.weight(4)
@pytest.mark.requires("test_builds_small_tables")
def test_builds_any_table():
    """build_results_table is right for games of 3 to 9 moves"""
    for game in GAMES:
        assert build_results_table(deepcopy(game)) == table_of(game)


@pytest.mark.requires("test_builds_any_table")
def test_rules_are_unchanged():
    """build_results_table does not change the rules"""
    for game in GAMES:
        rules = deepcopy(game)
        build_results_table(rules)
        if rules != game:
            pytest.fail(
                f"build_results_table changed its argument.\nBefore: {game}\nAfter:  {rules}"
            )


@pytest.mark.weight(3)
@pytest.mark.requires("test_looks_up_a_win")
def test_looks_up_every_round():
    """look_up finds every win and tie in the given table, with the moves in any order"""
    backwards = {"rock": {"paper"}, "paper": {"scissors"}, "scissors": {"rock"}}
    for game in THREE, backwards, FIVE, animal_game(7):
        table = table_of(game)
        for a, b in product(game, repeat=2):
            assert look_up(table, a, b) == result(game, a, b)


@pytest.mark.requires("test_looks_up_every_round")
def test_non_moves():
    """look_up raises KeyError if one word is not a move, or if both are not"""
    for other in (*NOT_MOVES, "lizard"):
        for a, b in ("rock", other), (other, "rock"), (other, other):
            with pytest.raises(KeyError):
                look_up(table_of(THREE), a, b)


@pytest.mark.weight(3)
@pytest.mark.requires("test_saves_and_loads")
def test_tables_live_in_their_files(tmp_path):
    """Each table is saved in its own file, and can be loaded after that file is moved"""
    before, after = tmp_path / "before", tmp_path / "after"
    before.mkdir()
    for number, game in enumerate(GAMES):
        save_table(table_of(game), before / f"game{number}")
    before.rename(after)
    for number, game in enumerate(GAMES):
        assert load_table(after / f"game{number}") == table_of(game)


@pytest.mark.requires("test_tables_live_in_their_files")
def test_saving_replaces(tmp_path):
    """Saving to a file replaces the table that was in it"""
    for game in FIVE, THREE:
        save_table(table_of(game), tmp_path / "table")
    got = load_table(tmp_path / "table")
    assert got == table_of(THREE), "A table of five moves was saved there, then one of three."
