"""The sheets that the instructor keeps in a results folder. The grader never changes them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from grader.util.errors import UsageError
from grader.util.files import write_atomically
from grader.util.spreadsheet import Table, Verbatim, read_table, to_csv, too_many_cells
from grader.util.text import decode


def offer_sheet(path: Path, header: Sequence[str]) -> None:
    if not path.exists():
        write_atomically(path, to_csv([list(map(Verbatim, header))]))


def read_sheet(
    path: Path, header: Sequence[str], is_header: Callable[[Table], bool]
) -> Table | None:
    """Return None if the file is absent or empty. `header` is for the message."""
    if not path.exists():
        return None
    table = read_table(path, is_header)
    if table is None and decode(path.read_bytes()).strip(' \t\n,;"'):
        raise UsageError(f"{path} needs this header above its rows: {','.join(header)}")
    if table and (lines := table.overlong()):
        raise too_many_cells(path, lines[0], table.delimiter)
    return table
