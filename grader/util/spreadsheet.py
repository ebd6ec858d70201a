"""Read CSV as people save it, and write CSV that a spreadsheet can open without running it."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.util.errors import UsageError
from grader.util.text import decode, printable

Cell = str | float | None

_DELIMITERS = ",;\t|"
_FORMULA = re.compile("[\t\r\n]|\\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
_NOT_CSV = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")
_MOST_TITLE_ROWS = 30
_LONGEST_CELL = 2**30  # a Moodle worksheet holds all that a student typed


class Verbatim(str):
    """Text that another program reads back, such as an id or "-". `to_csv` never changes it."""


class Table(NamedTuple):
    """The header and the rows of a CSV file."""

    header: list[str]
    rows: list[tuple[int, list[str]]]  # each with its line; none is blank or shorter than `header`
    delimiter: str

    def column(self, *titles: str) -> int | None:
        """Find the first of these titles that is there, whatever its case and punctuation."""
        found = list(map(plain_title, self.header))
        return next((found.index(t) for t in map(plain_title, titles) if t in found), None)

    def overlong(self) -> list[int]:
        """Return the lines that have more cells than the header."""
        return [line for line, cells in self.rows if "".join(cells[len(self.header) :]).strip()]


def to_csv(rows: Iterable[Sequence[Cell]], delimiter: str = ",", *, bom: bool = True) -> bytes:
    """Quote all text, and put ' before any formula. Excel needs the BOM to recognise UTF-8."""
    lines = (delimiter.join(map(_cell, row)) + "\r\n" for row in rows)
    return "".join(lines).encode("utf-8-sig" if bom else "utf-8")


def _cell(value: Cell) -> str:
    if value is None or value == "":
        return ""
    if not isinstance(value, str):
        return f"{value:.10g}"
    if not isinstance(value, Verbatim):
        value = ("'" if could_run(value) else "") + printable(value)
    elif not re.search(f'["\r\n{_DELIMITERS}]', value):
        return value
    return '"' + value.replace('"', '""') + '"'


def could_run(text: str) -> bool:
    return _FORMULA.match(text) is not None


def unguarded(text: str) -> str:
    """Tidy a cell that somebody typed, or copied from a sheet that `to_csv` wrote."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
    if found := re.fullmatch(r'="(.*)"', text):  # how some exports keep leading zeros
        return found[1]
    return text[1:] if text[:1] == "'" and (could_run(text[1:]) or text[1:].isdigit()) else text


def read_table(path: Path, is_header: Callable[[Table], bool]) -> Table | None:
    """Return the table under the first row that `is_header` accepts, whatever the delimiter."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path} cannot be read ({error.strerror}). Check the path.") from None
    if data.startswith(_NOT_CSV):
        raise UsageError(f"{path} is not a CSV file. Open it, and save it as CSV.")
    text = decode(data).replace("\0", "").rstrip("\x1a").lstrip("\ufeff")
    csv.field_size_limit(_LONGEST_CELL)
    tables = []
    for delimiter in _DELIMITERS:
        rows = list(_rows(text, delimiter))
        for index, (_, header) in enumerate(rows[:_MOST_TITLE_ROWS]):
            padding = [""] * len(header)
            body = [(line, row + padding[len(row) :]) for line, row in rows[index + 1 :]]
            if is_header(table := Table(header, body, delimiter)):
                tables.append(table)
                break
    best = max(tables, key=_plausibility, default=None)
    for line, cells in best.rows if best and text.count('"') % 2 else ():
        if any("\n" in cell for cell in cells):
            raise UsageError(f"{path} line {line} opens a quote that is not closed. Close it.")
    return best


def _plausibility(table: Table) -> tuple[int, float, bool]:
    """Rate how well a delimiter fits. In a single column, a comma in a name is only text."""
    first_line = table.rows[0][0] if table.rows else math.inf
    return sum(map(bool, table.header)), -first_line, not table.overlong()


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter), 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield line, cells
        line = reader.line_num + 1


def too_many_cells(path: Path, line: int, delimiter: str) -> UsageError:
    return UsageError(
        f"{path} line {line} has more cells than the header. Put quotes around any name, number "
        f"or text that holds {delimiter!r}."
    )


def plain_title(title: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", title).casefold())


def plain_id(text: str) -> str:
    """Make ids comparable. A spreadsheet drops an id's leading zeros, and may add ".0"."""
    found = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return found[1] if found else text.casefold().replace("_", "-")


def parse_number(text: str) -> Fraction | None:
    """Read 7.5, 7,5 or 1.000,50: the last point or comma is the decimal mark, as in Canvas."""
    text = unicodedata.normalize("NFKC", text)
    found = re.fullmatch(r"(\d*|\d{1,3}(?:[.,\s]\d{3})+)(?:[.,](\d*))?", text.strip())
    if not found or not (found[1] or found[2]):
        return None
    whole = re.sub(r"\D", "", found[1])
    return Fraction(f"{whole or 0}.{found[2] or 0}")
