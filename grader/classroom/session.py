"""Bring each student's stored results and reports up to date, doing only what has changed."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from grader.classroom.gradebook import Row, make_row
from grader.classroom.graders import Marker
from grader.classroom.overrides import Override, apply_overrides
from grader.classroom.store import Marks, Record, Store
from grader.classroom.tally import Tally
from grader.grading.job import Grading
from grader.grading.pool import Cancelled
from grader.grading.scoring import score
from grader.model.course import Course, Exercise
from grader.model.fingerprint import checks_digest
from grader.model.results import ExerciseResult, Report
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.reports import html, json
from grader.submissions.finding import find_sources
from grader.submissions.students import Student
from grader.util.digests import digest
from grader.util.errors import GraderError
from grader.util.files import write_atomically
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress


class Session:
    def __init__(
        self,
        course: Course,
        exercises: Sequence[Exercise],
        store: Store,
        overrides: Mapping[str, Sequence[Override]],
        *,
        isolation: str,
        secret: str,
    ) -> None:
        self.tally = Tally(exercises)
        self.graded = 0  # students, as against those whose stored results still held
        self.faults: dict[str, str] = {}  # a cause, by exercise
        self._course, self._exercises = course, exercises
        self._store, self._overrides = store, overrides
        self._isolation = isolation
        self._secret = secret
        self._checks = {exercise.name: checks_digest(exercise, secret) for exercise in exercises}
        self._guard = threading.Lock()

    def run(
        self,
        students: Sequence[Student],
        start_marker: Callable[[], Marker],
        show_progress: ShowProgress,
    ) -> list[Row]:
        rows: dict[str, Row] = {}

        def settle(student: Student, marker: Marker | None = None) -> None:
            if row := self._settle(student, marker):
                rows[student.key] = row
                show_progress(len(rows) / len(students), f"{len(rows):,} of {len(students):,}")

        # First without a marker, so that no process is started unless something has changed.
        for student in students:
            settle(student)
        due = [student for student in students if student.key not in rows]
        if due:
            with closing(start_marker()) as marker:
                threaded_map(lambda student: settle(student, marker), due, marker.threads)
        self.graded = len(due)
        return [rows[student.key] for student in students]

    def _settle(self, student: Student, marker: Marker | None) -> Row | None:
        """Return the student's row, or None if that needs a marker and there is none."""
        record = self._store.load(student.key) or Record()
        if marker is None and not record.marks:
            return None
        sources = self._find(student)
        remarks = []
        for exercise in self._exercises:
            name = exercise.name
            wanted = digest(self._checks[name], sources[name], self._isolation)
            earlier = record.marks.get(name)
            if earlier and earlier.digest == wanted:
                continue
            if marker is None:
                return None
            marks = self._mark(marker, exercise, sources[name])
            if marks.full.status != Status.FAULT:
                record.marks[name] = Marks(marks.shown, marks.unredacted, wanted)
                if exercise is not self._exercises[-1]:
                    self._store.save(student.key, record)  # the last is saved with the reports
                continue
            self.faults.setdefault(name, _cause(marks.full))
            if earlier and earlier.full.status != Status.FAULT:
                remarks.append(f"course fault in {name}: the earlier score is kept")
            else:
                record.marks[name] = marks  # with no digest, so it is tried again
                remarks.append(f"course fault in {name}: no score yet")

        current = [record.marks[exercise.name] for exercise in self._exercises]
        overrides = self._overrides.get(student.key, ())
        shown = apply_overrides(self._report([marks.shown for marks in current]), overrides)
        row = make_row(student, shown, overrides, remarks)
        graded = [marks.digest for marks in current]
        content = digest(graded, overrides, row.notes, student.name, student.late, shown.scope)
        if marker or record.published != self._stamp(student, content):
            full = apply_overrides(self._report([marks.full for marks in current]), overrides)
            self._write_reports(row, shown, full, sources)
            record.published = self._stamp(student, content)
            self._store.save(student.key, record)
        with self._guard:
            self.tally.add(student, [marks.full for marks in current])
        return row

    def _find(self, student: Student) -> dict[str, Sources]:
        alone, others = len(self._exercises) == 1, self._course.exercises
        try:
            submission = student.open()
            return {
                exercise.name: find_sources(submission, exercise, alone=alone, others=others)
                for exercise in self._exercises
            }
        except Exception as error:  # whatever it is, it costs only this row
            cause = f"The submission cannot be read ({type(error).__name__})."
            return {e.name: Sources(absent=dict.fromkeys(e.files, cause)) for e in self._exercises}

    def _mark(self, marker: Marker, exercise: Exercise, sources: Sources) -> Marks:
        try:
            return marker.mark(exercise, sources)
        except (GraderError, Cancelled, OSError):
            raise  # not this submission's doing, and the next would fare no better
        except Exception as error:
            if os.environ.get("GRADER_DEBUG"):
                raise
            cause = f"The grader failed on this submission: {error!r}"
            return Marks(score(Grading(exercise, Sources(), fault=cause)))

    def _report(self, results: list[ExerciseResult]) -> Report:
        return Report.of(results, self._isolation, self._secret, self._course.scope)

    def _write_reports(
        self, row: Row, shown: Report, full: Report, sources: dict[str, Sources]
    ) -> None:
        student = row.student
        notes = filter(None, ["Handed in late." if student.late else "", row.notes])
        contents = (
            json.render(shown),
            html.render(shown, title=f"Results for {student.name}"),
            html.render(full, title=student.name, sources=sources, notes=list(notes)),
        )
        for name, content in zip(report_files(student.label), contents, strict=True):
            write_atomically(self._store.out / name, content)

    def _stamp(self, student: Student, content: str) -> str:
        """Cover the files too, so that a report which was deleted or replaced is written again."""
        try:
            facts = [os.stat(f"{self._store.out}/{name}") for name in report_files(student.label)]
        except OSError:
            return "absent"
        return digest(content, [(each.st_size, each.st_mtime_ns) for each in facts])


def report_files(label: str) -> tuple[str, str, str]:
    return f"reports/{label}.json", f"reports/{label}.html", f"instructor/{label}.html"


def _cause(result: ExerciseResult) -> str:
    messages = [check.message for check in result.checks if check.status == Status.FAULT]
    return next(filter(None, [*messages, *reversed(result.notes)]), "")
