"""What the threads of `grade watch` tell its loop."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from grader.model.course import Exercise
from grader.model.results import ExerciseResult
from grader.model.sources import Sources


class Attempt(NamedTuple):
    exercise: Exercise
    sources: Sources


class Pressed(NamedTuple):
    key: str  # a lower-case character, "up", "down", "enter" or "escape"


class Saved(NamedTuple):
    paths: frozenset[str]


class Graded(NamedTuple):
    """Comes once with the verdict, and again if there turns out to be advice."""

    attempt: Attempt
    result: ExerciseResult


class Crashed(NamedTuple):
    error: BaseException


Event = Pressed | Saved | Graded | Crashed
Post = Callable[[Event], None]
