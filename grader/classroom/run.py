"""One run of `grade class`, from the download to the last file written."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader.auditing.probers import Probers
from grader.classroom import (
    audit_report,
    changes,
    dashboard,
    doubts,
    feedback,
    gradebook,
    mistakes,
    other_gradebook,
    uploads,
)
from grader.classroom.attention import Case, Concern
from grader.classroom.audit import ClassAudit, Prober
from grader.classroom.audit_report import AuditReport
from grader.classroom.class_results import ClassResults
from grader.classroom.edits import EditDetector, Edited
from grader.classroom.enrolment import Enrolment, enrol
from grader.classroom.gradebook import Row
from grader.classroom.graders import Grader, LocalGrader
from grader.classroom.lateness import extensions
from grader.classroom.lateness.assessment import assess
from grader.classroom.lateness.deadline import Deadline
from grader.classroom.overrides import offer_template, read_overrides
from grader.classroom.publishing import Decisions, Publisher
from grader.classroom.review.class_reviews import ClassReviews
from grader.classroom.roster import read_roster
from grader.classroom.store import LastScore, Store
from grader.grading.comparison import NotCompared
from grader.grading.engine import Engine
from grader.model.course import Course, Exercise, load_course
from grader.model.fingerprint import software_digest
from grader.model.results import Report
from grader.reports.remarks import PRACTICE_SEEDS, without_a_sandbox
from grader.submissions.download import describe, read_download
from grader.submissions.layouts import Layout
from grader.util.errors import CourseError, UsageError
from grader.util.system import all_cores
from grader.util.terminal import ProgressBar, install_command
from grader.util.updating import IfEdited, Updater, keep_copy

if TYPE_CHECKING:
    from grader.classroom.cluster import ClusterGrader

_ATTEMPTS = 3


class ClassOptions(NamedTuple):
    """What the instructor asked `grade class` to do."""

    course: Course
    exercises: Sequence[Exercise]
    submissions: Path
    out: Path
    roster: Path | None
    column: str | None
    isolation: str
    jobs: int | None
    scheduler: str | None
    secret: str
    drafts: bool = False
    pass_at: float | None = None
    regrade: bool = False
    deadline: Deadline | None = None
    explain: bool = False
    audit: bool = False
    compare: Path | None = None


class Summary(NamedTuple):
    """What a run did, for the message at its end."""

    rows: list[Row]
    graded: int
    changes: changes.Changes | None  # None on a first run
    upload: str | None  # the name of the sheet to import
    strays: list[str]
    warnings: list[str]
    faults: dict[str, str]  # the cause of a course fault, by exercise
    concerns: dict[Concern, list[Case]]
    not_compared: dict[NotCompared, dict[str, list[str]]]  # tests, by exercise
    audits: list[AuditReport]
    feedback: Sequence[str] = ()  # the names of the zips to upload
    differences: Sequence[str] = ()  # the lines that compare the scores with another gradebook

    @property
    def has_fault(self) -> bool:
        return bool(self.faults) or Concern.MACHINE_FAULT in self.concerns


def grade_class(options: ClassOptions, say: Callable[[str], None]) -> Summary:
    """Grade the class and write the results.

    If the course changes meanwhile, start again, so that one version of it gives all the scores.
    """
    names, root = [exercise.name for exercise in options.exercises], options.course.root
    graded: set[str] = set()
    warnings: list[str] = []
    for attempt in range(1, _ATTEMPTS + 1):
        edits = EditDetector(root, names, with_folders=attempt < _ATTEMPTS)
        course = load_course(root)  # again, because the detector must be older than what is read
        exercises = _in_the_earlier_order(course.select(names), options.out)
        options = options._replace(course=course, exercises=exercises)
        try:
            return _attempt(options, edits, graded, list(dict.fromkeys(warnings)), say)
        except Edited as edit:
            changed = str(edit)
        options = options._replace(regrade=False)  # the earlier results are out of date already
        warnings.append(
            f"{changed} changed during the run. All the scores are from after that change. If "
            "you undo it, run the same command again."
        )
    raise CourseError(
        f"{changed} changed during the run, after {_ATTEMPTS - 1} other changes. No gradebook was "
        "written. Finish your changes, and run the same command. If a check writes into the "
        "course, make it use `tmp_path` instead."
    )


def _in_the_earlier_order(exercises: list[Exercise], out: Path) -> list[Exercise]:
    """Keep a gradebook's columns in place if the course is reordered, as formulas may use them."""
    with suppress(OSError):  # the run reports a folder that cannot be used
        earlier = Store(out).read_ledger().exercises
        if sorted(earlier) == sorted(exercise.name for exercise in exercises):
            return sorted(exercises, key=lambda exercise: earlier.index(exercise.name))
    return exercises


def _attempt(
    options: ClassOptions,
    edits: EditDetector,
    graded: set[str],
    warnings: list[str],
    say: Callable[[str], None],
) -> Summary:
    """All input is checked before grading starts."""
    course, exercises, out = options.course, options.exercises, options.out
    if fault := next(filter(None, (exercise.fault for exercise in exercises)), None):
        raise CourseError(f"{fault} Nothing {'more ' if graded else ''}was graded or changed.")
    _require_apart(options)
    roster = read_roster(options.roster) if options.roster else None
    other = options.compare and other_gradebook.read_gradebook(options.compare, exercises)
    warnings += other.warnings if other else []
    target = uploads.choose_target(
        roster, options.column, drafts=options.drafts, pass_at=options.pass_at
    )
    warnings += uploads.why_no_target(roster, target)
    if not any(each.points or each.rubric for each in exercises):
        if target:
            raise UsageError(
                f"These exercises have no points, so there is no grade to import into "
                f"{target.roster.kind}. Leave out --roster, or name an exercise that has points."
            )
        warnings.append(
            "These exercises have no points, so every score is 0. The dashboard and the reports "
            "show who passed the checks."
        )
    download = read_download(
        options.submissions,
        exercises,
        others=course.exercises,
        skip=[out, course.root, *filter(None, (options.roster, options.compare))],
        ids={person.id for person in roster.people} if roster else (),
    )
    enrolment = enrol(download, roster, exercises)
    try:
        overrides, more = read_overrides(out, enrolment.students, course, exercises)
        lateness = assess(
            options.deadline, course, exercises, enrolment, download.layout, roster, out
        )
        warnings += [*more, *lateness.warnings]
        store = Store(out)
        with store.locked():
            reviews = ClassReviews(out, enrolment.students, exercises)
            for line in (describe(download), *lateness.lines):
                say(line)
            store.expect_reports(student.label for student in enrolment.students)
            if options.regrade:
                store.outdate(exercise.name for exercise in exercises)
            add_up = partial(
                Report.of, isolation=options.isolation, secret=options.secret, scope=course.scope
            )
            decisions = Decisions(reviews, overrides, lateness.by_key)
            publisher = Publisher(course, exercises, store, decisions, add_up)
            audit = ClassAudit(exercises, publisher.publish)
            results = ClassResults(
                course,
                exercises,
                store,
                audit.publish if options.audit else publisher.publish,
                isolation=options.isolation,
                secret=options.secret,
                edits=edits,
                graded=graded,
                explain=options.explain,
            )
            start = partial(_start_grader, options, results.software, say, warnings.append)
            if options.explain:
                start = partial(_start_explaining, options, start)
            with ProgressBar() as bar:
                rows = results.run(lateness.students, start, bar.show)
                audited = []
                if options.audit:
                    conditions = results.software, options.isolation
                    start_prober = partial(_start_prober, options, say)
                    audited = audit.run(store, conditions, start_prober, edits, bar.show)
            if graded and software_digest() != results.software:
                raise Edited("A library")
            warnings += [*reviews.warnings(), *publisher.override_watch.warnings]
            warnings += publisher.reports.warnings()
            warnings += [*enrolment.warnings, *_caveats(options, publisher)]
            summary = Summary(
                rows,
                graded=sum(row.student.key in graded for row in rows),
                changes=None,
                upload=None,
                strays=download.strays,
                warnings=warnings,
                faults=results.faults,
                concerns=publisher.tally.concerns,
                not_compared=results.not_compared,
                audits=list(map(AuditReport, audited)),
            )
            if other:
                lines = other_gradebook.compare(other, download, rows, exercises, store)
                summary = summary._replace(differences=lines)
            for line in uploads.reminders(target, rows):
                say(line)
            return _publish(options, store, publisher, enrolment, download.layout, target, summary)
    except OSError as error:
        raise UsageError(
            f"{_place(error, out)} cannot be written ({error.strerror or error}). What was graded "
            "is kept. Make room, or close the program that has it open, and run the same command."
        ) from None


def _require_apart(options: ClassOptions) -> None:
    out, course = options.out.resolve(), options.course.root
    if out.exists() and not out.is_dir():
        raise UsageError(f"--out {options.out} is a file. Name a folder.")
    submissions = options.submissions.resolve()
    is_among_work = out.is_relative_to(submissions) and out.parent != submissions
    if is_among_work or any(out.is_relative_to(course / top) for top in ("exercises", "solutions")):
        raise UsageError(
            f"--out {options.out} would mix the results with the submissions or the course. Name "
            "a folder of its own."
        )


def _start_explaining(options: ClassOptions, start: Callable[[], Grader]) -> Grader:
    from grader.classroom.explanations import ExplainingGrader  # most runs never need these
    from grader.explaining.debugging.debugger import Debugger

    def open_debugger() -> Debugger:
        private = [options.submissions, options.out]
        return Debugger(
            options.course, isolation=options.isolation, secret=options.secret, private=private
        )

    return ExplainingGrader(start(), open_debugger, options.jobs)


def _start_grader(
    options: ClassOptions, software: str, say: Callable[[str], None], warn: Callable[[str], None]
) -> Grader:
    if options.scheduler is None:
        engine = Engine(
            options.course,
            isolation=options.isolation,
            jobs=options.jobs,
            secret=options.secret,
            private=[options.submissions, options.out],
            is_for_a_class=True,
        )
        return LocalGrader(engine, software)
    return _join_cluster(options, options.scheduler, say, warn)


def _start_prober(options: ClassOptions, say: Callable[[str], None]) -> Prober:
    if options.scheduler is None:
        private = [options.submissions, options.out]
        return Probers(options.course, options.isolation, private, options.jobs or all_cores())
    return _join_cluster(options, options.scheduler, say, lambda warning: None)  # grading warns


def _join_cluster(
    options: ClassOptions, address: str, say: Callable[[str], None], warn: Callable[[str], None]
) -> ClusterGrader:
    try:
        from grader.classroom.cluster import ClusterGrader
    except ImportError:
        raise UsageError(
            f"--scheduler needs Dask. Run: {install_command('dask[distributed]>=2025.1')}"
        ) from None
    return ClusterGrader(
        address,
        options.course,
        isolation=options.isolation,
        secret=options.secret,
        jobs=options.jobs,
        out=options.out,
        say=say,
        warn=warn,
    )


def _caveats(options: ClassOptions, publisher: Publisher) -> list[str]:
    caveats = []
    if publisher.tally.held_out and not options.secret:
        caveats.append(
            f"{PRACTICE_SEEDS} Students can run those seeds. Set it, and run this again."
        )
    if options.isolation == "process":
        caveats.append(without_a_sandbox())
    if options.course.scope == "visible":
        caveats.append("This course is a handout, with no hidden checks. Pass --course DIR.")
    return caveats


def _publish(
    options: ClassOptions,
    store: Store,
    publisher: Publisher,
    enrolment: Enrolment,
    layout: Layout,
    target: uploads.Target | None,
    summary: Summary,
) -> Summary:
    rows, warnings, ledger = summary.rows, summary.warnings, store.ledger
    names = [exercise.name for exercise in options.exercises]
    changed = changes.compare(ledger.last_scores, rows)
    files: dict[str, bytes | None] = {}
    files[gradebook.FILE] = gradebook.render(rows, names, has_deadline=bool(options.deadline))
    doubtful = uploads.doubtful(target, rows, enrolment)
    if target:
        files[target.file], more = uploads.fill(target, rows, enrolment, names)
        warnings += more
    for name in uploads.FILES.values():
        if name not in files and (store.out / name).exists():
            warnings.append(f"{name} is from an earlier run. Pass --roster to bring it up to date.")
    zips, more = feedback.pack(store.out, rows, layout, target, enrolment)
    files |= {name: None for name in feedback.FILES.values() if name in ledger.files} | zips
    warnings += more
    if options.audit:
        files |= audit_report.files(summary.audits)
    elif (store.out / audit_report.FILE).exists():
        warnings.append("audit.csv is from an earlier run. Pass --audit to bring it up to date.")
    shown = [*(f"Course fault in {name}: {why}" for name, why in summary.faults.items()), *warnings]
    title, tally = options.course.title, publisher.tally
    page = dashboard.render(title, rows, tally, shown, summary.strays, summary.audits)
    files[dashboard.FILE] = page.encode()
    files[mistakes.FILE] = mistakes.render(publisher.tally.mistakes.largest_first())

    is_narrower = changed.gone or set(ledger.exercises) - set(names)
    if is_narrower and (store.out / gradebook.FILE).exists():
        copy = keep_copy(store.out / gradebook.FILE)
        warnings.append(f"The last gradebook had other students or exercises. It is kept as {copy}")
    updater = Updater(store.out, ledger.files, durable=True)
    for name, content in files.items():
        updater.update(name, content, IfEdited.COPY_AND_REPLACE)
    for name, copy in updater.copies.items():
        advice = " Put corrections in overrides.csv." if name == gradebook.FILE else ""
        warnings.append(f"{name} had been edited, and is kept as {copy.name}.{advice}")
    doubts.save(store.out, doubtful)
    offer_template(store.out)
    if options.deadline:
        extensions.offer_template(store.out)
    publisher.override_watch.save()
    changes.retire_reports(store, rows, changed.gone)
    is_first = not ledger.last_scores
    ledger.exercises = names
    ledger.last_scores = {row.student.key: LastScore(row.student.label, row.score) for row in rows}
    store.save_ledger()
    summary = summary._replace(feedback=list(zips))
    return summary._replace(changes=None if is_first else changed, upload=target and target.file)


def _place(error: OSError, out: Path) -> str:
    name = os.fsdecode(error.filename2 or error.filename or out)
    return os.path.dirname(name) if name.endswith(".partial") else name
