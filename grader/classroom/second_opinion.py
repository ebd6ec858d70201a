"""Run a failed guarded check again as plain pytest would, to see whether it passes there.

That run shows hidden checks to the student's code. So only the ids of the checks that passed leave
this module, and only the instructor sees them. The score never changes.
"""

from __future__ import annotations

from msgspec import Struct

from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.model.statuses import Status

PHRASE = "passes under plain pytest"


class SecondOpinion(Struct, frozen=True, omit_defaults=True):
    """What plain pytest says of the guarded checks that a student failed."""

    passing: tuple[str, ...] = ()  # the ids of checks
    has_fault: bool = False  # some check could not be run there
    is_machine_fault: bool = False  # so the next run tries again


def ask(engine: Engine, grading: Grading) -> SecondOpinion:
    """With only plain values, a guarded check is the same as plain pytest, so it is not run."""
    failures = grading.failures()
    guarded = {check.id for check in grading.checks if not check.direct}
    ran = [
        id
        for id, each in grading.outcomes.items()
        if id in guarded and each.status != Status.BLOCKED
    ]
    doubtful = [id for id in ran if id in failures and failures[id].used_objects]
    if not doubtful:
        return SecondOpinion()
    # The checks before them run too, because what those leave behind may be why a check fails.
    needed = ran[: ran.index(doubtful[-1]) + 1]
    again = engine.grade(grading.exercise, grading.sources, as_plain_pytest=True, only=needed)
    outcomes = {id: again.outcomes[id] for id in doubtful if id in again.outcomes}
    faults = [each for each in outcomes.values() if each.status == Status.FAULT]
    return SecondOpinion(
        tuple(id for id, each in outcomes.items() if each.status == Status.PASSED),
        has_fault=bool(again.fault or faults),
        is_machine_fault=again.is_machine_fault or any(each.is_machine_fault for each in faults),
    )
