"""What the student's commands share: which exercise is meant, where its files are, and asking."""

from __future__ import annotations

import os
from pathlib import Path

import click

from grader.model.course import Exercise
from grader.model.locate import Location
from grader.util.errors import CourseError, UsageError
from grader.util.text import printable


def choose(place: Location, name: str | None) -> Exercise:
    """Take the named exercise, else this folder's, else the first unsolved, else the last."""
    exercise = _named_or_here(place, name)
    if exercise is None:
        from grader.workspace.progress import Progress, next_up

        exercise = next_up(Progress(place).standings()) or place.course.exercises[-1]
    return _usable(exercise)


def choose_exactly(place: Location, name: str | None, command: str) -> Exercise:
    """Like `choose`, for commands where a guess could do harm."""
    exercise = _named_or_here(place, name)
    if exercise is None:
        example = place.course.exercises[0].name
        raise UsageError(f"Name the exercise, for example: grade {command} {example}")
    return _usable(exercise)


def from_here(path: Path) -> str:
    """Write a path as it would be typed in the current folder."""
    try:
        return os.path.relpath(path)
    except (OSError, ValueError):  # the current folder has gone, or is on another drive
        return str(path)


def files_from_here(place: Location, exercise: Exercise) -> str:
    folder = place.submission / exercise.name
    return " and ".join(from_here(folder / file) for file in exercise.files)


def agrees(question: str) -> bool:
    """Ask for a yes or a no. The end of input is a no."""
    while True:
        click.echo(printable(f"{question} [y/N] "), nl=False, err=True)
        try:
            # PowerShell starts what it pipes with a byte order mark.
            answer = input().strip("\ufeff \t\r").lower()
        except (EOFError, RuntimeError):  # the latter: standard input is closed
            click.echo("\nThere was no answer. Add --yes to go ahead without one.", err=True)
            return False
        except UnicodeDecodeError:
            answer = "?"
        if answer in ("y", "yes", "n", "no", ""):
            return answer.startswith("y")
        click.echo("Please type y or n.", err=True)


def _named_or_here(place: Location, name: str | None) -> Exercise | None:
    if name is None:
        return place.current_exercise()
    # PowerShell completes a folder's name as .\name\
    return place.course.exercise(name.removeprefix("./").removeprefix(".\\"))


def _usable(exercise: Exercise) -> Exercise:
    if exercise.fault:
        raise CourseError(exercise.fault)
    return exercise
