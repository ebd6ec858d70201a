"""Where a class's grading is done. A marker turns one student's sources into marks."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from msgspec.structs import replace

from grader.classroom.store import Marks
from grader.grading.engine import Engine
from grader.grading.submission import mark_grading
from grader.model.course import Exercise
from grader.model.sources import Sources
from grader.util.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")


class Marker(Protocol):
    def mark(self, exercise: Exercise, sources: Sources) -> Marks: ...

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, with as many calls under way as keep it busy; `function` calls `mark`."""

    def close(self) -> None: ...


def require_sandbox(engine: Engine, isolation: str, machine: str = "here") -> str:
    """Return the isolation in force. Other people's code runs unconfined only when asked for."""
    if isolation != "process" and not engine.confinement.measures:
        raise UsageError(
            f"There is no sandbox {machine}: {engine.confinement.unavailable}. Without one, a "
            "student's code could read the hidden checks or a classmate's work, and change your "
            "files. `grade doctor` says more. To grade anyway, pass --isolation process."
        )
    return engine.isolation


class LocalMarker:
    """Grades on this machine, whether that is the instructor's or a cluster's worker."""

    def __init__(self, engine: Engine, isolation: str, machine: str = "here") -> None:
        self._engine = engine
        try:
            require_sandbox(engine, isolation, machine)
        except BaseException:
            engine.close()
            raise

    def mark(self, exercise: Exercise, sources: Sources) -> Marks:
        grading = self._engine.grade(exercise, sources)
        shown, unredacted = mark_grading(self._engine, grading), None
        if exercise.feedback != "full":
            in_full = dataclasses.replace(grading, exercise=replace(exercise, feedback="full"))
            unredacted = mark_grading(self._engine, in_full)
        return Marks(shown, unredacted)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        return self._engine.map(function, items)

    def close(self) -> None:
        self._engine.close()
