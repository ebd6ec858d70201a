"""Bring each student's stored results and reports up to date, doing only what has changed."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from grader.classroom.gradebook import Row, make_row
from grader.classroom.graders import Grader
from grader.classroom.overrides import Override, apply_overrides
from grader.classroom.store import Graded, Store, StudentResults, report_files
from grader.classroom.tally import Tally
from grader.grading.job import Grading
from grader.grading.pool import Cancelled
from grader.grading.scoring import score
from grader.model.course import Course, Exercise
from grader.model.fingerprint import result_digest, software_digest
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


class ClassResults:
    """The results of a class. `run` updates them, and grades only what has changed."""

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
        self.graded = 0  # how many students had no valid stored results
        self.faults: dict[str, str] = {}  # a cause, by exercise
        self._course, self._exercises = course, exercises
        self._store, self._overrides = store, overrides
        self._isolation = isolation
        self._secret = secret
        software = software_digest()
        self._checks = {e.name: (result_digest(e, secret), software) for e in exercises}
        self._guard = threading.Lock()

    def run(
        self,
        students: Sequence[Student],
        start_grader: Callable[[], Grader],
        show_progress: ShowProgress,
    ) -> list[Row]:
        rows: dict[str, Row] = {}

        def update(student: Student, grader: Grader | None = None) -> None:
            if row := self._update(student, grader):
                rows[student.key] = row
                show_progress(len(rows) / len(students), f"{len(rows):,} of {len(students):,}")

        # First without a grader, so that no process is started unless something has changed.
        for student in students:
            update(student)
        due = [student for student in students if student.key not in rows]
        if due:
            with closing(start_grader()) as grader:
                threaded_map(lambda student: update(student, grader), due, grader.threads)
        self.graded = len(due)
        return [rows[student.key] for student in students]

    def _update(self, student: Student, grader: Grader | None) -> Row | None:
        """Return the student's row, or None if that needs a grader and there is none."""
        record = self._store.load(student.key) or StudentResults()
        if grader is None and not record.by_exercise:
            return None
        sources = self._find(student)
        remarks = []
        for exercise in self._exercises:
            name = exercise.name
            wanted = digest(self._checks[name], sources[name], self._isolation)
            earlier = record.by_exercise.get(name)
            if earlier and earlier.digest == wanted:
                continue
            if grader is None:
                return None
            result = self._grade(grader, exercise, sources[name])
            if result.full.status != Status.FAULT:
                record.by_exercise[name] = Graded(result.shown, result.unredacted, wanted)
                if exercise is not self._exercises[-1]:
                    self._store.save(student.key, record)  # the last is saved with the reports
                continue
            self.faults.setdefault(name, _cause(result.full))
            if earlier and earlier.full.status != Status.FAULT:
                remarks.append(f"course fault in {name}: the earlier score is kept")
            else:
                record.by_exercise[name] = result  # with no digest, so it is tried again
                remarks.append(f"course fault in {name}: no score yet")

        current = [record.by_exercise[exercise.name] for exercise in self._exercises]
        overrides = self._overrides.get(student.key, ())
        shown = apply_overrides(self._report([result.shown for result in current]), overrides)
        row = make_row(student, shown, overrides, remarks)
        graded = [result.digest for result in current]
        content = digest(graded, overrides, row.notes, student.name, student.late, shown.scope)
        if grader or record.published != self._stamp(student, content):
            full = apply_overrides(self._report([result.full for result in current]), overrides)
            self._write_reports(row, shown, full, sources)
            record.published = self._stamp(student, content)
            self._store.save(student.key, record)
        with self._guard:
            self.tally.add(student, [result.full for result in current])
        return row

    def _find(self, student: Student) -> dict[str, Sources]:
        alone, others = len(self._exercises) == 1, self._course.exercises
        try:
            submission = student.open()
            return {
                exercise.name: find_sources(submission, exercise, alone=alone, others=others)
                for exercise in self._exercises
            }
        except Exception as error:  # any error here affects only this student
            cause = f"The submission cannot be read ({type(error).__name__})."
            return {e.name: Sources(absent=dict.fromkeys(e.files, cause)) for e in self._exercises}

    def _grade(self, grader: Grader, exercise: Exercise, sources: Sources) -> Graded:
        try:
            return grader.grade(exercise, sources)
        except (GraderError, Cancelled, OSError):
            raise  # the submission did not cause this, so the next one would fail too
        except Exception as error:
            if os.environ.get("GRADER_DEBUG"):
                raise
            cause = f"The grader failed on this submission: {error!r}"
            return Graded(score(Grading(exercise, Sources(), fault=cause)))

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
        """Include the files' sizes and times, so that a deleted or edited report is rewritten."""
        try:
            facts = [os.stat(f"{self._store.out}/{name}") for name in report_files(student.label)]
        except OSError:
            return "absent"
        return digest(content, [(each.st_size, each.st_mtime_ns) for each in facts])


def _cause(result: ExerciseResult) -> str:
    messages = [check.message for check in result.checks if check.status == Status.FAULT]
    return next(filter(None, [*messages, *reversed(result.notes)]), "")
