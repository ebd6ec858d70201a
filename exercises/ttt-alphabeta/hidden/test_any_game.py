import math
from itertools import count

import game_trees
import pytest
import ttt_oracle as oracle
from alphabeta import alphabeta
from game_trees import Game, textbook
from hypothesis import example, given
from hypothesis import strategies as st

BIG = 10**30


def check(tree, maximizing, *, name=None, counted=False, labels=None):
    value, nodes = textbook(tree, maximizing)
    player = "maximizer" if maximizing else "minimizer"
    name = name or f"the game {tree}, where the {player} moves first"
    complaint = (
        f"In {name}, your search looked at more than {nodes:,} nodes. "
        f"{nodes:,} are enough if you search in order and stop when alpha >= beta."
    )
    game = Game(tree, nodes if counted else math.inf, complaint, labels)
    got = alphabeta(game.root, maximizing, game.children, game.score)
    assert got == value, f"This is {name}."


@pytest.mark.requires("test_small_games")
def test_nodes_are_opaque():
    """A node can be any value, because the search never looks inside it"""
    tree = ((3, (4, 6)), (2, 9))
    check(tree, True)
    check(tree, False, labels=(object() for _ in count()))
    # A node may well be false, as 0 is.
    check(tree, True, labels=count(-2))


@pytest.mark.weight(2)
@pytest.mark.requires("test_nodes_are_opaque", "test_zero_and_negative_scores")
def test_generated_games():
    """The value is right in many games, with short and long paths"""
    for tree in game_trees.two_by_two() + game_trees.random_trees():
        check(tree, True)
        check(tree, False)


trees = st.recursive(
    st.integers(), lambda below: st.lists(below, min_size=1, max_size=3).map(tuple), max_leaves=8
)


@pytest.mark.requires("test_nodes_are_opaque", "test_zero_and_negative_scores")
def test_extreme_scores():
    """Scores can be very large numbers or fractions"""
    check((-BIG - 1, -BIG), True)
    check((BIG + 1, BIG), False)
    check(((0.25, 0.75), (0.5, 1.5)), True)


@pytest.mark.requires("test_extreme_scores")
@given(tree=trees, maximizing=st.booleans())
@example(tree=((BIG, BIG + 1), (BIG + 2, BIG + 3)), maximizing=True)
def test_any_integer_scores(tree, maximizing):
    """The value is right in games with any whole numbers as scores"""
    check(tree, maximizing)


@pytest.mark.weight(2)
@pytest.mark.requires("test_nodes_are_opaque", "test_skips_a_move_that_cannot_matter")
def test_prunes_on_a_tie():
    """Both players prune, also when alpha equals beta"""
    check(((5, 3), (6, 9)), False, counted=True)
    check(((3, 5), (3, 9)), True, counted=True)
    check(((5, 3), (5, 9)), False, counted=True)


@pytest.mark.weight(3)
@pytest.mark.requires("test_generated_games", "test_skips_a_move_that_cannot_matter")
def test_prunes_deep_in_the_tree():
    """In deeper games, the search looks at no more nodes than alpha-beta needs"""
    # The 2 is cut off by the 5, which was found three levels above it.
    check((5, (((4, 2), 7),)), True, counted=True)
    check((5, (((6, 8), 3),)), False, counted=True)
    for tree in game_trees.random_trees():
        check(tree, True, counted=True)
        check(tree, False, counted=True)


# A search with wrong values often says 0 too, so it must first be right on other games.
@pytest.mark.weight(2)
@pytest.mark.cpu_seconds(5)
@pytest.mark.requires("test_generated_games", "test_skips_a_move_that_cannot_matter")
def test_tic_tac_toe_after_the_centre():
    """With X in the centre, the search finds a draw in at most 2,316 nodes"""
    tree = game_trees.tic_tac_toe(tuple("    X    "))
    check(tree, False, name="tic-tac-toe after X takes the centre", counted=True)


@pytest.mark.weight(3)
@pytest.mark.cpu_seconds(10)
@pytest.mark.requires("test_tic_tac_toe_after_the_centre")
def test_tic_tac_toe_from_the_start():
    """From the empty tic-tac-toe board, the search finds a draw in at most 18,297 nodes"""
    tree = game_trees.tic_tac_toe(oracle.EMPTY)
    check(tree, True, name="tic-tac-toe from the empty board", counted=True)
