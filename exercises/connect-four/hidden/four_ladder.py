"""The ladder: opponents, and games against them from seeded openings."""

import random
from collections.abc import Callable
from typing import NamedTuple

from four_oracle import best_columns, opening, over
from grid import drop, turn, winner


def rookie(board, rng):
    return rng.choice(best_columns(board, 0))


def blocker(board, rng):
    return rng.choice(best_columns(board, 2))


def planner(board, rng):
    columns = best_columns(board, 4)
    rng.shuffle(columns)
    return min(columns, key=lambda column: abs(column - 3))


class Rung(NamedTuple):
    name: str
    opponent: Callable
    wins_needed: int
    games: int


ROOKIE = Rung("Rookie", rookie, 6, 8)
BLOCKER = Rung("Blocker", blocker, 6, 12)
PLANNER = Rung("Planner", planner, 14, 40)


class Game(NamedTuple):
    side: str
    moves: list[int]  # those after the opening
    board: tuple[str, ...]

    @property
    def won(self):
        return winner(self.board) == self.side


def play_game(player, side, opponent, seed):
    rng = random.Random(seed)
    board, moves = opening(rng), []
    while not over(board):
        moves.append(player(board) if turn(board) == side else opponent(board, rng))
        board = drop(board, moves[-1])
    return Game(side, moves, board)


def climb(player, rung, seeds):
    """Play X and O by turns, and return the games. Stop once there are enough wins."""
    games = []
    for number, seed in enumerate(seeds):
        games.append(play_game(player, "XO"[number % 2], rung.opponent, seed))
        if sum(game.won for game in games) == rung.wins_needed:
            break
    return games
