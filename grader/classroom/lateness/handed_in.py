"""Find out when each student handed in their work, from the roster or from the download."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from grader.classroom.lateness.deadline import Deadline
from grader.classroom.roster import Person, Roster
from grader.model.course import Exercise
from grader.submissions.blame import Refused
from grader.submissions.layouts import Layout
from grader.submissions.students import Student
from grader.submissions.submission import read_file
from grader.util.errors import UsageError
from grader.util.spreadsheet import unguarded
from grader.util.text import decode, printable, shorten
from grader.util.times import UnclearTime, Written, order_of, read_time

STAMP = "timestamp.txt"
WORKSHEET = "Moodle's worksheet"
_SUBMITTED = ("submitted", "submitted at", "submitted on", "date submitted", "submission time")
_NO_TIME = ("", "-", "--", "n/a")
_LONGEST_STAMP = 200
_SAME_TIME = timedelta(minutes=1)


class HandedIn(NamedTuple):
    """What is known of when one student handed in their work."""

    moments: Sequence[datetime] = ()  # each that it may have been, in UTC
    source: str = ""  # where the time was found
    doubt: str = ""  # why there is no moment, or more than one
    names_a_zone: bool = False


class TimeFinder:
    """Looks in the roster's `submitted` column, then Moodle's worksheet, then the download."""

    def __init__(
        self,
        deadline: Deadline,
        layout: Layout,
        roster: Roster | None,
        exercises: Sequence[Exercise],
    ) -> None:
        self._deadline, self._layout, self._roster = deadline, layout, roster
        self._files = {posixpath.basename(file) for each in exercises for file in each.files}
        self._typed_at = roster.table.column(*_SUBMITTED) if roster else None
        self._moodle_at = roster.worksheet.submitted_at if roster and roster.worksheet else None
        people = roster.people if roster else []
        self._orders = {
            at: order_of(_cell(person, at) for person in people)
            for at in (self._typed_at, self._moodle_at)
        }

    def find(self, student: Student, person: Person | None) -> HandedIn:
        if text := _cell(person, self._typed_at):
            try:
                written = read_time(text, self._orders[self._typed_at])
                return self._placed(written, "the roster")
            except UnclearTime as error:
                path = self._roster and self._roster.path
                raise UsageError(f"{path}: for {student.name}, the time {text!r} {error}") from None
        try:
            if text := _cell(person, self._moodle_at):
                return self._placed(read_time(text, self._orders[self._moodle_at]), WORKSHEET)
            if text := student.submitted.text:
                return self._from_the_download(student)
            if self._layout == Layout.PLAIN and (stamps := _stamps(student, self._files)):
                moments = set()
                for text in stamps:
                    moments.update(read_time(text).moments(UTC))  # nbgrader's own default
                return HandedIn(sorted(moments), STAMP, f"its {STAMP} gives no one time", True)
        except UnclearTime:
            return HandedIn(doubt=f"the time {printable(shorten(text, 60))!r} is unclear")
        except (Refused, OSError):
            return HandedIn(doubt=f"its {STAMP} cannot be read")
        return HandedIn(doubt="no time was found")

    def _placed(self, written: Written, source: str) -> HandedIn:
        doubt = "its time is in the hour when the clocks change"
        doubt = "its date has no time of day" if written.clock is None else doubt
        return HandedIn(written.moments(self._deadline.zone), source, doubt, bool(written.zone))

    def _from_the_download(self, student: Student) -> HandedIn:
        """Blackboard gives a time twice, and only its receipt names the zone."""
        source, written = f"the {self._layout} download", read_time(student.submitted.text)
        named = self._placed(written, source)
        with suppress(UnclearTime):  # no receipt, or one in a language or zone that is not known
            receipt = read_time(student.submitted.receipt)
            if not self._deadline.is_anchored:  # then the deadline is on Blackboard's clock too
                receipt = receipt._replace(zone="")
            stated = self._placed(receipt, source)
            clocks = [each._replace(zone="").moments(UTC)[0] for each in (written, receipt)]
            if abs(clocks[0] - clocks[1]) <= _SAME_TIME:
                return stated
            moments = sorted({*named.moments, *stated.moments})
            return HandedIn(moments, source, "its receipt and its name give different times")
        return named


def _cell(person: Person | None, column: int | None) -> str:
    text = "" if person is None or column is None else unguarded(person.cells[column])
    return "" if text.lower() in _NO_TIME else text


def _stamps(student: Student, wanted: Collection[str]) -> list[str]:
    """Read nbgrader's `<student>/<assignment>/timestamp.txt`, for the assignment in hand."""
    if student.source.lower().endswith(".zip"):
        return []  # the student made that zip, and could have put any time in it
    files = student.open().files
    found = [name for name in files if posixpath.basename(name) == STAMP and name.count("/") < 2]
    work = [name for name in files if posixpath.basename(name) in wanted]
    beside = [name for name in found if any(w.startswith(name.removesuffix(STAMP)) for w in work)]
    return [
        decode(read_file(name, files[name])).strip()
        for name in beside or found
        if files[name].size <= _LONGEST_STAMP
    ]
