"""How far a student has got. A result counts only while the files are those that earned it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from grader.model.course import Exercise
from grader.model.locate import Location, workspace_course
from grader.model.results import ExerciseResult, Report
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.submissions.finding import find_sources
from grader.submissions.submission import open_submission
from grader.util.digests import digest
from grader.util.errors import GraderError
from grader.util.stored import STATE_FOLDER, StateFile, print_note
from grader.util.text import printable


class Mark(Struct, frozen=True):
    files: str  # a digest of what was graded
    passed: bool
    score: float
    max_score: float


class Standing(NamedTuple):
    exercise: Exercise
    stage: Literal["new", "missing", "edited", "failed", "passed"]  # "edited": and not graded since
    mark: Mark | None = None


class Progress:
    def __init__(self, place: Location, note: Callable[[str], None] = print_note) -> None:
        self._place = place
        self._file = None
        self._marks: dict[str, Mark] = {}  # still right while the file cannot be written
        if _is_own_workspace(place):
            mend = "Run `grade run` at the top of the workspace to rebuild your progress."
            self._file = StateFile(place.submission / STATE_FOLDER, "progress", mend, note)

    def standings(self) -> list[Standing]:
        marks = self._read()
        exercises = self._place.course.exercises
        work = current_work(self._place, exercises)
        return [_standing(each, work[each.name], marks.get(each.name)) for each in exercises]

    def refreshed(
        self, standings: list[Standing], exercise: Exercise, sources: Sources
    ) -> list[Standing]:
        """Bring one exercise up to date after `record`, without reading the others' files."""
        fresh = _standing(exercise, sources, self._marks.get(exercise.name))
        return [fresh if each.exercise == exercise else each for each in standings]

    def record(self, graded: Iterable[tuple[Sources, ExerciseResult]]) -> None:
        fresh = {
            result.name: Mark(
                digest(sources.files),
                result.status == Status.PASSED,
                result.score,
                result.max_score,
            )
            for sources, result in graded
            if result.status != Status.FAULT
        }
        self._marks = self._read() | fresh
        if self._file and fresh:
            self._file.write(self._marks)

    def _read(self) -> dict[str, Mark]:
        return self._marks | (self._file.read(Mark) if self._file else {})


def progress_recorder(
    place: Location, submission: Path, exercises: Sequence[Exercise]
) -> Callable[[Report], None]:
    """Call this before grading, and what it returns afterwards.

    It records only a workspace's own files, graded by its own course, and not saved meanwhile.
    """
    if not _is_own_workspace(place) or not _is_same(submission, place.submission):
        return lambda report: None
    before = current_work(place, exercises)

    def record(report: Report) -> None:
        after = current_work(place, exercises)
        Progress(place).record(
            (sources, result)
            for (name, sources), result in zip(before.items(), report.exercises, strict=True)
            if sources == after[name]
            and result.files == [printable(origin) for origin in sources.origins.values()]
        )

    return record


def current_work(place: Location, exercises: Sequence[Exercise]) -> dict[str, Sources]:
    """Return what `grade run NAME` would grade now, for each exercise."""
    submission = open_submission(place.submission)
    return {
        exercise.name: find_sources(submission, exercise, alone=True, others=place.course.exercises)
        for exercise in exercises
    }


def next_up(standings: Sequence[Standing], after: Exercise | None = None) -> Exercise | None:
    """Return the first unsolved exercise; with `after`, look onwards from there and wrap round."""
    exercises = [standing.exercise for standing in standings]
    start = exercises.index(after) + 1 if after else 0
    for exercise, stage, _ in (*standings[start:], *standings[:start]):
        if stage != "passed" and not exercise.fault and exercise != after:
            return exercise
    return None


def _standing(exercise: Exercise, sources: Sources, mark: Mark | None) -> Standing:
    is_current = mark is not None and mark.files == digest(sources.files)
    if not sources.origins:
        return Standing(exercise, "missing")
    if mark and is_current and mark.passed:
        return Standing(exercise, "passed", mark)
    if sources.are_the_stubs(exercise.read(exercise.files)):
        return Standing(exercise, "new")
    return Standing(exercise, "failed", mark) if is_current else Standing(exercise, "edited")


def _is_own_workspace(place: Location) -> bool:
    """With `--course`, a workspace can be graded by checks that are not its own."""
    try:
        return bool(place.workspace) and _is_same(
            workspace_course(place.submission), place.course.root
        )
    except GraderError:
        return False


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)
