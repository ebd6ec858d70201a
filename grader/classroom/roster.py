"""Read who is in the class: a plain list, a Canvas gradebook export or a Moodle worksheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.submissions.layouts import Layout
from grader.util.errors import UsageError
from grader.util.spreadsheet import Table, plain_title, read_table, too_many_cells, unguarded

_NAME = ("name", "full name", "student name", "student", "display name")
_FIRST = ("first name", "given name", "forename", "first")
_LAST = ("last name", "surname", "family name", "last")
_ID = ("id", "student id", "sid", "id number", "student number", "user id", "identifier")
_EMAIL = ("email", "email address")
_LOGIN = ("username", "login", "github", "github username", "SIS User ID", "SIS Login ID")
_PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")


class Person(NamedTuple):
    """One row of the roster."""

    name: str
    id: str
    aliases: tuple[str, ...]  # e-mail addresses, logins and other ids
    group: str
    late: bool
    cells: list[str]  # their row, as it was read


class Roster(NamedTuple):
    """The list of people in the class, and the spreadsheet that it was read from."""

    path: Path
    kind: Layout
    table: Table
    people: list[Person]


def read_roster(path: Path) -> Roster:
    table = read_table(path, _is_header) or read_table(path, _is_worksheet)
    if table is None:
        raise UsageError(
            f"{path} has no header row with a `name` or `id` column. Add one, or give a Canvas "
            "gradebook export or a Moodle grading worksheet."
        )
    kind = (
        Layout.MOODLE
        if _is_worksheet(table)
        else Layout.CANVAS
        if _is_gradebook(table)
        else Layout.PLAIN
    )
    people: dict[object, tuple[int, Person]] = {}
    overlong = set(table.overlong())
    for line, person in _people(kind, table):
        if line in overlong and not re.search(r"\d", person.id):  # with an id, it is only a remark
            raise too_many_cells(path, line, table.delimiter)
        first_line, first = people.setdefault(person.id or line, (line, person))
        if first.name != person.name:
            raise UsageError(
                f"{path}: lines {first_line} and {line} give the id {person.id} to both "
                f"{first.name} and {person.name}. Correct one of them."
            )
    if not people:
        raise UsageError(f"{path} lists no students under its header. Check the file.")
    return Roster(path, kind, table, [person for _, person in people.values()])


def maximum_column(worksheet: Table) -> int | None:
    """Find Moodle's "Maximum grade" in any language: every row holds the same number."""
    if (titled := worksheet.column("Maximum grade")) is not None:
        return titled
    for index in reversed(range(2, len(worksheet.header))):
        first, *others = {cells[index].strip() for _, cells in worksheet.rows}
        is_before_dates = any("(" in title for title in worksheet.header[index:])
        if not others and is_before_dates and re.fullmatch(r"[1-9]\d*([.,]\d+)?", first):
            return index
    return None


def _is_header(table: Table) -> bool:
    """A title such as "Student,Spring term" is not the header if a better row follows it."""
    known = {plain_title(title) for title in (*_NAME, *_LAST, *_ID, *_EMAIL)}
    own, *below = (
        sum(plain_title(cell) in known for cell in cells)
        for cells in (table.header, *(cells for _, cells in table.rows[:5]))
    )
    return own > 0 and own >= max(below, default=0)


def _is_gradebook(table: Table) -> bool:
    titles = list(map(plain_title, table.header))
    starts_right = titles[:2] == ["student", "id"] or titles[:3] == ["lastname", "firstname", "id"]
    has_assignment = any(re.search(r"\(\d+\)\s*$", title) for title in table.header)
    return starts_right and "section" in titles and (has_assignment or "sisloginid" in titles)


def _is_worksheet(table: Table) -> bool:
    found = [_PARTICIPANT.fullmatch(cells[0].strip()) for _, cells in table.rows]
    if not all(found) or len({each[1] for each in found if each}) != 1:
        return False
    is_english = table.column("Last modified (grade)") is not None
    return is_english or maximum_column(table) is not None


def _people(kind: Layout, table: Table) -> Iterator[tuple[int, Person]]:
    name_at, first_at, last_at = table.column(*_NAME), table.column(*_FIRST), table.column(*_LAST)
    id_at, group_at = table.column(*_ID), table.column("group")
    status_at = table.column("Status") if kind == Layout.MOODLE else None
    alias_at = [table.column(title) for title in (*_EMAIL, *_LOGIN, *_ID)]
    if kind == Layout.MOODLE:
        id_at = 0
        # In another language: the name comes second, unless grading is anonymous.
        if name_at is None and table.column("Grade") is None and (maximum_column(table) or 0) > 3:
            name_at = 1
    for line, cells in table.rows:
        name, first, last, id, group, status, *aliases = (
            "" if at is None else unguarded(cells[at])
            for at in (name_at, first_at, last_at, id_at, group_at, status_at, *alias_at)
        )
        name = name or f"{first} {last}".strip()
        if kind == Layout.MOODLE:
            name, id = name or id, re.sub(r"\D", "", id)
        # Canvas's posting policy and Points Possible have no id; a header may be repeated.
        is_person = id if kind == Layout.CANVAS else re.search(r"\w", "".join((name, id, *aliases)))
        if is_person and cells[: len(table.header)] != table.header:
            others = tuple(alias for alias in dict.fromkeys(aliases) if alias and alias != id)
            late = "late" in status.split()  # "Submitted for grading - 2 hours late"
            yield line, Person(name or id or others[0], id, others, group, late, cells)
