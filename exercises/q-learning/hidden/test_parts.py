import random
from itertools import permutations, product

import pytest
from q_oracle import favourites, first_difference, updated
from qlearning import choose, update


def check_update(before, *move):
    table = dict(before)
    expected = updated(before, *move)
    assert update(table, *move) == pytest.approx(expected)
    if pair := first_difference(table, {**before, move[:2]: expected}):
        pytest.fail(f"Change table[state, action] and nothing else. The value at {pair} is wrong.")


@pytest.mark.weight(3)
@pytest.mark.requires("test_update_example")
def test_update_rule():
    """update follows the rule for any values, and changes only one of them"""
    check_update({(1, 1): -1.0}, 2, 1, 0, 1, [1], 0.5, 1.0)
    # Reply 3 is missing from the table, and reply 4 is in it but never allowed.
    for values, replies, reward, (alpha, gamma) in product(
        [(0.5, 0.25), (-0.5, 0.75), (-0.5, -0.25)],
        [[], [1], [1, 2], [1, 2, 3]],
        [0, -1],
        [(0.25, 0.5), (1, 0.9)],
    ):
        table = {(7, 2): 0.3, (7, 1): 0.8, (5, 1): values[0], (5, 2): values[1], (5, 4): 2.0}
        check_update(table, 7, 2, reward, 5, replies, alpha, gamma)


@pytest.mark.weight(2)
@pytest.mark.requires("test_choose_example")
def test_choose_best():
    """choose finds the best allowed action, and counts a missing pair as 0"""
    for values in [(-0.5, -0.2, -0.9), (0.2, None, -0.3), (-0.1, None, -0.3), (0.4, 0.4, 0.1)]:
        for order in permutations(values):
            pairs = zip([(6, 1), (6, 3), (6, 4)], order, strict=True)
            before = {pair: value for pair, value in pairs if value is not None} | {(6, 2): 1.0}
            table = dict(before)
            assert choose(table, 6, [1, 3, 4], 0, random.Random(0)) in favourites(
                before, 6, [1, 3, 4]
            )
            if first_difference(table, before):
                pytest.fail("choose should not change any value in the table.")


def choices(epsilon, count, global_seed):
    random.seed(global_seed)
    rng = random.Random(1)
    return [choose({(5, 2): 0.5}, 5, [1, 2, 3], epsilon, rng) for _ in range(count)]


@pytest.mark.weight(2)
@pytest.mark.requires("test_choose_best")
def test_choose_explores():
    """choose explores all the actions with probability epsilon, and uses only rng"""
    if choices(0.8, 40, global_seed=1) != choices(0.8, 40, global_seed=2):
        pytest.fail("The same rng gave different choices. Use rng for every random choice.")
    for epsilon, count in [(1, 200), (0.3, 400)]:
        made = choices(epsilon, count, global_seed=1)
        for action in (2, 1, 3):
            share = epsilon / 3 + (1 - epsilon) * (action == 2)
            # Five standard deviations: a fair answer is outside about once in a million.
            if abs(made.count(action) / count - share) > 5 * (share * (1 - share) / count) ** 0.5:
                how = "more" if made.count(action) > share * count else "less"
                pytest.fail(
                    f"epsilon is {epsilon}, and 2 is the best of the actions 1, 2 and 3. About "
                    f"{share:.0%} of choices should be {action}. You chose it much {how} often."
                )
