import pytest
import ridge_report as report
from policy import policy
from ridge import PRACTICE_SEEDS, trace_course

from grader import attach_picture, partial_credit


@pytest.mark.weight(0)
def test_gives_an_answer():
    """The policy raises no exception, also when no obstacle is left"""
    policy({"distance": 54.0, "kind": "gap", "width": 4, "speed": 1.0})
    policy({"distance": None, "kind": None, "width": None, "speed": 2.499})


@pytest.mark.weight(2)
@pytest.mark.cpu_seconds(5)
@pytest.mark.requires("test_gives_an_answer")
def test_practice_courses(record_property):
    """The runner finishes the 20 practice courses"""
    runs = [trace_course(policy, seed) for seed in PRACTICE_SEEDS]
    record_property("practice_distance", report.mean_distance(runs))
    worst = report.shortest(runs)
    if worst.hit:
        seed = PRACTICE_SEEDS[runs.index(worst)]
        attach_picture(f"The fall on course {seed}", report.as_text(worst), report.as_svg(worst))
        partial_credit(
            report.share_of_points(runs),
            f"The shortest run was on course {seed}.\n{report.describe(worst)}\n"
            f"In a terminal, you can watch it with: grade play ridge-runner {seed}",
        )
