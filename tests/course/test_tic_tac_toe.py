"""The figures that the tic-tac-toe lessons and checks rely on."""

import random
from collections import Counter
from functools import cache
from xml.etree import ElementTree

import pytest
from support.course_modules import ROOT, load_module

oracle = load_module("exercises/_shared/hidden/ttt_oracle.py", "ttt-board")
lost_game = load_module("exercises/ttt-unbeatable/hidden/lost_game.py", "ttt-unbeatable")
game_trees = load_module("exercises/ttt-alphabeta/hidden/game_trees.py", "ttt-alphabeta")


def answers_of(file):
    best_move = load_module(f"solutions/ttt-unbeatable/{file}", "ttt-unbeatable").best_move
    return {board: best_move(board) for board in oracle.unfinished()}


def winners(answers, side):
    return Counter(oracle.won_by(game[-1]) for game in lost_game.all_games(answers, side))


@cache
def endings(board):
    if not oracle.moves(board):
        return Counter([oracle.won_by(board)])
    return sum(map(endings, oracle.moves(board).values()), Counter())


@cache
def tree_size(board):
    return 1 + sum(map(tree_size, oracle.moves(board).values()))


def test_reachable_boards():
    assert len(set(oracle.reachable())) == len(oracle.reachable()) == 5478
    assert len(oracle.unfinished()) == 4520
    assert Counter(map(oracle.won_by, oracle.finished())) == {"X": 626, "O": 316, None: 16}


def test_possible_games():
    assert endings(oracle.EMPTY) == {"X": 131_184, "O": 77_904, None: 46_080}
    assert endings(oracle.EMPTY).total() == 255_168


def test_the_perfect_player_has_73_games_as_x_and_569_as_o():
    answers = answers_of("unbeatable.py")
    assert winners(answers, "X") == {"X": 71, None: 2}
    assert winners(answers, "O") == {"O": 386, None: 183}


def test_minimax_without_depth_never_loses_but_differs_on_485_boards():
    perfect, careless = answers_of("unbeatable.py"), answers_of("wrong/ignores_depth.py")
    assert "O" not in winners(careless, "X")
    assert "X" not in winners(careless, "O")
    assert sum(perfect[board] != careless[board] for board in perfect) == 485


@pytest.mark.parametrize("choices", range(2, 10))
def test_the_two_seeds_expose_a_random_opening(choices):
    assert random.Random(0).randrange(choices) != random.Random(1).randrange(choices)


def test_a_lost_game_is_drawn_board_by_board():
    first_empty_cell = {board: board.index(" ") for board in oracle.unfinished()}
    games = lost_game.all_games(first_empty_cell, "O")
    assert [len(game) for game in games] == sorted(map(len, games))
    lost = next(game for game in games if oracle.won_by(game[-1]) == "X")
    assert lost_game.as_text(lost, "O", 1).splitlines() == [
        "them    you     them    you     them",
        "X in 0  O in 1  X in 3  O in 2  X in 6",
        "X . .   X O .   X O .   X O O   X O O",
        ". . .   . . .   X . .   X . .   X . .",
        ". . .   . . .   . . .   . . .   X . .",
        "        ^^^^^",
    ]
    assert max(map(len, lost_game.as_text(games[-1], "O", 1).splitlines())) <= 72
    picture = ElementTree.fromstring(lost_game.as_svg(lost, "O", 1))
    assert "5. them: X in 6" in picture.itertext()


def test_both_exercises_are_given_the_same_helpers():
    assert len({path.read_text() for path in ROOT.glob("exercises/ttt-*/tictactoe.py")}) == 1


@pytest.mark.parametrize(
    ("played", "cells", "pruned", "whole"),
    [("", "         ", 18_297, 549_946), ("4", "    X    ", 2_316, 55_505)],
)
def test_node_counts(played, cells, pruned, whole, monkeypatch):
    tree, maximizing = game_trees.tic_tac_toe(tuple(cells)), not played
    assert tree_size(tuple(cells)) == whole
    assert game_trees.textbook(tree, maximizing) == (0, pruned)

    reference = load_module("solutions/ttt-alphabeta/alphabeta.py", "ttt-alphabeta")
    game = game_trees.Game(tree)
    assert reference.alphabeta(game.root, maximizing, game.children, game.score) == 0
    assert len(game.asked) == pruned

    demo = load_module("exercises/ttt-alphabeta/demo.py", "ttt-alphabeta")
    monkeypatch.setattr(demo, "alphabeta", reference.alphabeta)
    assert demo.tree_size(played) == whole
    assert demo.search(played) == (0, pruned)


def test_counting_stops_a_search_as_soon_as_it_is_over_the_limit():
    minimax = load_module("solutions/ttt-alphabeta/wrong/never_prunes.py", "ttt-alphabeta")
    game = game_trees.Game(game_trees.tic_tac_toe(oracle.EMPTY), 100, "too many")
    with pytest.raises(pytest.fail.Exception, match="too many"):
        minimax.alphabeta(game.root, True, game.children, game.score)
    assert len(game.asked) == 101
