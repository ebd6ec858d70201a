"""Bring each student's stored results and reports up to date, doing only what has changed."""

from __future__ import annotations

import os
import threading
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from grader.classroom import attention, dashboard
from grader.classroom.edits import EditDetector
from grader.classroom.final_score import FinalScore, settle
from grader.classroom.gradebook import Row, make_row
from grader.classroom.graders import FailedGrader, Grader
from grader.classroom.lateness.penalty import Lateness
from grader.classroom.override_watch import OverrideWatch
from grader.classroom.overrides import Override
from grader.classroom.store import Graded, Store, StudentResults, report_files
from grader.classroom.tally import Tally
from grader.grading.job import Grading
from grader.grading.pool import Cancelled
from grader.grading.scoring import score
from grader.model.course import Course, Exercise
from grader.model.fingerprint import result_digest, software_digest
from grader.model.machine import cause_of
from grader.model.results import ExerciseResult, Report
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.reports import html, json
from grader.reports.work import WorkFile, work_of
from grader.submissions.finding import find_sources
from grader.submissions.students import Student
from grader.submissions.submission import Submission
from grader.util.digests import digest
from grader.util.errors import GraderError
from grader.util.files import write_atomically
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress

# A student's results are one file, so saving it after each of many exercises would be slow.
_SECONDS_BETWEEN_SAVES = 2


class ClassResults:
    """The results of a class. `run` updates them, and grades only what has changed.

    `run` adds the key of each student whom it grades to `graded`.
    """

    def __init__(
        self,
        course: Course,
        exercises: Sequence[Exercise],
        store: Store,
        overrides: Mapping[str, Sequence[Override]],
        lateness: Mapping[str, Lateness],
        *,
        isolation: str,
        secret: str,
        edits: EditDetector,
        graded: set[str],
    ) -> None:
        self.tally = Tally(exercises)
        self.faults: dict[str, str] = {}  # the cause of a course fault, by exercise
        self.software = software_digest()
        self.override_watch = OverrideWatch(store.out)
        self._course, self._exercises = course, exercises
        self._store, self._overrides, self._lateness = store, overrides, lateness
        self._isolation, self._secret = isolation, secret
        self._edits, self._graded = edits, graded
        self._conditions = {
            each.name: digest(
                result_digest(each, secret), isolation, store.ledger.regrades.get(each.name)
            )
            for each in exercises
        }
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
            with closing(_started(start_grader)) as grader:
                threaded_map(lambda student: update(student, grader), due, grader.threads)
        return [rows[student.key] for student in students]

    def _update(self, student: Student, grader: Grader | None) -> Row | None:
        """Return the student's row, or None if that needs a grader and there is none."""
        record = self._store.load(student.key) or StudentResults()
        if grader is None and not record.by_exercise:
            return None
        submission, sources = self._find(student)
        last_run = dict(record.by_exercise)
        current, remarks, saved_at = [], [], time.monotonic()
        for exercise in self._exercises:
            name = exercise.name
            work, earlier = digest(sources[name]), record.by_exercise.get(name)
            if earlier and self._still_holds(earlier, name, work, grader):
                current.append(earlier)
                continue
            if grader is None:
                return None
            result = self._grade(grader, exercise, sources[name])
            self._edits.require_unedited(exercise)
            self._graded.add(student.key)
            if result.full.status != Status.FAULT:
                result = record.by_exercise[name] = result.sealed(work, self._conditions[name])
                if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    self._store.save(student.key, record)
                    saved_at = time.monotonic()
            elif result.full.fault != "machine":
                self.faults.setdefault(name, attention.cause_of(result.full))
                if earlier and earlier.work == work:
                    result = earlier
                    remarks.append(f"course fault in {name}: the earlier score is kept")
                else:
                    remarks.append(f"course fault in {name}: no score yet")
            current.append(result)
        files = {name: work_of(each, submission) for name, each in sources.items()}
        return self._publish(student, record, current, last_run, sources, files, remarks)

    def _still_holds(self, earlier: Graded, name: str, work: str, grader: Grader | None) -> bool:
        is_same_software = earlier.software == self.software or (
            grader is not None and earlier.software in grader.software
        )
        return (
            is_same_software
            and earlier.is_sealed_for(work, self._conditions[name])
            and not earlier.second_opinion.is_machine_fault
        )

    def _publish(
        self,
        student: Student,
        record: StudentResults,
        current: list[Graded],
        last_run: dict[str, Graded],
        sources: dict[str, Sources],
        work: dict[str, list[WorkFile]],
        remarks: list[str],
    ) -> Row:
        """Make the student's row, and write their reports and their record if those differ."""
        concerns = attention.concerns_of(student, current, sources)
        remarks = [*remarks, *attention.notes(concerns)]
        overrides, lateness = self._overrides.get(student.key, ()), self._lateness.get(student.key)
        earned = self._report([result.shown for result in current])
        shown = settle(earned, overrides, lateness)
        row = make_row(student, shown, overrides, remarks)
        graded = [result.digest or result for result in current]
        content = digest(graded, overrides, row.notes, student.name, student.late, earned.scope)
        content = digest(content, lateness, work)
        if student.key in self._graded or record.published != self._stamp(student, content):
            full = settle(self._report([result.full for result in current]), overrides, lateness)
            try:
                self._write_reports(row, shown, full, work)
                record.published = self._stamp(student, content)
            finally:
                if record.by_exercise:
                    self._store.save(student.key, record)
        with self._guard:
            self.tally.add(student, [result.full for result in current], concerns, sources)
            if overrides:
                self.override_watch.look(row, overrides, earned, current, last_run)
        return row

    def _find(self, student: Student) -> tuple[Submission, dict[str, Sources]]:
        alone, others = len(self._exercises) == 1, self._course.exercises
        try:
            submission = student.open()
            return submission, {
                exercise.name: find_sources(submission, exercise, alone=alone, others=others)
                for exercise in self._exercises
            }
        except Exception as error:  # nobody knows what is in this work, so it cannot be a zero
            if os.environ.get("GRADER_DEBUG"):
                raise
            cause = cause_of(error) or f"The grader could not read this submission: {error!a}"
            return Submission({}), {e.name: Sources(unreadable=cause) for e in self._exercises}

    def _grade(self, grader: Grader, exercise: Exercise, sources: Sources) -> Graded:
        try:
            return grader.grade(exercise, sources)
        except Cancelled:
            raise
        except Exception as error:
            self._edits.require_unedited(exercise)
            cause = cause_of(error)
            # After any other GraderError, the next submission would fail in the same way.
            if not cause and (isinstance(error, GraderError) or os.environ.get("GRADER_DEBUG")):
                raise
            cause = cause or f"The grader failed on this submission: {error!a}"
            return Graded(score(Grading(exercise, Sources(), fault=cause, is_machine_fault=True)))

    def _report(self, results: list[ExerciseResult]) -> Report:
        return Report.of(results, self._isolation, self._secret, self._course.scope)

    def _write_reports(
        self, row: Row, shown: FinalScore, full: FinalScore, work: dict[str, list[WorkFile]]
    ) -> None:
        student = row.student
        late = "Handed in late." if student.late and not row.days_late else ""
        notes = filter(None, [late, *full.steps, row.notes])
        contents = (
            json.render(shown.with_steps()),
            html.render(shown.report, title=f"Results for {student.name}", notes=shown.steps),
            html.render(
                full.report,
                title=student.name,
                work=work,
                notes=list(notes),
                home=f"../{dashboard.FILE}",
            ),
        )
        for name, content in zip(report_files(student.label), contents, strict=True):
            write_atomically(self._store.out / name, content)

    def _stamp(self, student: Student, content: str) -> str:
        """Include the files, so that a report is rewritten after an edit or a power cut."""
        try:
            reports = [
                (self._store.out / name).read_bytes() for name in report_files(student.label)
            ]
        except OSError:
            return "absent"
        return digest(content, list(map(zlib.crc32, reports)))


def _started(start: Callable[[], Grader]) -> Grader:
    try:
        return start()
    except (GraderError, OSError) as error:
        if cause := cause_of(error):
            return FailedGrader(cause)
        raise
