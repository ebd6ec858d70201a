"""`grade import`: turn material that was written for another tool into exercises."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import click

from grader.cli import options
from grader.util.errors import CourseError, UsageError
from grader.util.terminal import say, write


@click.command("import")
@click.argument("source", type=click.Path(path_type=Path, exists=True, resolve_path=True))
@options.course_or_new
@click.option(
    "--solution",
    type=click.Path(path_type=Path, exists=True, resolve_path=True),
    metavar="PATH",
    help="Your own answer, as a file or a folder, if SOURCE holds only tests.",
)
@click.option("--name", metavar="NAME", help="The exercise's name. Default: the name of SOURCE.")
@options.isolation
@options.jobs
def command(
    source: Path,
    course: Path | None,
    solution: Path | None,
    name: str | None,
    isolation: str,
    jobs: int | None,
) -> int:
    """Turn SOURCE into exercises, and verify them.

    SOURCE is an nbgrader notebook or assignment, an Otter notebook or its tests, an Exercism
    exercise or track, a GitHub Classroom repository, or a folder of gradescope-utils, unittest or
    pytest tests. Run the command again after SOURCE has changed. That updates the exercises, and
    keeps your own edits.

    The exit status is 0 if the exercises are verified, 1 if they were written but there is
    something to fix or something was not carried over, 2 if SOURCE cannot be imported, and 3 if
    the machine or the grader failed.
    """
    from grader.authoring.verify.fixing import verify_and_fix
    from grader.authoring.verify.report import render
    from grader.authoring.verify.steps import verify
    from grader.importing.recognising import read_source
    from grader.importing.report import describe_import, describe_points
    from grader.importing.saving import save
    from grader.model.course import load_course

    root = options.course_to_add_to(course)
    drafts = read_source(source, solution, root, isolation)
    if name:
        if len(drafts) > 1:
            raise UsageError(f"--name is for one exercise, but {source} holds {len(drafts)}.")
        drafts[0].name = name
    saved = save(root, drafts, any_source=bool(name))
    say(*describe_import(root, saved))
    try:
        imported = load_course(root)
        imported.require_libraries()
    except CourseError as error:
        say(f"Not verified: {error}")
        return 1
    by_name = {draft.name: draft for draft in drafts}
    run = partial(verify, isolation=isolation, jobs=jobs, with_mutants=False)
    verifications = verify_and_fix(imported, list(by_name), run)
    write(render(verifications))
    for each in verifications:
        say(*describe_points(by_name[each.exercise.name], each.exercise.points, each.checks))
    has_faults = any(each.has_faults for each in verifications)
    return 1 if has_faults or any(each.conflicts or each.draft.losses for each in saved) else 0
