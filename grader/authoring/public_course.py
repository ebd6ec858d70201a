"""The part of a course that goes into a handout, checked for answers that would leak."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.authoring.leaks import normalised, require_no_leak
from grader.authoring.public_advice import with_advice
from grader.authoring.releasing import course_toml, stored_plans
from grader.model import visibility
from grader.model.course import Course, Exercise, is_hidden
from grader.model.visibility import Audience
from grader.util.errors import CourseError


def public_course(course: Course, exercises: Sequence[Exercise]) -> dict[str, bytes]:
    """Return the handout's course files, by path within `exercises/`."""
    for exercise in exercises:
        _require_something_to_do(exercise)
    files = visibility.course_files(course, exercises, Audience.HANDOUT)
    files["course.toml"] = course_toml(course, exercises, "visible")
    require_no_leak(course, exercises, files)
    return with_advice(files | stored_plans(course, exercises, "visible"), exercises)


def _require_something_to_do(exercise: Exercise) -> None:
    if all(map(is_hidden, exercise.check_names())) and not exercise.is_graded_only_by_hand:
        raise CourseError(
            f"{exercise.folder} has no visible checks, so a student would have nothing to run. "
            "Add one, in test_examples.py beside the stub."
        )
    if exercise.solution.is_dir() and not any(_answers(exercise)):
        raise CourseError(
            f"The stub in {exercise.folder} is the same as the reference answer, or "
            f"{exercise.solution} lacks the answer. Remove the answer from the stub, and keep "
            "it in that folder."
        )


def _answers(exercise: Exercise) -> Iterator[Path]:
    """Yield the reference's files that differ from their stubs."""
    for file, stub in exercise.read(exercise.files).items():
        answer = exercise.solution / file
        if answer.is_file() and normalised(answer.read_bytes()) != normalised(stub):
            yield answer
