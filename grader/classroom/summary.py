"""What `grade class` tells the instructor when it has finished."""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from pathlib import Path

from grader.classroom import audit_report, dashboard, gradebook, mistakes, overrides
from grader.classroom.attention import Case, Concern
from grader.classroom.changes import RETIRED, Changes
from grader.classroom.gradebook import rounded
from grader.classroom.lateness import extensions
from grader.classroom.run import Summary
from grader.grading.comparison import NotCompared
from grader.util.text import first_few, plural, shorten

_CASES_SHOWN = 5
_LONGEST_CASE = 600
_TESTS_SHOWN = 10
_OBSTACLES = {
    NotCompared.NO_REFERENCE: "there is no reference answer. Add one under solutions/.",
    NotCompared.REFERENCE_FAILS: "the reference answer fails them there. `grade verify` says why.",
    NotCompared.NO_SANDBOX: "there is no sandbox to keep them or their seeds secret.",
}


def outcome(summary: Summary, out: Path) -> Iterator[str]:
    rows = summary.rows
    unchanged = len(rows) - summary.graded
    blank = len(summary.concerns.get(Concern.MACHINE_FAULT, ()))
    counts = [f"Graded {plural(summary.graded - blank, 'student')}"]
    counts += [f"{unchanged:,} unchanged"] if unchanged else []
    counts += [f"{blank:,} could not be graded"] if blank else []
    yield f"{'; '.join(counts)}."
    if percents := dashboard.handed_in_percents(rows):
        yield (
            f"Mean {statistics.fmean(percents):.1f}%, median {statistics.median(percents):.1f}%, "
            f"{sum(percent >= 100 for percent in percents):,} with a full score."
        )
    if absent := [r.student.label for r in rows if not (r.student.source or r.student.is_in_doubt)]:
        yield f"{plural(len(absent), 'student')} on the roster handed in nothing."
        yield f"  {first_few(absent)}. For group work, the roster needs a `group` column."
    for concern, cases in summary.concerns.items():
        if concern is not Concern.MACHINE_FAULT:
            yield from _concern(concern, cases)
    for why, by_exercise in sorted(summary.not_compared.items()):
        yield f"These checks were not compared with plain pytest, because {_OBSTACLES[why]}"
        for name, tests in sorted(by_exercise.items()):
            yield f"  {name}: {first_few(tests, _TESTS_SHOWN)}"
    if summary.changes:
        yield from _changes(summary.changes, out)
    yield from summary.differences
    if summary.strays:
        yield "Not graded, as they belong to no one:"
        yield from (f"  {name}" for name in summary.strays)
    for report in summary.audits:
        yield from ("", *report.lines())
    files = {
        gradebook.FILE: "the gradebook",
        **({summary.upload: "ready to import"} if summary.upload else {}),
        "reports": "to hand back",
        **dict.fromkeys(summary.feedback, "the same, for one upload"),
        dashboard.FILE: "the dashboard, for you alone",
        mistakes.FILE: "the students who made the same mistake",
        overrides.FILE: "for your own corrections",
    }
    if summary.audits:
        files[audit_report.FILE] = "the students whom the audit found"
    for report in summary.audits:
        if report.differences:
            files[report.checks_file] = "the checks that the audit proposes"
    if (out / extensions.FILE).exists():
        files[extensions.FILE] = "for students' own deadlines"
    yield ""
    width = max(len(str(out / name)) for name in files)
    yield from (f"{out / name!s:<{width}}  {purpose}" for name, purpose in files.items())


def problems(summary: Summary) -> Iterator[str]:
    yield from (f"Warning: {warning}" for warning in summary.warnings)
    for name, cause in summary.faults.items():
        yield f"Error: the course is at fault in {name}: {cause}"
    if summary.faults:
        yield (
            "An earlier score for the same files is kept, and any other score is left blank. Fix "
            "the fault (`grade verify` helps), and run the same command."
        )
    if cases := summary.concerns.get(Concern.MACHINE_FAULT):
        yield from _concern(Concern.MACHINE_FAULT, cases, "Error: ")


def _concern(concern: Concern, cases: list[Case], prefix: str = "") -> Iterator[str]:
    yield f"{prefix}{concern.heading(len(cases))} {concern.meaning}"
    for student, detail in cases[:_CASES_SHOWN]:
        yield f"  {student.label} ({shorten(detail, _LONGEST_CASE)})"
    if rest := len(cases[_CASES_SHOWN:]):
        yield f"  The dashboard lists {rest:,} more."


def _changes(changes: Changes, out: Path) -> Iterator[str]:
    yield f"{plural(len(changes.moved), 'score')} moved:" if changes.moved else "No score moved."
    for before, row in changes.moved:
        old, new = (_score(score, row.max_score) for score in (before.score, row.score))
        yield f"  {row.student.label}: {old} -> {new}"
    if changes.new:
        yield "New since the last run:"
        yield from (f"  {r.student.label}: {_score(r.score, r.max_score)}" for r in changes.new)
    if changes.gone:
        yield f"No longer in the class (their reports are in {out / RETIRED}):"
        yield from (f"  {last.label}" for last in changes.gone)


def _score(score: float | None, most: float) -> str:
    return "none" if score is None else f"{rounded(score, most):.10g}"
