"""Bring each student's stored results up to date, doing only what has changed."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from grader.classroom import attention
from grader.classroom.edits import EditDetector, Edited
from grader.classroom.gradebook import Row
from grader.classroom.graders import FailedGrader, Grader
from grader.classroom.publishing import Finished
from grader.classroom.store import Graded, Store, StudentResults
from grader.grading.comparison import NotCompared
from grader.grading.job import Grading
from grader.grading.pool import Cancelled
from grader.grading.scoring import score
from grader.model.course import Course, Exercise
from grader.model.fingerprint import result_digests, software_digest
from grader.model.machine import cause_of
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.reports.work import beside_the_answer, work_of
from grader.submissions.finding import find_sources
from grader.submissions.students import Student
from grader.submissions.submission import Submission
from grader.util.digests import digest
from grader.util.errors import GraderError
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
        publish: Callable[[Finished], Row],
        *,
        isolation: str,
        secret: str,
        edits: EditDetector,
        graded: set[str],
        explain: bool = False,
    ) -> None:
        self.faults: dict[str, str] = {}  # the cause of a course fault, by exercise
        self.not_compared: dict[NotCompared, dict[str, list[str]]] = {}  # tests, by exercise
        self.software = software_digest()
        self._course, self._exercises = course, exercises
        self._store, self._publish = store, publish
        self._edits, self._graded, self._explain = edits, graded, explain
        self._first_with: dict[tuple[str, str], str] = {}  # a student's key, by exercise and work
        self._turns: dict[tuple[str, str], threading.Lock] = {}  # so equal work is graded once
        self._unsaved: dict[str, StudentResults] = {}  # of the students who are being graded
        self._secret, self._digests = secret, result_digests(exercises, secret)
        self._conditions = {
            name: digest(each, isolation, store.ledger.regrades.get(name))
            for name, each in self._digests.items()
        }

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
                self._unsaved.pop(student.key, None)
                show_progress(len(rows) / len(students), f"{len(rows):,} of {len(students):,}")

        # First without a grader, so that no process is started unless something has changed.
        for student in students:
            update(student)
        due = [student for student in students if student.key not in rows]
        if due:
            with closing(_started(start_grader)) as grader:
                threaded_map(lambda student: update(student, grader), due, grader.threads)
            # `edits` watches only the files that are quick to look at after each student.
            if result_digests(self._exercises, self._secret) != self._digests:
                raise Edited("The course")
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
            with self._turns.setdefault((name, work), threading.Lock()):
                result = self._of_same_work(name, work, grader)
                result = result or self._grade(grader, exercise, sources[name])
                self._edits.require_unedited(exercise)
                if result.full.status != Status.FAULT:
                    result = record.by_exercise[name] = result.sealed(work, self._conditions[name])
                    self._unsaved[student.key] = record
                    self._first_with.setdefault((name, work), student.key)
            self._graded.add(student.key)
            if result.full.status != Status.FAULT:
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
        for exercise, result in zip(self._exercises, current, strict=True):
            for why, tests in result.second_run.not_compared.items():
                self.not_compared.setdefault(why, {})[exercise.name] = tests
        files = {name: work_of(each, submission) for name, each in sources.items()}
        for each in self._exercises:
            files[each.name] += beside_the_answer(
                sources[each.name], submission, each, self._course.exercises
            )
        was_graded = student.key in self._graded
        return self._publish(
            Finished(student, record, current, last_run, sources, files, remarks, was_graded)
        )

    def _of_same_work(self, name: str, work: str, grader: Grader) -> Graded | None:
        """Return this run's result for the same files under the same names, if it has one."""
        key = self._first_with.get((name, work))
        record = (self._unsaved.get(key) or self._store.load(key)) if key else None
        found = record.by_exercise.get(name) if record else None
        found = found and found.as_read_back()
        return found if found and self._still_holds(found, name, work, grader) else None

    def _still_holds(self, earlier: Graded, name: str, work: str, grader: Grader | None) -> bool:
        is_same_software = earlier.software == self.software or (
            grader is not None and earlier.software in grader.software
        )
        return (
            is_same_software
            and earlier.is_sealed_for(work, self._conditions[name])
            and not earlier.second_run.is_machine_fault
            and not (self._explain and earlier.shown.lacks_explanation)
        )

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


def _started(start: Callable[[], Grader]) -> Grader:
    try:
        return start()
    except (GraderError, OSError) as error:
        if cause := cause_of(error):
            return FailedGrader(cause)
        raise
