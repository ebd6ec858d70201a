import math
from statistics import fmean

import pytest
from bot import Bot
from population import FULL_POINTS, POINTS_START, POPULATION, THROWS, held_out_returns
from rps_charts import returns_chart
from sparring import IllegalMove

from grader import attach_picture, partial_credit


@pytest.mark.weight(7)
@pytest.mark.cpu_seconds(30)
@pytest.mark.requires("test_randomness_comes_from_rng", "test_beats_one_move")
def test_mean_return(record_property):
    """Your bot's mean return against the twelve hidden opponents is at least 430"""
    try:
        returns = held_out_returns(Bot)
    except IllegalMove as error:
        pytest.fail(str(error))
    mean = fmean(returns.values())
    record_property("mean_return", round(mean, 1))
    record_property("worst_return", min(returns.values()))
    attach_picture(
        f"Wins minus losses against each opponent: the mean is {math.floor(mean)}",
        *returns_chart(returns, THROWS),
    )
    if mean < FULL_POINTS:
        weak_spot = next(name for name, (_, par) in POPULATION.items() if returns[name] < par)
        # The figures stay in the picture, so that the same mistake gets the same message.
        partial_credit(
            (mean - POINTS_START) / (FULL_POINTS - POINTS_START),
            f"A mean return above {POINTS_START} earns points, and {FULL_POINTS} earns them all. "
            f"You can win more against the opponent that {weak_spot}.",
        )
