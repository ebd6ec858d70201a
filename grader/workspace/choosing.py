"""Work out which exercise the student means, name its files, and ask before a risky step."""

from __future__ import annotations

import os
from pathlib import Path

from grader.model.course import Exercise
from grader.model.locate import Location
from grader.util import terminal
from grader.util.errors import CourseError, UsageError


def choose(location: Location, name: str | None, *, begun_first: bool = False) -> Exercise:
    """Return the named exercise, or else the one whose folder we are in.

    Failing both, return the first unsolved exercise, or the last one if all are solved.
    With `begun_first`, an unsolved exercise that has been started comes before the others.
    """
    exercise = _named_or_here(location, name)
    if exercise is None:
        from grader.workspace.progress import ProgressStore, Stage, next_up

        progress = ProgressStore(location).load()
        begun = [each for each in progress if each.stage in (Stage.FAILED, Stage.NOT_GRADED)]
        exercise = (
            next_up(begun if begun_first and begun else progress) or location.course.exercises[-1]
        )
    return _usable(exercise)


def choose_exactly(location: Location, name: str | None, command: str) -> Exercise:
    """Work like `choose`, but never guess. This is for commands where a guess could do harm."""
    exercise = _named_or_here(location, name)
    if exercise is None:
        example = location.course.exercises[0].name
        raise UsageError(f"Name the exercise, for example: grade {command} {example}")
    return _usable(exercise)


def from_here(path: Path) -> str:
    """Write a path as it would be typed in the current folder."""
    try:
        return os.path.relpath(path)
    except (OSError, ValueError):  # the current folder has gone, or is on another drive
        return str(path)


def files_from_here(location: Location, exercise: Exercise) -> str:
    folder = location.submission / exercise.name
    return " and ".join(from_here(folder / file) for file in exercise.files)


def agrees(question: str) -> bool:
    """Ask for a yes or a no. If the input ends, the answer is no."""
    while True:
        terminal.write(f"{question} [y/N] ", err=True)
        try:
            # PowerShell starts what it pipes with a byte order mark.
            answer = input().strip("\ufeff \t\r").lower()
        except (EOFError, RuntimeError):  # RuntimeError means that standard input is closed
            terminal.say("\nThere was no answer. Add --yes to skip this question.", err=True)
            return False
        except UnicodeDecodeError:
            answer = "?"
        if answer in ("y", "yes", "n", "no", ""):
            return answer.startswith("y")
        terminal.say("Please type y or n.", err=True)


def _named_or_here(location: Location, name: str | None) -> Exercise | None:
    if name is None:
        return location.current_exercise()
    # PowerShell completes a folder's name as .\name\
    return location.course.exercise(name.removeprefix("./").removeprefix(".\\"))


def _usable(exercise: Exercise) -> Exercise:
    if exercise.fault:
        raise CourseError(exercise.fault)
    return exercise
