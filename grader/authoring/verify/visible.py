"""Run the visible checks as a student will: in a copy of the course with nothing hidden in it."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.verify.findings import Finding, Show, Verdict, describe_failures
from grader.grading import answers
from grader.grading.engine import Engine
from grader.model import visibility
from grader.model.course import Course, Exercise
from grader.util.errors import CourseError
from grader.util.files import write_atomically


def try_without_hidden(engine: Engine, verdicts: Sequence[Verdict], show: Show) -> None:
    """Add a finding to each sound exercise whose visible checks need something hidden."""
    course = engine.course
    with tempfile.TemporaryDirectory(prefix="grade-verify-") as temporary:
        root = Path(temporary).resolve()
        copies: list[tuple[Verdict, Exercise]] = []
        for verdict in verdicts:
            try:
                if verdict.reference_passes:
                    copies.append((verdict, _public_copy(course, verdict.exercise, root)))
            except CourseError as error:
                verdict.findings.append(Finding(str(error)))
        copies = [(verdict, copy) for verdict, copy in copies if copy.check_files()]
        if not copies:
            return
        released = replace(course, root=root, exercises=tuple(copy for _, copy in copies))
        with Engine(
            released, isolation=engine.isolation, jobs=engine.jobs, secret=engine.secret
        ) as students:

            def failures(pair: tuple[Verdict, Exercise]) -> str:
                grading = students.grade(pair[1], answers.reference(pair[0].exercise).sources)
                is_all_left_out = not grading.checks and "has no checks" in (grading.fault or "")
                is_broken = (grading.fault or grading.failures()) and not is_all_left_out
                return describe_failures(grading) if is_broken else ""

            for done, details in enumerate(students.map(failures, copies)):
                verdict = copies[done][0]
                show((done + 1) / len(copies), f"{verdict.exercise.name}: without hidden/")
                if details:
                    verdict.findings.append(_finding(details.replace(str(root), str(course.root))))


def _public_copy(course: Course, exercise: Exercise, root: Path) -> Exercise:
    top = root / "exercises"
    files = {} if top.exists() else visibility.shared_files(course)
    for name, content in visibility.exercise_files(course, exercise).items():
        files[f"{exercise.name}/{name}"] = content
    for name, content in files.items():
        write_atomically(top / name, content)
    # Without points, since visible checks that all have weight 0 need nothing hidden either.
    return replace(exercise, directory=str(top / exercise.name), points=0)


def _finding(details: str) -> Finding:
    return Finding(
        "The visible checks need something hidden, which students do not get. Move what they use "
        "out of hidden/, or move those checks into it. Without hidden/:",
        details,
    )
