"""What a reviewer sees of one student. `grade class` stores it, so a review needs no download."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.classroom.mistakes import mistake_of
from grader.classroom.store import report_files
from grader.model.course import RubricItem
from grader.model.results import ExerciseResult
from grader.reports.work import WorkFile
from grader.util import stored
from grader.util.digests import digest


class Version(NamedTuple):
    """What a review depends on. The files' names are left out, as a new download changes them."""

    work: str
    group: str


class Answer(Struct, frozen=True):
    """One student's work on one exercise, with what the checks made of it."""

    result: ExerciseResult
    rubric: tuple[RubricItem, ...]
    files: list[WorkFile]

    @property
    def version(self) -> Version:
        content = [[part.content for part in file.parts] for file in self.files]
        mistake = mistake_of(self.result)
        return Version(digest(content)[:16], mistake.key if mistake else "")


class Folio(stored.Stored, kw_only=True):
    """One student's answers, by exercise."""

    name: str
    id: str
    answers: dict[str, Answer]


def load_folio(out: Path, label: str) -> Folio | None:
    """Return None if the file is absent or damaged. The next `grade class` writes it again."""
    try:
        return stored.load(out / report_files(label).folio, Folio)
    except (stored.Damaged, OSError):
        return None
