"""One self-contained page with the scores, the failures and the checks' pictures."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.model.results import ExerciseResult, Report
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.reports import pages
from grader.reports.remarks import after_a_fault, caveats, is_not_started, who_is_at_fault

_FAILURES_UNFOLDED = 3
_LONGEST_LISTING = 100_000


class _Listing(NamedTuple):
    """One of the student's files, as the page shows it."""

    path: str
    line_numbers: str
    code: str


class _Section(NamedTuple):
    """The part of the page that is about one exercise."""

    exercise: ExerciseResult
    status: str
    unfolded: set[str]  # the ids of the checks whose details show without a click
    listings: list[_Listing]


def render(
    report: Report,
    *,
    title: str = "Your results",
    sources: Mapping[str, Sources] | None = None,
    notes: Sequence[str] = (),
) -> str:
    """`sources`, by exercise name, adds the code that was graded. `notes` go under the total."""
    checks = [check for exercise in report.exercises for check in exercise.checks]
    sections = [
        _Section(
            exercise,
            "waiting" if is_not_started(exercise) else exercise.status,
            _unfolded(exercise),
            list(_listings((sources or {}).get(exercise.name, Sources()))),
        )
        for exercise in report.exercises
    ]
    return pages.render(
        "report.html",
        title=title,
        report=report,
        who_is_at_fault=who_is_at_fault(report.exercises),
        after_a_fault=after_a_fault(report.exercises),
        sections=sections,
        checks=len(checks),
        passed=sum(check.status == Status.PASSED for check in checks),
        notes=[*notes, *caveats(report)],
    )


def _unfolded(exercise: ExerciseResult) -> set[str]:
    """Choose the first few different failures, and whatever has a picture or advice."""
    unfolded: set[str] = set()
    shown = set(exercise.notes)
    for check in exercise.checks:
        is_new = check.status not in (Status.PASSED, Status.BLOCKED) and check.message not in shown
        if check.pictures or (is_new and (check.advice or len(unfolded) < _FAILURES_UNFOLDED)):
            unfolded.add(check.id)
            shown.add(check.message)
    return unfolded


def _listings(sources: Sources) -> Iterator[_Listing]:
    for file, content in sources.files.items():
        if file.endswith(".py"):
            code = content[:_LONGEST_LISTING].decode(errors="replace").rstrip()
            numbers = "\n".join(map(str, range(1, code.count("\n") + 2)))
            rest = "\n... (the rest is too long to show)" if content[_LONGEST_LISTING:] else ""
            yield _Listing(sources.path_in_submission(file), numbers, code + rest)
