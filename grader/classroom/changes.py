"""What differs from the last finished run: whose scores moved, and who is no longer there."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.classroom.gradebook import Row
from grader.classroom.session import report_files
from grader.classroom.store import Standing, Store

RETIRED = "earlier"


class Changes(NamedTuple):
    moved: list[tuple[Standing, Row]]
    new: list[Row]
    gone: list[Standing]


def compare(standings: dict[str, Standing], rows: Sequence[Row]) -> Changes:
    keys = {row.student.key for row in rows}
    # Somebody who hands in at last has a new key, but the same label.
    unclaimed = {each.label: each for key, each in standings.items() if key not in keys}
    moved, new = [], []
    for row in rows:
        before = standings.get(row.student.key) or unclaimed.pop(row.student.label, None)
        if before is None:
            new.append(row)
        elif before.score != row.score:
            moved.append((before, row))
    return Changes(moved, new, list(unclaimed.values()))


def retire_reports(store: Store, rows: Sequence[Row], gone: Sequence[Standing]) -> None:
    """Leave only today's reports to hand back. Those of students who have gone are set aside."""
    current = {row.student.label.casefold(): row.student.label for row in rows}
    kept = {standing.label for standing in gone}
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
