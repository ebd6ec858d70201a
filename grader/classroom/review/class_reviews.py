"""Bring the reviews into one run of `grade class`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.classroom.review.assessment import Flag, flags_of
from grader.classroom.review.folios import Answer, Version, load_folio
from grader.classroom.review.sheets import Entry, Sheets
from grader.classroom.review.stamps import Stamps
from grader.model.course import Exercise
from grader.submissions.students import Student


class ClassReviews:
    """The entries of all the sheets, as they are when the run starts."""

    def __init__(
        self, out: Path, students: Sequence[Student], exercises: Sequence[Exercise]
    ) -> None:
        self._out = out
        rubrics = {exercise.name: exercise.rubric for exercise in exercises}
        entries, self.warnings = Sheets(out, students, rubrics).read()
        self._stamps = Stamps(out)
        self.warnings += self._stamps.warnings
        self._by_student: dict[str, dict[str, list[Entry]]] = {}
        for entry in entries:
            student, exercise, _ = entry.place
            self._by_student.setdefault(student, {}).setdefault(exercise, []).append(entry)

    def stamp_new_entries(self) -> None:
        """Do this before any folio is replaced, since the reviewers were reading the old ones."""
        versions: dict[Entry, Version] = {}
        for label, by_exercise in self._by_student.items():
            new = [e for own in by_exercise.values() for e in own if not self._stamps.has(e)]
            if new and (folio := load_folio(self._out, label)):
                shown = (e for e in new if e.place.exercise in folio.answers)
                versions |= {e: folio.answers[e.place.exercise].version for e in shown}
        self._stamps.add(versions)

    def entries(self, student: Student) -> Mapping[str, Sequence[Entry]]:
        """Return a student's entries, by exercise."""
        return self._by_student.get(student.label, {})

    def flags(self, student: Student, answer: Answer) -> list[Flag]:
        entries = self.entries(student).get(answer.result.name, ())
        version = answer.version if entries else Version("", "")
        has_changed = any(self._stamps.is_outdated(entry, version) for entry in entries)
        return flags_of(answer.result.status, answer.rubric, entries, has_changed)
