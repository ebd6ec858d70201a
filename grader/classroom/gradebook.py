"""A student's line in the gradebook, and `grades.csv`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from grader.classroom.final_score import FinalScore
from grader.classroom.overrides import Override, replaced
from grader.model.results import Report, round_score
from grader.model.statuses import Status
from grader.submissions.students import Student
from grader.util.spreadsheet import Cell, Verbatim, could_run, to_csv
from grader.util.text import shorten

FILE = "grades.csv"
_COLUMNS = ("student", "id", "score", "max_score", "percent", "late", "notes")
_LATE_COLUMNS = ("days_late", "penalty")
_LONGEST_NOTE = 300


class Row(NamedTuple):
    """A student's scores. This is all that stays in memory after their reports are written."""

    student: Student
    score: float | None  # None if a fault, an open review or a doubt leaves it unknown
    max_score: float
    scores: list[tuple[float | None, float]]  # each exercise's, with its maximum
    notes: str
    is_overridden: bool  # is a score set by hand?
    fault: Literal["course", "machine"] | None = None  # if that is why `score` is None
    days_late: int | None = None  # None if that is not known, or there is no deadline
    penalty: float | None = None  # likewise; `score` has already lost these points
    is_adjusted: bool = False  # were points added or taken by hand?

    @property
    def percent(self) -> float | None:
        return self.scaled_to(100)

    def scaled_to(self, points: float) -> float | None:
        if self.score is None or not self.max_score:
            return None
        return rounded(self.score / self.max_score * points, points)


def make_row(
    student: Student, final: FinalScore, overrides: Sequence[Override], remarks: Sequence[str]
) -> Row:
    report, overridden = final.report, replaced(overrides)
    scores = [
        (
            each.score
            if (each.is_known and not student.is_in_doubt) or each.name in overridden
            else None,
            each.max_score,
        )
        for each in report.exercises
    ]
    is_known = "" in overridden or all(score is not None for score, _ in scores)
    notes = notes_on(student, report, [*remarks, *(override.note for override in overrides)])
    row = Row(student, report.score, report.max_score, scores, notes, bool(overridden))
    row = row._replace(is_adjusted=any(each.is_adjustment for each in overrides))
    row = row._replace(days_late=final.days_late)
    if is_known:
        return row._replace(penalty=final.penalty)
    faults = {each.fault for each in report.exercises if each.name not in overridden}
    return row._replace(
        score=None, fault="machine" if "machine" in faults else next(filter(None, faults), None)
    )


def notes_on(student: Student, report: Report, remarks: Sequence[str]) -> str:
    notes = [*student.notes, *remarks]
    missing = [
        each for each in report.exercises if each.status == Status.MISSING and student.source
    ]
    if len(missing) == len(report.exercises):
        notes += [shorten(note, _LONGEST_NOTE) for note in missing[0].notes[:1]]
    elif missing:
        notes.append(f"missing: {', '.join(each.name for each in missing)}")
    return "; ".join(notes)


def rounded(score: float | None, most: float) -> float | None:
    """Round to two decimal places as every report does, but never up to the maximum."""
    return None if score is None else round_score(score, most)


def render(rows: Sequence[Row], exercise_names: Sequence[str], *, has_deadline: bool) -> bytes:
    names = (*_COLUMNS, *exercise_names, *(_LATE_COLUMNS if has_deadline else ()))
    titles = [name if could_run(name) else Verbatim(name) for name in names]
    return to_csv([titles, *(_cells(row)[: len(titles)] for row in rows)])


def _cells(row: Row) -> list[Cell]:
    return [
        row.student.name,
        row.student.id,
        rounded(row.score, row.max_score),
        row.max_score,
        row.percent,
        {True: "yes", False: "", None: "unknown"}[row.student.late],
        row.notes,
        *(rounded(score, most) for score, most in row.scores),
        row.days_late,
        rounded(row.penalty, row.max_score),
    ]
