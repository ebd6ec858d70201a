"""One self-contained page with the scores, the failures and the checks' pictures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.model.results import CheckResult, ExerciseResult, Report
from grader.model.statuses import Status
from grader.reports import pages
from grader.reports.remarks import after_a_fault, caveats, is_not_started, who_is_at_fault
from grader.reports.work import WorkFile

_FAILURES_UNFOLDED = 3


class _First(NamedTuple):
    """What the student should fix first."""

    number: int  # of its exercise, from 1
    words: str
    check: CheckResult | None = None
    waiting: int = 0  # how many checks of that exercise are blocked


class _Section(NamedTuple):
    """The part of the page that is about one exercise."""

    exercise: ExerciseResult
    status: str
    unfolded: set[str]  # the ids of the checks whose details show without a click
    files: list[WorkFile]


def render(
    report: Report,
    *,
    title: str = "Your results",
    work: Mapping[str, Sequence[WorkFile]] | None = None,
    notes: Sequence[str] = (),
    home: str = "",
) -> str:
    """`work`, by exercise name, adds the student's files, and `home` links to the dashboard.

    `notes` go under the total, and are not repeated in an exercise that has them too.
    """
    checks = [check for exercise in report.exercises for check in exercise.checks]
    sections: list[_Section] = []
    for exercise in report.exercises:
        shown = [file for section in sections for file in section.files]  # one may answer several
        files = [file for file in (work or {}).get(exercise.name, ()) if file not in shown]
        status = "waiting" if is_not_started(exercise) else exercise.status
        sections.append(_Section(exercise, status, unfolded_checks(exercise), files))
    return pages.render(
        "report.html",
        title=title,
        report=report,
        who_is_at_fault=who_is_at_fault(report.exercises),
        after_a_fault=after_a_fault(report.exercises),
        sections=sections,
        first=_fix_first(report.exercises),
        home=home,
        checks=len(checks),
        passed=sum(check.status == Status.PASSED for check in checks),
        notes=[*notes, *caveats(report)],
    )


def unfolded_checks(exercise: ExerciseResult) -> set[str]:
    """Choose the first few different failures, and whatever has a picture or advice."""
    unfolded: set[str] = set()
    shown = set(exercise.notes)
    for check in exercise.checks:
        is_new = check.status not in (Status.PASSED, Status.BLOCKED) and check.message not in shown
        if check.pictures or (is_new and (check.advice or len(unfolded) < _FAILURES_UNFOLDED)):
            unfolded.add(check.id)
            shown.add(check.message)
    return unfolded


def _fix_first(exercises: Sequence[ExerciseResult]) -> _First | None:
    """Choose the first failure in work that was begun, or else the first file that is missing."""
    begun = [(n, each) for n, each in enumerate(exercises, 1) if not is_not_started(each)]
    for number, exercise in begun:
        statuses = [check.status for check in exercise.checks]
        failed = (c for c in exercise.checks if c.status not in (Status.PASSED, Status.BLOCKED))
        if exercise.status == Status.FAILED and (check := next(failed, None)):
            # If the check could not reach the code, the cause says more than the check's title.
            is_unreached = check.import_failure or check.status == Status.MISSING
            cause = check.message.partition("\n")[0].rstrip(":.") if is_unreached else ""
            return _First(number, cause or check.title, check, statuses.count(Status.BLOCKED))
    for number, exercise in begun:
        if exercise.status == Status.MISSING:
            return _First(number, f"Hand in your answer to “{exercise.title}”")
    return None
