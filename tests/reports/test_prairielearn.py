"""The prairielearn report."""

import json

from support import grade

from grader.model.results import CheckResult, ExerciseResult, Report
from grader.model.statuses import Status
from grader.reports import prairielearn


def rendered(status, score, checks=()):
    result = ExerciseResult(
        name="task", title="A task", status=status, score=score, max_score=10, checks=list(checks)
    )
    return prairielearn.render(Report.of([result], "sandbox", "", "all"))


def failed(message):
    return CheckResult(
        id="a", title="A", hidden=False, status=Status.FAILED, score=1, max_score=2, message=message
    )


def test_the_score_is_a_fraction_and_each_check_is_a_test():
    results = json.loads(rendered(Status.FAILED, 2.5, [failed("got 3")]))
    assert (results["gradable"], results["score"]) == (True, 0.25)
    [test] = results["tests"]
    assert (test["points"], test["max_points"], test["output"]) == (1, 2, "got 3")


def test_a_fault_sets_no_score():
    results = json.loads(rendered(Status.FAULT, 0))
    assert results["gradable"] is False and "score" not in results


def test_many_long_failures_still_fit_in_a_megabyte():
    text = rendered(Status.FAILED, 5, [failed("\u20ac" * 5000)] * 300)
    assert len(text.encode()) < 10**6 and len(json.loads(text)["tests"]) == 300


def test_a_run_that_stops_makes_the_folder_and_sets_no_score(tmp_path):
    path = tmp_path / "results" / "results.json"
    assert grade("run", "no-such-exercise", f"--report=prairielearn:{path}").returncode == 2
    assert json.loads(path.read_text())["gradable"] is False
