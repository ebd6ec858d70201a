import pytest
import ridge_report as report
from held_out_courses import choose_seeds
from policy import policy
from ridge import trace_course

from grader import attach_picture, partial_credit


@pytest.fixture(scope="module")
def runs():
    return [trace_course(policy, seed) for seed in choose_seeds()]


@pytest.mark.weight(6)
@pytest.mark.cpu_seconds(5)
@pytest.mark.requires("test_gives_an_answer")
def test_held_out_distance(runs, record_property):
    """The runner gets far on courses that it has never seen"""
    record_property("held_out_distance", report.mean_distance(runs))
    worst = report.shortest(runs)
    if worst.hit:
        attach_picture("The fall on a hidden course", report.as_text(worst), report.as_svg(worst))
        partial_credit(
            report.share_of_points(runs),
            f"This is the shortest run on a hidden course.\n{report.describe(worst)}",
        )


@pytest.mark.weight(2)
@pytest.mark.requires("test_gives_an_answer")
def test_finishes_every_held_out_course(runs):
    """The runner finishes every hidden course, including the rare ones"""
    falls = sum(run.hit is not None for run in runs)
    if falls:
        pytest.fail(f"The runner fell on {falls} of the {len(runs)} hidden courses.")
