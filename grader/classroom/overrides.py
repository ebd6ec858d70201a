"""The instructor's own corrections, in `overrides.csv`. The grader never changes that file."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.model.course import Course, Exercise
from grader.model.results import Report, show_score, tidy, total
from grader.submissions.students import Student
from grader.util.errors import UsageError, nearest
from grader.util.files import write_atomically
from grader.util.spreadsheet import (
    Table,
    Verbatim,
    parse_number,
    plain_id,
    read_table,
    to_csv,
    too_many_cells,
    unguarded,
)
from grader.util.text import decode, printable

FILE = "overrides.csv"
_HEADER = ("student", "id", "exercise", "score", "reason")


class Override(NamedTuple):
    """A score that the instructor set by hand."""

    exercise: str  # empty for the total
    score: float
    reason: str


def offer_template(folder: Path) -> None:
    if not (folder / FILE).exists():
        write_atomically(folder / FILE, to_csv([list(map(Verbatim, _HEADER))]))


def read_overrides(
    folder: Path, students: Sequence[Student], course: Course, exercises: Sequence[Exercise]
) -> tuple[dict[str, list[Override]], list[str]]:
    """Return the overrides by student key, and warnings."""
    path = folder / FILE
    if not path.exists():
        return {}, []
    table = read_table(path, _is_header)
    if table is None:
        if decode(path.read_bytes()).strip(' \t\n,;"'):
            raise UsageError(f"{path} needs this header above its rows: {','.join(_HEADER)}")
        return {}, []
    if lines := table.overlong():
        raise too_many_cells(path, lines[0], table.delimiter)
    points = {exercise.name: exercise.points for exercise in exercises}
    points[""] = total(list(points.values()))
    columns = [table.column("student", "name"), *map(table.column, _HEADER[1:])]
    found: dict[str, dict[str, Override]] = {}
    warnings = table.warnings(path)
    index, exercise_named = _Index(students), cache(course.exercise)
    for line, cells in table.rows:
        name, id, exercise, score, reason = (
            "" if c is None else unguarded(cells[c]) for c in columns
        )
        where = f"{path} line {line}"
        try:
            student = index.find(name, id)
            exercise = "" if exercise.lower() in ("", "total") else exercise_named(exercise).name
        except UsageError as error:
            # A name that fits nobody may have been read in the wrong encoding.
            raise UsageError(" ".join([f"{where}: {error}", *table.warnings(path)])) from None
        number = parse_number(score)
        if number is None:
            raise UsageError(f"{where}: the score {score!r} is not a number of points, 0 or more.")
        if not reason:
            raise UsageError(f"{where} has no reason. Add one: the student's report will show it.")
        if exercise not in points:
            warnings.append(f"{where} was not used, as {exercise} is not being graded.")
            continue
        if exercise in found.setdefault(student.key, {}):
            raise UsageError(f"{where} sets a score that an earlier line sets. Keep one of them.")
        if tidy(number) > points[exercise]:
            warnings.append(f"{where} gives {score}, above the maximum of {points[exercise]:g}.")
        found[student.key][exercise] = Override(exercise, tidy(number), printable(reason))
    return {key: list(theirs.values()) for key, theirs in found.items()}, warnings


def apply_overrides(report: Report, overrides: Sequence[Override]) -> Report:
    """Set the scores, and note why. The checks keep what they earned."""
    if not overrides:
        return report
    by_name = {override.exercise: override for override in overrides}
    results = []
    for result in report.exercises:
        if override := by_name.get(result.name):
            note = _note("this score", override, result.score, result.max_score)
            result = replace(result, score=override.score, notes=[*result.notes, note])
        results.append(result)
    score = total([result.score for result in results])
    if override := by_name.get(""):
        note = _note("the total", override, score, report.max_score)
        results[0], score = replace(results[0], notes=[*results[0].notes, note]), override.score
    return replace(report, score=score, exercises=results)


def _note(what: str, override: Override, earned: float, most: float) -> str:
    return (
        f"The instructor changed {what} from {show_score(earned, most)} to "
        f"{show_score(override.score, most)}: {override.reason}"
    )


def _is_header(table: Table) -> bool:
    return table.column("score") is not None and table.column("student", "name", "id") is not None


class _Index:
    """The students, by each way in which a row may name them."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students
        self._by_id: dict[str, list[Student]] = {}
        self._by_name: dict[str, list[Student]] = {}
        for student in students:
            self._by_id.setdefault(plain_id(student.id), []).append(student)
            for name in _names(student):
                self._by_name.setdefault(name, []).append(student)

    def find(self, name: str, id: str) -> Student:
        if not (name or id):
            raise UsageError("it names no student. Copy the name or the id from grades.csv.")
        fitting = (
            self._by_id.get(plain_id(id), []) if id else self._by_name.get(name.casefold(), [])
        )
        if name:
            exact = [s for s in fitting if name in (s.name, s.label)]
            fitting = exact or [s for s in fitting if name.casefold() in _names(s)]
        if len(fitting) == 1:
            return fitting[0]
        who = " with ".join(filter(None, (name and repr(name), id and f"the id {id}")))
        if fitting:
            labels = ", ".join(student.label for student in fitting[:4])
            raise UsageError(f"{who} fits more than one student. Write one of these: {labels}.")
        near = nearest(name, [student.name for student in self._students])
        advice = f"Did you mean {near!r}?" if near and near != name else "Copy it from grades.csv."
        raise UsageError(f"no student fits {who}. {advice}")


def _names(student: Student) -> set[str]:
    return {name.casefold() for name in (student.name, student.label, student.id)}
