"""What making a handout and making an autograder have in common."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from grader.authoring.pins import pins
from grader.authoring.proof import failures_in_copy, trial_copy
from grader.grading.engine import Engine
from grader.model.course import Course, Exercise, course_settings, load_course
from grader.model.settings import to_toml
from grader.util.errors import CourseError, UsageError
from grader.util.terminal import ProgressBar

SCRIPTS = Path(__file__).parent / "scripts"
_ABOUT_PINS = "# The course was tested with these versions. Other versions may give other scores."


def require_releasable(course: Course, exercises: Sequence[Exercise], target: Path) -> None:
    if course.scope != "all":
        raise UsageError(
            "This is a handout, which has no hidden checks. Name the whole course with "
            "--course DIR."
        )
    for top in (course.root / "exercises", course.root / "solutions"):
        if target.resolve().is_relative_to(top.resolve()):
            raise UsageError(f"{target} is inside the course's {top.name}/. Choose another folder.")
    for exercise in exercises:
        if exercise.fault:
            raise CourseError(exercise.fault)


def course_toml(course: Course, exercises: Sequence[Exercise], scope: str) -> bytes:
    changes = {"order": [exercise.name for exercise in exercises], "scope": scope}
    return to_toml(course_settings(course.root) | changes).encode()


def requirements_txt(course: Course, *first_lines: str) -> bytes:
    lines = (*first_lines, *course.requirements, _ABOUT_PINS, *pins(course.requirements))
    return "".join(f"{line}\n" for line in lines).encode()


@contextmanager
def proved_copy(files: Mapping[str, bytes], course: Course, secret: str = "") -> Iterator[Course]:
    """Yield a trial copy made of `files`, or raise `CourseError` if that copy does not grade."""
    with trial_copy(files) as root:
        copy = load_course(root)
        for exercise in copy.exercises:
            if exercise.fault:
                details = exercise.fault.replace(str(root), str(course.root))
                raise _refusal(copy, exercise, details)
        with Engine(copy, secret=secret) as engine, ProgressBar() as bar:
            for trial, details in failures_in_copy(engine, course, bar.show, with_stubs=True):
                if trial.answer.kind == "reference":
                    details = f"The reference answer does not pass.\n{details}"
                raise _refusal(copy, trial.exercise, details)
        yield copy


def notes_on_missing_answers(exercises: Sequence[Exercise]) -> list[str]:
    return [
        f"{exercise.name} has no reference answer, so only its stub was tried."
        for exercise in exercises
        if not (exercise.solution.is_dir() or exercise.is_graded_only_by_hand)
    ]


def _refusal(copy: Course, exercise: Exercise, details: str) -> CourseError:
    without = " without hidden/ and solutions/" if copy.scope == "visible" else ""
    return CourseError(
        f"Nothing was released, because {exercise.name} does not grade{without}.\n{details}\n"
        f"Fix that, and then run `grade verify {exercise.name}`."
    )
