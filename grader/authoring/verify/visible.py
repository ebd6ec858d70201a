"""Run the visible checks as a student will: in a copy of the course with nothing hidden in it."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.verify.findings import Finding, Verdict, describe_failures
from grader.grading import answers
from grader.grading.engine import Engine
from grader.model import visibility
from grader.model.course import Course, Exercise
from grader.model.visibility import Audience
from grader.util.errors import CourseError
from grader.util.files import write_files
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress


def try_without_hidden(engine: Engine, verdicts: Sequence[Verdict], show: ShowProgress) -> None:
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
                is_broken = (grading.fault or grading.failures()) and not grading.has_no_checks
                return describe_failures(grading) if is_broken else ""

            found = threaded_map(failures, copies, engine.jobs, show, "tried without hidden/")
            for (verdict, _), details in zip(copies, found, strict=True):
                if details:
                    verdict.findings.append(_finding(details.replace(str(root), str(course.root))))


def _public_copy(course: Course, exercise: Exercise, root: Path) -> Exercise:
    top = root / "exercises"
    write_files(top, visibility.course_files(course, [exercise], Audience.WORKSPACE))
    # Without points, since visible checks that all have weight 0 need nothing hidden either.
    return replace(exercise, directory=str(top / exercise.name), points=0)


def _finding(details: str) -> Finding:
    return Finding(
        "The visible checks need something hidden, which students do not get. Move what they use "
        "out of hidden/, or move those checks into it. Without hidden/:",
        details,
    )
