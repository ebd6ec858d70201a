"""A trial copy of what is to be released, and the proof that it grades."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from grader.authoring.verify.findings import describe_failures
from grader.grading import answers
from grader.grading.engine import Engine
from grader.grading.scoring import score
from grader.model.course import Course, Exercise, course_settings, load_course
from grader.model.settings import to_toml
from grader.model.statuses import Status
from grader.util.errors import CourseError, UsageError
from grader.util.files import write_atomically
from grader.util.parallel import threaded_map
from grader.util.terminal import ProgressBar

SCRIPTS = Path(__file__).parent / "scripts"


def require_releasable(course: Course, exercises: Sequence[Exercise], target: Path) -> None:
    if course.scope != "all":
        raise UsageError(
            "This is a release, which has no hidden checks. Name the whole course with "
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
    return "".join(f"{line}\n" for line in (*first_lines, *course.requirements)).encode()


@contextmanager
def staged(files: Mapping[str, bytes]) -> Iterator[Course]:
    """Make a temporary course of these files, which are named from `exercises/`."""
    with tempfile.TemporaryDirectory(prefix="grade-release-") as temporary:
        root = Path(os.path.realpath(temporary))
        for name, content in files.items():
            write_atomically(root / "exercises" / name, content)
        yield load_course(root)


def prove(copy: Course, course: Course, secret: str = "") -> list[str]:
    """Raise unless the copy grades its stubs, and passes the references. Return any notes."""

    def problem(exercise: Exercise) -> str:
        original = course.exercise(exercise.name)
        if exercise.fault:
            return exercise.fault
        stub = engine.grade(exercise, answers.stub(exercise).sources, stop_at_first_failure=True)
        if score(stub).status == Status.FAULT:
            return describe_failures(stub)
        if not original.solution.is_dir():
            return ""
        reference = engine.grade(exercise, answers.reference(original).sources)
        if reference.fault or reference.failures():
            return f"The reference answer does not pass.\n{describe_failures(reference)}"
        return ""

    with Engine(copy, secret=secret) as engine, ProgressBar() as bar:
        problems = threaded_map(problem, copy.exercises, engine.jobs, bar.show, "exercises proved")
        for exercise, found in zip(copy.exercises, problems, strict=True):
            name = exercise.name
            if found:
                without = " without hidden/ and solutions/" if copy.scope == "visible" else ""
                raise CourseError(
                    f"Nothing was released, because {name} does not grade{without}.\n"
                    f"{found.replace(str(copy.root), str(course.root))}\n"
                    f"Mend that, and check it with `grade verify {name}`."
                )
    return [
        f"{exercise.name} has no reference answer, so only its stub was tried."
        for exercise in copy.exercises
        if not course.exercise(exercise.name).solution.is_dir()
    ]
