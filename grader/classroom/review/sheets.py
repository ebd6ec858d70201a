"""One reviewer's file, `reviews/<reviewer>.csv`: what its rows say, and how it is written."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom.own_sheets import read_sheet
from grader.classroom.review.entries import Entry, Who
from grader.model.results import tidy
from grader.util.errors import UsageError
from grader.util.spreadsheet import (
    Cell,
    Table,
    Verbatim,
    could_run,
    parse_signed,
    plain_id,
    to_csv,
    unguarded,
)
from grader.util.text import printable

_HEADER = ("student", "id", "exercise", "item", "points", "comment")
_COLUMNS = (*_HEADER, "deduction", "place")
_TAG_TITLE = re.compile(r"entry \((k[0-9a-f]{12})\)")
_TAG = re.compile(r"(k[0-9a-f]{12})-(k[0-9a-f]{12})")
_CONFLICT = "<<<<<<<"


class Said(NamedTuple):
    """What a row says, in the order of the columns."""

    name: str
    id: str
    exercise: str
    item: str
    points: float | None
    comment: str
    deduction: str
    place: str

    @classmethod
    def by(cls, entry: Entry) -> Said:
        _, name, id = entry.student or Who("", "", "")
        rest = entry.points, entry.comment, entry.deduction, entry.place
        return cls(name, id, entry.exercise, entry.item, *rest)

    @property
    def is_empty(self) -> bool:
        return self.points is None and not (self.comment or self.deduction)

    def plain(self) -> tuple[str, ...]:
        """Leave out whatever a spreadsheet changes when it merely opens and saves a file."""
        name, id, *words = (unguarded(w).casefold() for w in (*self[:4], *self[6:]))
        return name, plain_id(id), *words, _number(self.points), _comment(self.comment)


class Row(NamedTuple):
    """One row, and the version of an entry that the page wrote there, if it did."""

    line: int
    said: Said
    id: str
    version: str


class Sheet:
    """A sheet as it was read. Rows are then put and dropped, each by its line."""

    def __init__(self, path: Path) -> None:
        table = read_sheet(path, _HEADER, _is_header) or Table(list(_HEADER), [], ",")
        self.path, self.warnings = path, table.warnings(path)
        # Writing it would lose its encoding, or the lines above its header.
        self.needs_a_copy = bool(table.is_legacy_text or (table.rows and table.rows[0][0] > 2))
        self._delimiter, self._header = table.delimiter, list(table.header)
        titles = [_TAG_TITLE.fullmatch(title.strip()) for title in table.header]
        self.edition = next((found[1] for found in titles if found), "")
        found = [*_columns(table), next((at for at, title in enumerate(titles) if title), None)]
        self._columns = [
            self._new_column(title) if at is None else at
            for at, title in zip(found, (*_COLUMNS, ""), strict=True)
        ]
        padding = [""] * (len(self._header) - len(table.header))
        self._cells = {line: [*cells[: len(table.header)], *padding] for line, cells in table.rows}
        self._last_line = max(self._cells, default=1)
        self._encoded: dict[int, bytes] | None = None  # kept, so that a save encodes one row
        self.rows = list(self._rows())

    def _new_column(self, title: str) -> int:
        self._header.append(title)
        return len(self._header) - 1

    def _rows(self) -> Iterator[Row]:
        for line, cells in self._cells.items():
            where = f"{self.path} line {line}"
            if cells[0].startswith(_CONFLICT) and not any(cells[1:]):  # or else it is a name
                raise UsageError(f"{where} starts a conflict that Git marked. Resolve it.")
            name, id, exercise, item, points, _, deduction, place, tag = (
                unguarded(cells[column]) for column in self._columns
            )
            comment = _comment(cells[self._columns[5]])
            try:
                said = Said(name, id, exercise, item, points_in(points), comment, deduction, place)
            except UsageError as error:
                raise UsageError(f"{where}: {error}") from None
            found = _TAG.fullmatch(tag)
            is_split = points.lstrip("+-").isdigit() and comment.isdigit()
            if is_split and self._delimiter == "," and not found:
                self.warnings.append(
                    f"{where} was read as {points} points, with the comment {comment!r}. If you "
                    f"meant one number, write {points}.{comment} instead."
                )
            if not said.is_empty:
                yield Row(line, said, *(found.groups() if found else ("", "")))

    def put(self, entry: Entry, line: int | None) -> int:
        """Write an entry over a row, whose other columns stay, or at the end. Return the line."""
        if line is None:
            line = self._last_line = self._last_line + 1
        cells = self._cells.setdefault(line, [""] * len(self._header))
        # Where ";" separates the cells, a spreadsheet would take 1.5 for a date.
        points = _number(entry.points).replace(".", "," if self._delimiter == ";" else ".")
        said = Said.by(entry)
        values = (*said[:4], points, *said[5:], f"{entry.id}-{entry.version}")
        for column, value in zip(self._columns, values, strict=True):
            cells[column] = value
        if _has_a_guard(said.comment):  # this ' is the comment's own, as in "'=' assigns"
            cells[self._columns[5]] = f"'{said.comment}"
        self._lines()[line] = self._encode(cells)
        return line

    def drop(self, line: int) -> None:
        del self._lines()[line], self._cells[line]

    def content(self, edition: str) -> bytes:
        self._header[self._columns[-1]] = f"entry ({edition})"
        header = to_csv([_as_it_was(self._header)], self._delimiter)
        return b"".join([header, *self._lines().values()])

    def _lines(self) -> dict[int, bytes]:
        if self._encoded is None:
            self._encoded = {line: self._encode(cells) for line, cells in self._cells.items()}
        return self._encoded

    def _encode(self, cells: Sequence[str]) -> bytes:
        row = _as_it_was(cells)
        if could_run(comment := cells[self._columns[5]]):  # even a comment such as "-1"
            row[self._columns[5]] = comment
        return to_csv([row], self._delimiter, bom=False)


def points_in(text: str) -> float | None:
    if not text.strip():
        return None
    number = parse_signed(text)
    if number is None:
        raise UsageError(f"{text!r} is not a number of points. Write a number such as 1.5.")
    return tidy(number)


def _number(points: float | None) -> str:
    return "" if points is None else f"{points:.10f}".rstrip("0").rstrip(".")


def _columns(table: Table) -> list[int | None]:
    return [table.column("student", "name"), *map(table.column, _COLUMNS[1:])]


def _is_header(table: Table) -> bool:
    student, _, *needed = _columns(table)[: len(_HEADER)]
    return None not in (student, *needed)


def _comment(cell: str) -> str:
    """Keep a comment's lines, and drop the ' that stopped a spreadsheet from running it."""
    text = cell.strip()
    return printable(text[1:] if _has_a_guard(text) else text)


def _has_a_guard(text: str) -> bool:
    return text[:1] == "'" and could_run(text.lstrip("'"))


def _as_it_was(cells: Sequence[str]) -> list[Cell]:
    return [c if could_run(c) and parse_signed(c) is None else Verbatim(c) for c in cells]
