"""Find the exercise that a notebook belongs to, run its checks, and show the result."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.grading.scoring import score
from grader.model.course import Exercise
from grader.model.locate import Location, locate, surroundings
from grader.reports.notebook import Feedback
from grader.submissions.finding import find_sources
from grader.submissions.submission import open_submission
from grader.util.errors import CourseError, GraderError, UsageError
from grader.util.text import printable
from grader.workspace.in_notebook.kernel import running_shell


def check(names: Sequence[str], exercise_name: str | None) -> None:
    """A mistake in the call is printed and not raised, so that "Run All" goes on."""
    shell = running_shell()
    try:
        if shell is None:
            raise UsageError("check() works only inside a notebook. In a terminal, run: grade run")
        if wrong := [name for name in names if not isinstance(name, str)]:
            kind = type(wrong[0]).__name__
            raise UsageError(f'check() takes a name in quotes, as in check("q1"), not a {kind}.')
        location, exercise = _find(exercise_name)
        from grader.workspace.in_notebook.running import run_checks  # pytest is slow to import

        is_the_reference = Path.cwd().is_relative_to(exercise.solution)
        top = exercise.solution.parent if is_the_reference else location.submission
        others = location.course.exercises
        saved = find_sources(open_submission(top), exercise, alone=True, others=others)
        grading = run_checks(shell, location.course, exercise, saved, names)
    except GraderError as error:
        print(printable(str(error)), file=sys.stderr)
    else:
        vars(builtins)["display"](Feedback(score(grading), ", ".join(names)))


def _find(name: str | None) -> tuple[Location, Exercise]:
    if not any(surroundings()):
        raise UsageError(
            f"check() cannot find the checks, because this notebook runs in {Path.cwd()}, which is "
            "not in a workspace. Open the notebook from the exercise's folder in your workspace, "
            "or go there with %cd."
        )
    location = locate()
    exercises = location.course.exercises
    exercise = location.course.exercise(name) if name else location.current_exercise()
    if exercise is None and exercises[1:]:
        raise UsageError(
            "This notebook does not run in an exercise's folder. Name the exercise, as in "
            f'check(exercise="{exercises[0].name}").'
        )
    exercise = exercise or exercises[0]
    if exercise.fault:
        raise CourseError(exercise.fault)
    return location, exercise
