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

# Runs some checks on some sources. The last argument asks for plain pytest.
GradeBothWays = Callable[[Sources, list[str], bool], Grading]

_VERDICTS = (Status.FAILED, Status.ERROR)


def _failed_at_the_boundary(grading: Grading) -> list[str]:
    """Return the ids of the checks that failed after the code met a limit of the boundary."""
    return [id for id, outcome in grading.failures().items() if outcome.met_the_boundary]


def blame_unfair_checks(grading: Grading, grade: GradeBothWays) -> None:
    """Turn each such failure into a course fault if the reference answer has it too."""
    if not (failed := _failed_at_the_boundary(grading)):
        return
    reference = answers.reference(grading.exercise).sources
    if not reference.origins:
        return
    is_the_reference = reference.files == grading.sources.files
    trial = grading if is_the_reference else grade(reference, failed, False)
    _share_machine_fault(grading, trial)
    for id in _failed_at_the_boundary(trial):
        _blame(grading, id, "the reference answer meets the same limit")


def doubtful_checks(grading: Grading) -> list[str]:
    """Return the ids of the checks that failed after more than plain values had crossed."""
    failures = grading.failures().items()
    return [id for id, each in failures if each.used_objects and each.status in _VERDICTS]


def blame_unseen_limits(grading: Grading, known: dict[str, bool], grade: GradeBothWays) -> None:
    """Make a fault of each doubtful check that the reference passes only under plain pytest.

    This finds the limits that cannot be seen while a check runs. `known` remembers, by id, whether
    a check of this exercise is unfair, so a whole class costs one trial of each check.
    """
    doubtful = doubtful_checks(grading)
    if untried := [id for id in doubtful if id not in known]:
        reference = answers.reference(grading.exercise).sources
        if not reference.origins:
            return
        is_the_reference = reference.files == grading.sources.files
        trial = grading if is_the_reference else grade(reference, untried, False)
        failed = [id for id in doubtful_checks(trial) if id in untried]
        plain = grade(reference, failed, True) if failed else trial
        passed = plain.outcomes.keys() - plain.failures().keys()
        if not (trial.is_machine_fault or plain.is_machine_fault):
            known |= {id: id in failed and id in passed for id in untried}
        _share_machine_fault(grading, plain)
    for id in filter(known.get, doubtful_checks(grading)):
        _blame(grading, id, "the reference answer passes it only under plain pytest")


def _share_machine_fault(grading: Grading, trial: Grading) -> None:
    """If the machine spoilt the trial, nobody knows whose fault the student's failure is."""
    if trial.is_machine_fault:
        grading.fault, grading.is_machine_fault, grading.outcomes = trial.fault, True, {}


def _blame(grading: Grading, id: str, reason: str) -> None:
    outcome = grading.outcomes[id]
    cause = f"{id} cannot be guarded: {reason}."
    message = f"{cause} Add its file to `direct` in exercise.toml.\n{outcome.message}"
    grading.outcomes[id] = replace(outcome, status=Status.FAULT, credit=0, message=message)
