"""`grade verify`: test a course's checks with answers that are known to be right or wrong."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import click

from grader.cli import options
from grader.util.errors import CourseError, UsageError
from grader.util.terminal import write


@click.command("verify")
@options.exercises
@options.course
@click.option(
    "--mutate",
    "with_mutants",
    is_flag=True,
    help="Also make small changes to each reference answer, and show those that no check catches.",
)
@click.option(
    "--fix",
    is_flag=True,
    help="Add to `direct` in exercise.toml each file of checks that needs it, and verify again.",
)
@options.isolation
@options.jobs
def command(
    names: tuple[str, ...],
    course: Path | None,
    with_mutants: bool,
    fix: bool,
    isolation: str,
    jobs: int | None,
) -> int:
    """Test the checks of the named exercises, or of all of them.

    The reference answer and every right/ answer must pass. The stub and every wrong/ answer must
    lose points. Two runs must agree, guarded checks must agree with plain pytest, and the visible
    checks must work without hidden/.

    The exit status is 0 if there are no faults (there may be warnings), 1 if there is something to
    fix, 2 if the command was used wrongly, and 3 if the machine or the grader failed.
    """
    from grader.authoring.verify.fixing import verify_and_fix
    from grader.authoring.verify.report import render
    from grader.authoring.verify.steps import verify
    from grader.model.locate import locate

    try:
        place = locate(course)
        place.course.require_libraries()
    except CourseError as error:
        write(f"Not verified: {error}\n")
        return 1
    if place.course.scope == "visible":
        raise UsageError(
            "This is a handout, which has no answers to verify. To grade your work, use `grade "
            "run`. To verify the course that the handout came from, pass --course DIR."
        )
    current = None if names else place.current_exercise()
    chosen = [each.name for each in ([current] if current else place.course.select(names))]
    run = partial(verify, isolation=isolation, jobs=jobs, with_mutants=with_mutants)
    verifications = verify_and_fix(place.course, chosen, run) if fix else run(place.course, chosen)
    write(render(verifications))
    return 1 if any(each.has_faults for each in verifications) else 0
