"""Decide whose fault it is when the student's code meets a limit of the boundary.

Some right answers need what only a direct check allows, such as a private attribute of one of the
check's objects. But any code can try that on purpose, and it must not earn a blank score by doing
so. So the check is at fault only if the course's own reference answer fails it in the same way.
"""

from __future__ import annotations

from collections.abc import Callable

from msgspec.structs import replace

from grader.grading import answers
from grader.grading.job import Grading
from grader.model.sources import Sources
from grader.model.statuses import Status


def _failed_at_the_boundary(grading: Grading) -> list[str]:
    """Return the ids of the checks that failed after the code met a limit of the boundary."""
    return [id for id, outcome in grading.failures().items() if outcome.met_the_boundary]


def blame_unfair_checks(grading: Grading, grade: Callable[[Sources, list[str]], Grading]) -> None:
    """Turn each such failure into a course fault if the reference answer has it too.

    `grade` runs the given checks on the given sources.
    """
    reference = answers.reference(grading.exercise).sources
    if not reference.origins:
        return
    is_the_reference = reference.files == grading.sources.files
    trial = grading if is_the_reference else grade(reference, _failed_at_the_boundary(grading))
    for id in _failed_at_the_boundary(trial):
        outcome = grading.outcomes[id]
        cause = f"{id} cannot be guarded: the reference answer meets the same limit."
        message = f"{cause} Add its file to `direct` in exercise.toml.\n{outcome.message}"
        grading.outcomes[id] = replace(outcome, status=Status.FAULT, credit=0, message=message)
