import random

import pytest
from q_oracle import WatchedGame, favourites, first_difference, is_table, updated, winning_takes
from q_pictures import table_picture
from qlearning import train

from grader import attach_picture, held_out_seeds

# Markers, takes, and the reward for taking the last one.
USUAL = (15, (1, 2, 3), 1)
OTHER_TAKES = (12, (1, 3, 4), 1)
LAST_LOSES = (12, (1, 2, 3), -1)


def watch(rules, episodes, alpha=0.5, gamma=0.9, epsilon=0.5, seed=1):
    """Train, and return the table and the moves that were played."""
    moves = []
    game = WatchedGame(rules, episodes, moves)
    table = train(game, episodes, alpha, gamma, epsilon, random.Random(seed))
    assert is_table(table), "train should return a dictionary from (state, action) to a number."
    finished = sum(not next_actions for *_, next_actions in moves)
    if finished < episodes:
        pytest.fail(f"train was asked for {episodes} episodes, but finished {finished}.")
    return table, moves


def check_strategy(rules, episodes):
    _, takes, _ = rules
    (seed,) = held_out_seeds(f"q-learning {rules}", 1)
    table, _ = watch(rules, episodes, seed=seed)
    winning = winning_takes(*rules)
    mistaken = [
        pile
        for pile, right in winning.items()
        if right and set(favourites(table, pile, [t for t in takes if t <= pile])) - set(right)
    ]
    if mistaken:
        attach_picture("Your table", *table_picture(table, takes, winning, mistaken))
        pytest.fail(
            f"After {episodes} episodes, your table does not prefer a winning take "
            f"for a pile of {mistaken[0]}."
        )


@pytest.mark.weight(2)
@pytest.mark.requires("test_train_example", "test_update_rule")
def test_train_updates():
    """train plays whole episodes from an empty table, and updates after every move"""
    for rules, episodes, alpha, gamma in [
        (USUAL, 1, 0.5, 0.9),
        (LAST_LOSES, 20, 0.3, 0.8),
        (OTHER_TAKES, 20, 0.9, 0.6),
    ]:
        table, moves = watch(rules, episodes, alpha, gamma)
        expected = {}
        for move in moves:
            expected[move[:2]] = updated(expected, *move, alpha, gamma)
        if pair := first_difference(table, expected):
            pytest.fail(
                f"Starting from an empty table, with alpha = {alpha} and gamma = {gamma}, the "
                f"moves that you played give {expected.get(pair, 0):.4g} for {pair}. "
                f"Your table has {float(table.get(pair, 0)):.4g}."
            )


@pytest.mark.weight(2)
@pytest.mark.requires("test_train_updates", "test_choose_explores")
def test_train_chooses():
    """train chooses its moves with the given epsilon and rng"""
    for moves in [watch(USUAL, 10, epsilon=0, seed=seed)[1] for seed in (1, 2)]:
        table = {}
        for move in moves:
            pile, action, *_ = move
            if action not in favourites(table, pile, [take for take in (1, 2, 3) if take <= pile]):
                pytest.fail("With epsilon = 0, train played a move that was not its table's best.")
            table[pile, action] = updated(table, *move, 0.5, 0.9)

    def random_play(seed, global_seed):
        random.seed(global_seed)
        return watch((3, (1, 2, 3), 1), 150, epsilon=1, seed=seed)[1]

    moves = random_play(1, global_seed=1)
    first_takes = [action for state, action, *_ in moves if state == 3]
    if min(map(first_takes.count, (1, 2, 3))) < 22:  # five standard deviations below 50
        pytest.fail("With epsilon = 1 every move should be random, but train preferred some.")
    if moves != random_play(1, global_seed=2) or moves == random_play(2, global_seed=1):
        pytest.fail("The moves should depend on the rng that train is given, and on no other.")


@pytest.mark.weight(4)
@pytest.mark.cpu_seconds(4)
@pytest.mark.requires("test_train_chooses")
def test_learns_trail_markers():
    """After 200 episodes the table plays trail markers perfectly"""
    check_strategy(USUAL, 200)


@pytest.mark.weight(3)
@pytest.mark.cpu_seconds(8)
@pytest.mark.requires("test_train_chooses")
def test_learns_other_rules():
    """train also learns two games with other rules, in 500 episodes each"""
    check_strategy(OTHER_TAKES, 500)
    check_strategy(LAST_LOSES, 500)
