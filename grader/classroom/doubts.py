"""Scores in `grades.csv` that may not be the student's own. `grade term` warns of them again."""

from __future__ import annotations

from pathlib import Path

from grader.classroom import gradebook, overrides
from grader.util import stored
from grader.util.text import first_few, plural

_FILE = Path(stored.STATE_FOLDER, "class", "doubts.json")


class _Doubts(stored.Stored, kw_only=True):
    names: dict[str, list[str]] = {}  # by the reason


def save(out: Path, names: dict[str, list[str]]) -> None:
    if names:
        stored.save(out / _FILE, _Doubts(names=names), durable=True)
    else:
        (out / _FILE).unlink(missing_ok=True)


def saved_warnings(out: Path) -> list[str]:
    try:
        names = (stored.load(out / _FILE, _Doubts) or _Doubts()).names
    except (stored.Damaged, stored.NewerFormat, OSError):
        return [f"{out / _FILE} cannot be read. Run `grade class` again, and then `grade term`."]
    return [
        f"In {out / gradebook.FILE}, check the score of {plural(len(who), 'student')} {why}: "
        f"{first_few(who)}. To set or confirm a score, use {overrides.FILE}."
        for why, who in names.items()
    ]
