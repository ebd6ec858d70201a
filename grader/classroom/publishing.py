"""From one student's results to their row in the gradebook and their reports."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.classroom import attention, dashboard
from grader.classroom.attention import Concern
from grader.classroom.changes import ReportWriter
from grader.classroom.final_score import FinalScore, settle
from grader.classroom.gradebook import Row, make_row, notes_on
from grader.classroom.lateness.penalty import Lateness
from grader.classroom.override_watch import OverrideWatch
from grader.classroom.overrides import Override, replaced
from grader.classroom.review.assessment import Assessment, Flag
from grader.classroom.review.class_reviews import ClassReviews
from grader.classroom.review.folios import Answer, Folio
from grader.classroom.store import Graded, Store, StudentResults, report_files
from grader.classroom.tally import Tally
from grader.model.course import Course, Exercise
from grader.model.results import ExerciseResult, Report
from grader.model.sources import Sources
from grader.reports import html, json
from grader.reports.work import WorkFile
from grader.submissions.students import Student
from grader.util.digests import digest
from grader.util.files import write_atomically

_CONCERNS = {
    Flag.RUBRIC_CHANGED: Concern.RUBRIC_CHANGED,
    Flag.NEW_IN_GROUP: Concern.CHANGED_SINCE_REVIEW,
    Flag.DISPUTED: Concern.DISPUTED,
    Flag.CHANGED: Concern.CHANGED_SINCE_REVIEW,
    Flag.UNREVIEWED: Concern.UNREVIEWED,
}


class Decisions(NamedTuple):
    """What changes a score after the checks. The mappings are by student key."""

    reviews: ClassReviews
    overrides: Mapping[str, Sequence[Override]]
    lateness: Mapping[str, Lateness]


class Finished(NamedTuple):
    """One student whose results are up to date. The mappings are by exercise, in order."""

    student: Student
    record: StudentResults
    results: list[Graded]
    last_run: dict[str, Graded]
    sources: dict[str, Sources]
    work: dict[str, list[WorkFile]]
    remarks: list[str]
    was_graded: bool  # in this run?


class Publisher:
    """Makes each student's row, and writes their reports and their record if those differ."""

    def __init__(
        self,
        course: Course,
        exercises: Sequence[Exercise],
        store: Store,
        decisions: Decisions,
        add_up: Callable[[list[ExerciseResult]], Report],
    ) -> None:
        self.tally = Tally(exercises)
        self.override_watch = OverrideWatch(store.out)
        self.reports = ReportWriter(store.out)
        self._exercises, self._store = exercises, store
        self._decisions, self._add_up = decisions, add_up
        self._root = course.root
        self._assignment = f"{course.title}: {dashboard.named(exercises)}"
        self._guard = threading.Lock()

    def publish(self, finished: Finished) -> Row:
        student, record, results = finished.student, finished.record, finished.results
        overrides = self._decisions.overrides.get(student.key, ())
        lateness = self._decisions.lateness.get(student.key)
        answers = {
            each.name: Answer(
                result.full,
                each.rubric,
                finished.work[each.name],
                is_set_by_hand=bool(replaced(overrides) & {each.name, ""}),
            )
            for each, result in zip(self._exercises, results, strict=True)
        }
        assessed = [self._decisions.reviews.assess(student, each) for each in answers.values()]
        reviews = [assessment for assessment, _ in assessed]
        folio = Folio(name=student.name, id=student.id, answers=answers)
        concerns = attention.concerns_of(student, results, finished.sources)
        concerns |= _review_concerns([flags for _, flags in assessed])
        if student.is_in_doubt and not all(each.is_set_by_hand for each in answers.values()):
            concerns[Concern.IN_DOUBT] = "no score yet"
        earned = self._reviewed(reviews, [self._public(result.shown) for result in results])
        shown = settle(earned, overrides, lateness)
        remarks = [*finished.remarks, *attention.notes(concerns)]
        remarks += attention.unusable_files(finished.sources)
        row = make_row(student, shown, overrides, remarks)
        content = digest(
            [result.digest or result for result in results],
            [result.rubric for result in earned.exercises],
            (overrides, lateness, finished.work, earned.scope),
            (self._assignment, row.notes, student.title, student.id, student.late),
        )
        if finished.was_graded or record.published != self._stamp(student, content):
            full = settle(self._reviewed(reviews, [r.full for r in results]), overrides, lateness)
            try:
                self._write_reports(record, row, shown, full, folio, remarks)
                record.published = self._stamp(student, content)
            finally:
                if record.by_exercise:
                    self._store.save(student.key, record)
        with self._guard:
            self.tally.add(student, [result.full for result in results], concerns, finished.sources)
            if overrides:
                self.override_watch.look(row, overrides, earned, results, finished.last_run)
        return row

    def _public(self, result: ExerciseResult) -> ExerciseResult:
        """Where the instructor keeps the course is not for students to read."""
        if not result.fault:
            return result

        def relative(text: str) -> str:
            for root in (self._root.resolve(), self._root.absolute()):
                text = text.replace(repr(f"{root}{os.sep}")[1:-1], "").replace(
                    f"{root}{os.sep}", ""
                )
            return text

        checks = [replace(check, message=relative(check.message)) for check in result.checks]
        return replace(result, notes=list(map(relative, result.notes)), checks=checks)

    def _reviewed(self, reviews: Sequence[Assessment], results: list[ExerciseResult]) -> Report:
        return self._add_up(list(map(Assessment.added_to, reviews, results)))

    def _write_reports(
        self,
        record: StudentResults,
        row: Row,
        shown: FinalScore,
        full: FinalScore,
        folio: Folio,
        remarks: list[str],
    ) -> None:
        student = row.student
        notes = notes_on(student, shown.report, remarks)  # the report has the overrides' reasons
        late = "Handed in late." if student.late and not row.days_late else ""
        arrival = late if student.source else "No work was found under this name."
        work = {name: answer.files for name, answer in folio.answers.items()}
        contents = (
            json.render(shown.with_steps()),
            html.render(
                shown.report,
                title=f"Results for {student.title}",
                assignment=self._assignment,
                work=html.commented(shown.report, work),
                notes=list(filter(None, [arrival, *shown.steps])),
            ),
            html.render(
                full.report,
                title=student.title,
                assignment=self._assignment,
                work=work,
                notes=list(filter(None, [arrival, *full.steps, notes])),
                home=f"../{dashboard.FILE}",
            ),
        )
        folio = self._decisions.reviews.with_earlier_work(student, folio)
        *reports, folio_file = report_files(student.label)
        self.reports.write(record, dict(zip(reports, map(str.encode, contents), strict=True)))
        write_atomically(self._store.out / folio_file, msgspec.json.encode(folio))

    def _stamp(self, student: Student, content: str) -> str:
        """Include the files, so that a report is rewritten after an edit or a power cut."""
        try:
            reports = [
                (self._store.out / name).read_bytes() for name in report_files(student.label)
            ]
        except OSError:
            return "absent"
        return digest(content, list(map(zlib.crc32, reports)))


def _review_concerns(flagged: Sequence[Mapping[Flag, str]]) -> dict[Concern, str]:
    found: dict[Concern, list[str]] = {}
    for flags in flagged:
        for flag, detail in flags.items():
            found.setdefault(_CONCERNS[flag], []).append(detail)
    return {concern: ", ".join(details) for concern, details in found.items()}
