"""The gradebook exports of Blackboard and Brightspace, and the files that they import."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.submissions.layouts import Layout
from grader.util.spreadsheet import Cell, Table, Verbatim, parse_number, verbatim_if_safe

KINDS = (Layout.BLACKBOARD, Layout.BRIGHTSPACE)

_BLACKBOARD = re.compile(
    r"(?P<title>.*?)\s*\[[^\[\]:]*:\s*(?P<sum>[^\d\[\]]*)(?P<points>\d[\d.,]*)\s*(?P<shown>[^\[\]]*)\]"
    r"\s*\|(?P<id>\d+)",
    re.S,
)
_NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")
_BRIGHTSPACE = re.compile(
    r"(?P<header>(?P<title>.+?) Points Grade)(?:\s*<(?P<facts>.*)>)?", re.S | re.I
)
_END_OF_LINE = "End-of-Line Indicator"


class GradeColumn(NamedTuple):
    """A column that can take a grade."""

    at: int
    header: str  # as the import file must write it
    names: tuple[str, ...]  # what --column may call it; its title is first
    points: str
    obstacle: str = ""  # why it cannot be filled, and what to do


def kind_of(table: Table) -> Layout | None:
    if table.column("Username") is not None and grade_columns(Layout.BLACKBOARD, table):
        return Layout.BLACKBOARD
    is_brightspace = table.column(_END_OF_LINE) is not None or has_grade_columns(table)
    has_ids = table.column("OrgDefinedId", "Username") is not None
    return Layout.BRIGHTSPACE if is_brightspace and has_ids else None


def has_grade_columns(table: Table) -> bool:
    return any(grade_columns(kind, table) for kind in KINDS)


def grade_columns(kind: Layout, table: Table) -> list[GradeColumn]:
    read = _blackboard_column if kind == Layout.BLACKBOARD else _brightspace_column
    return list(filter(None, (read(at, title.strip()) for at, title in enumerate(table.header))))


def _blackboard_column(index: int, header: str) -> GradeColumn | None:
    found = _BLACKBOARD.fullmatch(header)
    if not found or found["sum"]:  # a calculated column says "up to 30"
        return None
    points = re.sub(r"[.,](?=\d{3}\b)", "", found["points"])  # 1,000 is a thousand
    obstacle = ""
    if found["shown"].strip().lower() in _NOT_POINTS:
        obstacle = (
            f"is shown as {found['shown'].strip()}, so Blackboard would not read points. Set its "
            "primary display to Score"
        )
    elif not parse_number(points):
        obstacle = "is worth no points. Give it points in Blackboard"
    return GradeColumn(index, header, (found["title"], header, found["id"]), points, obstacle)


def _brightspace_column(index: int, header: str) -> GradeColumn | None:
    if not (found := _BRIGHTSPACE.fullmatch(header)):
        return None
    most = re.search(r"\bMax ?Points:\s*(\d+(?:[.,]\d+)?)", found["facts"] or "", re.I)
    points = most[1] if most else ""
    obstacle = "" if parse_number(points) else "gives no MaxPoints. Make it a numeric grade item"
    names = (found["title"], found["header"], header)
    return GradeColumn(index, found["header"], names, points, obstacle)


def import_lines(
    kind: Layout, table: Table, column: int, grades: Iterable[tuple[list[str], Verbatim]]
) -> Iterator[list[Cell]]:
    """`grades` holds each graded student's row of the export. No other row or grade is written."""
    header = next(each.header for each in grade_columns(kind, table) if each.at == column)
    if kind == Layout.BLACKBOARD:
        titles, end_title, end = ["Last Name", "First Name", "Username", "Student ID"], [], []
    else:
        titles, end_title, end = ["OrgDefinedId", "Username"], [_END_OF_LINE], [Verbatim("#")]
    identity = {title: at for title in titles if (at := table.column(title)) is not None}
    yield list(map(Verbatim, [*identity, header, *end_title]))
    for cells, grade in grades:
        own = (cells[at].strip() for at in identity.values())
        yield [*map(verbatim_if_safe, own), grade, *end]
