"""Read the cells of an .xlsx workbook as the text that a spreadsheet shows."""

from __future__ import annotations

import io
import re
import warnings
from datetime import datetime, time
from pathlib import Path

from grader.util.errors import UsageError

Rows = list[tuple[int, list[str]]]  # each row with its number


def read_sheets(path: Path, data: bytes) -> dict[str, Rows]:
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
