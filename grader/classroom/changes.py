"""What differs from the last run: whose scores moved, who has left, which reports were edited."""

from __future__ import annotations

import os
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.classroom.gradebook import Row
from grader.classroom.store import LastScore, Store, StudentResults, report_files
from grader.util.files import write_atomically
from grader.util.text import first_few, plural
from grader.util.updating import keep_copy

RETIRED = "earlier"


class Changes(NamedTuple):
    """How this run's gradebook differs from the last one."""

    moved: list[tuple[LastScore, Row]]
    new: list[Row]
    gone: list[LastScore]


def compare(last_scores: dict[str, LastScore], rows: Sequence[Row]) -> Changes:
    keys = {row.student.key for row in rows}
    # A student who had no submission before has a new key, but the same label.
    unclaimed = {each.label: each for key, each in last_scores.items() if key not in keys}
    moved, new = [], []
    for row in rows:
        before = last_scores.get(row.student.key) or unclaimed.pop(row.student.label, None)
        if before is None:
            new.append(row)
        elif before.score != row.score:
            moved.append((before, row))
    return Changes(moved, new, list(unclaimed.values()))


class ReportWriter:
    """Writes students' reports. A report that a person has edited is first copied to `earlier/`."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._copies: list[str] = []

    def write(self, record: StudentResults, reports: Mapping[str, bytes]) -> None:
        """The caller must save the record. It also knows the reports under an earlier label."""
        checksums = {name: _checksum(content) for name, content in reports.items()}
        for name in checksums | record.checksums:
            try:
                found = _checksum((self._out / name).read_bytes())
            except FileNotFoundError:
                continue
            if found not in (checksums.get(name), record.checksums.get(name)):
                copy = keep_copy(self._out / name, (self._out / RETIRED / name).parent)
                if name in record.checksums:  # or else nobody knows whether it was edited
                    self._copies.append(copy.relative_to(self._out).as_posix())
        for name, content in reports.items():
            write_atomically(self._out / name, content)
        record.checksums = checksums

    def warnings(self) -> list[str]:
        if not self._copies:
            return []
        return [
            f"This run replaced {plural(len(self._copies), 'edited report')}. The edits are kept "
            f"in: {first_few(sorted(self._copies))}. A comment that you give in `grade review` "
            "stays in the report."
        ]


def _checksum(report: bytes) -> int:
    return zlib.crc32(report.replace(b"\r\n", b"\n"))  # Git may change the line ends


def retire_reports(store: Store, rows: Sequence[Row], gone: Sequence[LastScore]) -> None:
    """Remove outdated reports. Move the reports of students who have left to `earlier/`."""
    current = {row.student.label.casefold(): row.student.label for row in rows}
    kept = {last.label for last in gone}
    for label in store.ledger.labels - set(current.values()):
        twins = report_files(current.get(label.casefold(), ""))
        for name, twin in zip(report_files(label), twins, strict=True):
            path = store.out / name
            if (store.out / twin).exists() and path.exists() and path.samefile(store.out / twin):
                continue  # this file system ignores letter case
            with suppress(FileNotFoundError):
                if label in kept:
                    (store.out / RETIRED / name).parent.mkdir(parents=True, exist_ok=True)
                    os.replace(path, store.out / RETIRED / name)
                else:
                    path.unlink()
    store.ledger.labels = set(current.values())
