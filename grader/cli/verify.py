"""`grade verify`: prove that a course's checks are sound."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util.errors import CourseError, UsageError
from grader.util.terminal import ProgressBar, write


@click.command("verify")
@options.exercises
@options.course
@click.option(
    "--mutate",
    "with_mutants",
    is_flag=True,
    help="Also make small changes to each reference answer, and show those that no check catches.",
)
@options.isolation
@options.jobs
def command(
    names: tuple[str, ...],
    course: Path | None,
    with_mutants: bool,
    isolation: str,
    jobs: int | None,
) -> int:
    """Prove that the checks of the named exercises, or of all, are sound.

    The reference and every right/ answer must pass. The stub and every wrong/ answer must not.
    Two runs must agree, and the visible checks must work without hidden/.

    Exit status: 0 sound, perhaps with warnings; 1 there is something to mend; 2 wrong usage.
    """
    from grader.authoring.verify.matches import try_matches
    from grader.authoring.verify.mutation import mutate
    from grader.authoring.verify.proof import prove
    from grader.authoring.verify.report import render
    from grader.authoring.verify.visible import try_without_hidden
    from grader.grading.engine import Engine
    from grader.model.locate import locate
    from grader.util.text import defuse, printable

    try:
        place = locate(course)
        place.course.require_libraries()
    except CourseError as error:
        write(defuse(printable(f"Not verified: {error}\n")))
        return 1
    if place.course.scope == "visible":
        raise UsageError(
            "This is a release, which has no answers to verify. To grade your work, use `grade "
            "run`; to verify the course that it came from, pass --course DIR."
        )
    current = None if names else place.current_exercise()
    exercises = [current] if current else place.course.select(names)
    with Engine(place.course, isolation=isolation, jobs=jobs) as engine, ProgressBar() as bar:
        verdicts = prove(engine, exercises, bar.show)
        try_without_hidden(engine, verdicts, bar.show)
        try_matches(engine, verdicts, bar.show)
        if with_mutants:
            mutate(engine, verdicts, bar.show)
    write(render(verdicts))
    return 0 if all(verdict.is_sound for verdict in verdicts) else 1
