"""Read tables as people save them, and write CSV that a spreadsheet opens without running it."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, time
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.util.errors import UsageError
from grader.util.text import LEGACY_ENCODING, decode, encoding_of, printable, shorten

Cell = str | float | None
Rows = list[tuple[int, list[str]]]  # each row with its number

_DELIMITERS = ",;\t|"
_FORMULA = re.compile(" *[\t\r\n]|\\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
_WORKBOOK = b"PK\x03\x04"
_NOT_CSV = (b"\xd0\xcf\x11\xe0", b"%PDF")
_MOST_TITLE_ROWS = 30
_LONGEST_CELL = 2**30  # a Moodle worksheet holds all that a student typed


class Verbatim(str):
    """Text that another program reads back, such as an id or "-". `to_csv` never changes it."""


class Table(NamedTuple):
    """The header and the rows of a CSV file, or of one sheet in a workbook."""

    header: list[str]
    rows: Rows  # each with its line; none is blank or shorter than `header`
    delimiter: str
    is_legacy_text: bool = False  # as opposed to Unicode
    sheet: str | None = None  # its title, if other sheets of the workbook would fit too

    def column(self, *titles: str) -> int | None:
        """Find the first of these titles that is there, whatever its case and punctuation."""
        found = list(map(plain_title, self.header))
        return next((found.index(t) for t in map(plain_title, titles) if t in found), None)

    def overlong(self) -> list[int]:
        """Return the lines that have more cells than the header."""
        return [line for line, cells in self.rows if "".join(cells[len(self.header) :]).strip()]

    def warnings(self, path: Path) -> list[str]:
        """Say what had to be assumed in order to read the file."""
        if self.sheet:
            return [
                f"{path} has more than one sheet that could be meant. Only {self.sheet!r} was "
                "read. If that is wrong, move the right sheet to the front."
            ]
        if not self.is_legacy_text:
            return []
        rows = [*self.rows, (0, self.header)]
        example = next((cell for _, cells in rows for cell in cells if not cell.isascii()), "")
        shown = f' For example, it holds "{shorten(unguarded(example), 60)}".' if example else ""
        return [
            f"{path} is not saved as Unicode, so it was read as Windows-1252.{shown} If "
            'the names look wrong, save the file as UTF-8: in Excel, use Save As and choose "CSV '
            'UTF-8".'
        ]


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


def verbatim_if_safe(text: str) -> str:
    """Keep a title or an id exactly as it is, unless a spreadsheet would run it."""
    return text if could_run(text) else Verbatim(text)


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
        raise UsageError(f"{path} is not a CSV or .xlsx file. Open it, and save it as CSV.")
    if data.startswith(_WORKBOOK):
        sheets = _read_workbook(path, data).items()
        fitting = [(name, t) for name, rows in sheets if (t := _under_header(rows, ",", is_header))]
        fitting = [(name, table) for name, table in fitting if table.rows] or fitting[:1]
        if not fitting:
            return None
        name, table = fitting[0]
        # Cells cannot run over as they do in CSV, so a column with no title is only a remark.
        rows = [(line, cells[: len(table.header)]) for line, cells in table.rows]
        return table._replace(rows=rows, sheet=name if fitting[1:] else None)
    text = decode(data).replace("\0", "").rstrip("\x1a").lstrip("\ufeff")
    csv.field_size_limit(_LONGEST_CELL)
    tables = filter(None, (_under_header(list(_rows(text, d)), d, is_header) for d in _DELIMITERS))
    best = max(tables, key=_plausibility, default=None)
    for line, cells in best.rows if best and text.count('"') % 2 else ():
        if any("\n" in cell for cell in cells):
            raise UsageError(f"{path} line {line} opens a quote that is not closed. Close it.")
    is_legacy = encoding_of(data) == LEGACY_ENCODING and not data.isascii()
    return best and best._replace(is_legacy_text=is_legacy)


def _under_header(rows: Rows, delimiter: str, is_header: Callable[[Table], bool]) -> Table | None:
    for index, (_, header) in enumerate(rows[:_MOST_TITLE_ROWS]):
        padding = [""] * len(header)
        body = [(line, row + padding[len(row) :]) for line, row in rows[index + 1 :]]
        if is_header(table := Table(header, body, delimiter)):
            return table
    return None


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


def parse_signed(text: str) -> Fraction | None:
    """Like `parse_number`, but also read +2 and -2, with any dash, and an accountant's (2)."""
    text = unicodedata.normalize("NFKC", text).strip()
    found = re.fullmatch(r"[-\u2010-\u2015\u2212](.*)|\((.*)\)", text)
    number = parse_number(found[1] or found[2] or "" if found else text.removeprefix("+"))
    return -number if found and number else number


def _read_workbook(path: Path, data: bytes) -> dict[str, Rows]:
    """Return the rows that are not blank, for each visible sheet. A formula gives its value."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # they are about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {}
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    # Some programs state a wrong size, which would drop rows.
                    sheet.reset_dimensions()
                    rows = ([_text(c.value, c.number_format) for c in row] for row in sheet.rows)
                    sheets[sheet.title] = [
                        (number, row) for number, row in enumerate(rows, 1) if "".join(row).strip()
                    ]
    except Exception:  # openpyxl has no one type of error for a file that it cannot read
        raise UsageError(
            f"{path} is not a CSV file or a whole .xlsx workbook. Open it, and save it as CSV or "
            "as .xlsx."
        ) from None
    return sheets


def _text(value: object, number_format: str | None) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0+", number_format or ""):
        return str(value).zfill(len(number_format or ""))  # an id that is shown as 0042
    shows_a_clock = "h" in (number_format or "").lower()
    if isinstance(value, datetime) and value.time() == time() and not shows_a_clock:
        return str(value.date())  # a date alone is not the midnight at its start
    return "" if value is None else str(value)
