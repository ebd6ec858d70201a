"""Decide each student's lateness, and tell the instructor what that rests on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.classroom.enrolment import Enrolment
from grader.classroom.lateness import extensions
from grader.classroom.lateness.deadline import Deadline
from grader.classroom.lateness.extensions import Extension
from grader.classroom.lateness.handed_in import STAMP, WORKSHEET, HandedIn, TimeFinder
from grader.classroom.lateness.penalty import Lateness, days_late
from grader.classroom.roster import Roster
from grader.model.course import Course, Exercise, LateSettings
from grader.submissions.layouts import Layout
from grader.submissions.students import Student
from grader.util.text import first_few, plural
from grader.util.times import UnclearTime, read_time, show_time

_MOST_LIKELY_DAYS = 90
_ADD_TIMES = "Give the times in a `submitted` column of the roster"
_WHERE_TIMES_ARE = {
    Layout.CANVAS: "A Canvas download holds no times, only the mark LATE, and the grader does not "
    f"guess. {_ADD_TIMES}, or let Canvas take the penalty.",
    Layout.MOODLE: f"A Moodle download holds no times. {_ADD_TIMES}, or pass Moodle's grading "
    "worksheet, in English, as --roster.",
}
_CANVAS_PENALTY = (
    "Canvas may take its own late penalty from an imported grade, so late work could lose points "
    "twice. Before you import, turn off the late policy in the settings of Canvas's gradebook."
)


class Assessment(NamedTuple):
    """The lateness of a class."""

    students: list[Student]  # with `late` brought up to date
    by_key: dict[str, Lateness]  # empty if there is no deadline
    lines: list[str]  # for the terminal
    warnings: list[str]


class _Case(NamedTuple):
    """A student who handed in work. Their `late` is still the platform's own mark."""

    student: Student
    handed_in: HandedIn
    lateness: Lateness


def assess(
    deadline: Deadline | None,
    course: Course,
    exercises: Sequence[Exercise],
    enrolment: Enrolment,
    layout: Layout,
    roster: Roster | None,
    out: Path,
) -> Assessment:
    """Raises UsageError if a time that the instructor typed is unclear."""
    students = enrolment.students
    if deadline is None:
        return Assessment(students, {}, [], list(_without_a_deadline(course, out)))
    settings = course.late or LateSettings()
    extended, warnings = extensions.read_extensions(out, students, deadline)
    finder = TimeFinder(deadline, layout, roster, exercises)
    by_key, cases = {student.key: Lateness(0) for student in students}, []
    for student in students:
        if student.source:
            handed_in = finder.find(student, enrolment.people.get(student.key))
            by_key[student.key] = _judge(handed_in, extended.get(student.key), deadline, settings)
            cases.append(_Case(student, handed_in, by_key[student.key]))
    if not _has_a_penalty(settings):
        warnings.append(
            "Late work loses no points, because course.toml sets no penalty. To take one, set "
            "`percent_per_day` under [late]."
        )
    elif Layout.CANVAS in (layout, roster and roster.kind):
        warnings.append(_CANVAS_PENALTY)
    warnings += _unknown_times(cases, layout)
    warnings += _doubtful_times(cases, deadline, roster)
    warnings += _earlier_attempts(cases, extended, deadline)
    warnings += _groups_partly_extended(cases, extended)
    students = [_marked(student, by_key[student.key]) for student in students]
    return Assessment(students, by_key, [_overview(cases, deadline)], warnings)


def _judge(
    handed_in: HandedIn, extension: Extension | None, deadline: Deadline, settings: LateSettings
) -> Lateness:
    """An inexact time is enough if every moment that it may stand for gives the same answer."""
    due, zone = extension.due if extension else deadline.due, deadline.zone
    days = {days_late(moment, due, zone, settings.grace_minutes) for moment in handed_in.moments}
    shown = [show_time(moment, zone) for moment in handed_in.moments]
    return Lateness(
        min(days) if len(days) == 1 else None,
        settings,
        submitted=f"a time from {shown[0]} to {shown[-1]}" if shown[1:] else "".join(shown),
        due=show_time(due, zone),
        extension=extension.reason if extension else None,
        doubt="" if len(days) == 1 else handed_in.doubt,
    )


def _marked(student: Student, lateness: Lateness) -> Student:
    late = student.late if lateness.days is None else lateness.days > 0
    return student._replace(late=late, notes=(*student.notes, *lateness.notes()))


def _has_a_penalty(settings: LateSettings) -> bool:
    return bool(settings.percent_per_day) or settings.max_days is not None


def _overview(cases: Sequence[_Case], deadline: Deadline) -> str:
    days = [case.lateness.days for case in cases]
    counts = f"{days.count(0):,} on time, {sum(map(bool, days)):,} late"
    counts += f", {days.count(None):,} not known" if None in days else ""
    sources = " and ".join(sorted({case.handed_in.source for case in cases} - {""}))
    return f"Due {show_time(deadline.due, deadline.zone)}: {counts}." + (
        f" The times are from {sources}." if sources else ""
    )


def _without_a_deadline(course: Course, out: Path) -> Iterator[str]:
    if course.late and _has_a_penalty(course.late):
        yield "No late penalty was taken, although course.toml has [late]. To take it, add --due."
    if extensions.has_rows(out):
        yield f"{out / extensions.FILE} was not used, because there is no --due."


def _unknown_times(cases: Sequence[_Case], layout: Layout) -> Iterator[str]:
    by_doubt: dict[str, list[_Case]] = {}
    for case in cases:
        if case.lateness.days is None:
            by_doubt.setdefault(case.lateness.doubt, []).append(case)
    for doubt, theirs in by_doubt.items():
        marked = [case for case in theirs if case.student.late]
        yield (
            f"It is not known whether the work of {_who(theirs)} is late, because {doubt}. No "
            f"penalty was taken. {_WHERE_TIMES_ARE.get(layout, f'{_ADD_TIMES}.')}"
            + (f" {layout} marks {_who(marked)} as late." if marked else "")
        )


def _doubtful_times(
    cases: Sequence[_Case], deadline: Deadline, roster: Roster | None
) -> Iterator[str]:
    timed = [case for case in cases if case.lateness.days is not None]
    zoned = [case.handed_in.names_a_zone for case in timed]
    is_extended = any(case.lateness.extension is not None for case in timed)
    if not deadline.is_zone_given and (
        (not all(zoned) or is_extended) if deadline.is_anchored else any(zoned)
    ):
        yield (
            f"Times that name no zone were read in {deadline.zone}. If that is not the time zone "
            "of your course, add one, as in --timezone Europe/Berlin."
        )
    ordinary = [case for case in timed if case.lateness.extension is None]
    if spared := [case for case in ordinary if case.student.late and _is_before(case, deadline)]:
        yield (
            f"The platform marks the work of {_who(spared)} as late, but its time is not after "
            "--due, so no penalty was taken. Check --due and --timezone."
        )
    can_tell = roster and roster.worksheet and roster.worksheet.language
    late = [case for case in ordinary if case.lateness.days and case.handed_in.source == WORKSHEET]
    if can_tell and (unmarked := [case for case in late if not case.student.late]):
        yield (
            f"The work of {_who(unmarked)} was counted as late, but Moodle does not mark it so. "
            f"Check --due. If you gave an extension in Moodle, add it to {extensions.FILE} too."
        )
    if far := [case for case in timed if _days_from(case, deadline) > _MOST_LIKELY_DAYS]:
        yield (
            f"The work of {_who(far)} was handed in more than {_MOST_LIKELY_DAYS} days before or "
            "after --due. Check the year and the month."
        )
    stamped = [case for case in timed if case.handed_in.source == STAMP]
    if 0 < len(stamped) <= len(cases) / 2:
        yield (
            f"Only the work of {_who(stamped)} takes its time from a {STAMP}. If nbgrader did not "
            f"write that file, a student may have. {_ADD_TIMES}."
        )


def _is_before(case: _Case, deadline: Deadline) -> bool:
    """A time that is given to the minute may be up to 59 seconds after a deadline of 23:59."""
    return case.handed_in.moments[-1] < deadline.due


def _days_from(case: _Case, deadline: Deadline) -> int:
    return abs(case.handed_in.moments[0] - deadline.due).days


def _earlier_attempts(
    cases: Sequence[_Case], extended: Mapping[str, Extension], deadline: Deadline
) -> Iterator[str]:
    found = []
    for case in cases:
        student, _, lateness = case
        if lateness.days and student.submitted.first:
            with suppress(UnclearTime):
                first = HandedIn(read_time(student.submitted.first).moments(deadline.zone))
                if _judge(first, extended.get(student.key), deadline, lateness.settings).days == 0:
                    found.append(case)
    if found:
        yield (
            f"For {_who(found)}, the last attempt was graded and is late, but an earlier attempt "
            "was on time. To grade that one, take the later attempts out of the download."
        )


def _groups_partly_extended(
    cases: Sequence[_Case], extended: Mapping[str, Extension]
) -> Iterator[str]:
    works = {case.student.source for case in cases if case.student.key in extended}
    others = (case for case in cases if case.student.key not in extended)
    if found := [case for case in others if case.lateness.days and case.student.source in works]:
        yield (
            f"The work of {_who(found)} is late, but another member of their group has an "
            f"extension. If it is for the whole group, give each member a row in {extensions.FILE}."
        )


def _who(cases: Sequence[_Case]) -> str:
    names = first_few([case.student.label for case in cases])
    return f"{plural(len(cases), 'student')} ({names})"
