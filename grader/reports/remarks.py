"""What every report for people says in the same way."""

from __future__ import annotations

from collections.abc import Iterator

from grader.model.results import ExerciseResult, Report
from grader.model.statuses import Status

PRACTICE_SEEDS = (
    "Held-out seeds came from the public practice secret, since GRADER_SECRET is not set."
)
NO_SANDBOX = "The code ran in its own process but with no sandbox, so files were not protected."


def caveats(report: Report) -> Iterator[str]:
    """Yield what a reader must know before trusting the score."""
    if report.scope == "visible":
        yield "These are the visible checks only. Hidden checks will count too when you hand in."
    if report.secret == "practice" and any(each.held_out for each in report.exercises):
        yield PRACTICE_SEEDS
    if report.isolation == "process":
        yield NO_SANDBOX


def is_waiting(exercise: ExerciseResult) -> bool:
    """Tell an exercise that has not been started from one that has gone wrong."""
    return not exercise.started and exercise.status == Status.FAILED and not exercise.score
