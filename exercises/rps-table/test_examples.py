import pytest
from results_table import build_results_table, load_table, look_up, save_table

ELEMENTS = {
    frozenset(["water"]): "tie",
    frozenset(["fire"]): "tie",
    frozenset(["grass"]): "tie",
    frozenset(["water", "fire"]): "water wins",
    frozenset(["fire", "grass"]): "fire wins",
    frozenset(["grass", "water"]): "grass wins",
}
CHASE = {
    frozenset(["cat"]): "tie",
    frozenset(["rat"]): "tie",
    frozenset(["cat", "rat"]): "cat wins",
}


def test_builds_small_tables():
    """build_results_table has an entry for each pair of moves and for each tie"""
    rules = {"water": {"fire"}, "fire": {"grass"}, "grass": {"water"}}
    assert build_results_table(rules) == ELEMENTS
    assert build_results_table({"cat": {"rat"}, "rat": set()}) == CHASE


def test_looks_up_a_win():
    """look_up finds the result of two moves"""
    assert look_up(dict(ELEMENTS), "grass", "fire") == "fire wins"
    assert look_up(dict(ELEMENTS), "water", "fire") == "water wins"


@pytest.mark.requires("test_looks_up_a_win")
def test_banana_is_a_key_error():
    """look_up raises KeyError for fire against a banana"""
    with pytest.raises(KeyError):
        look_up(dict(ELEMENTS), "fire", "banana")


def test_saves_and_loads(tmp_path):
    """load_table returns the table that save_table wrote"""
    for name, table in ("chase", CHASE), ("elements", ELEMENTS):
        save_table(dict(table), tmp_path / name)
        assert load_table(tmp_path / name) == table
