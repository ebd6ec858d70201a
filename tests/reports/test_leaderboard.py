"""Gradescope ranks a metric from the highest down, unless the author says that lower is better."""

import json

from grader.model.results import ExerciseResult, Report
from grader.model.statuses import Status
from grader.reports import gradescope


def test_only_a_metric_where_lower_is_better_has_an_order():
    result = ExerciseResult(
        name="guess",
        title="Guess",
        status=Status.PASSED,
        score=1,
        max_score=1,
        metrics={"questions": 7, "wins": 3},
        lower_is_better=["questions"],
    )
    results = json.loads(gradescope.render(Report.of([result], "sandbox", "", "all")))
    assert results["leaderboard"] == [
        {"name": "guess: questions", "value": 7, "order": "asc"},
        {"name": "guess: wins", "value": 3},
    ]
