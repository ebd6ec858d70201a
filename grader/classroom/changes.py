"""What differs from the last finished run: whose scores moved, and who is no longer there."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.classroom.gradebook import Row
from grader.classroom.store import LastScore, Store, report_files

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
