"""`grade class`: grade a whole class, from the download to a gradebook."""

from __future__ import annotations

import os
from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal
from grader.util.text import printable

_PATH = click.Path(path_type=Path, readable=False)


@click.command("class")
@click.argument("submissions", type=_PATH)
@options.exercises
@click.option(
    "--out",
    type=_PATH,
    required=True,
    metavar="DIR",
    help="Where the gradebook, reports and dashboard go. Use the same folder again to resume, or "
    "to regrade only what has changed.",
)
@options.course
@click.option(
    "--roster",
    type=_PATH,
    metavar="CSV",
    help="Everybody in the class: `name` and `id` columns, or a Canvas gradebook export or Moodle "
    "grading worksheet, of which a filled-in copy is written.",
)
@click.option("--column", metavar="TITLE", help="The assignment to fill in a Canvas export.")
@options.isolation
@options.jobs
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Grade on this Dask cluster, which will see the checks and the secret.",
)
def command(
    submissions: Path,
    names: tuple[str, ...],
    out: Path,
    course: Path | None,
    roster: Path | None,
    column: str | None,
    isolation: str,
    jobs: int | None,
    scheduler: str | None,
) -> int:
    """Grade everybody in SUBMISSIONS on the named exercises, or all of them.

    SUBMISSIONS is a folder or zip: a download from Canvas, Moodle or Gradescope, or a folder, zip
    or file for each student.

    Exit status: 0 whatever the scores; 2 wrong usage; 3 the course or the grader is at fault.
    """
    from grader.classroom.run import Request, grade_class
    from grader.classroom.summary import outcome, problems
    from grader.model.isolation import for_a_class
    from grader.model.locate import locate

    chosen = locate(course).course
    request = Request(
        course=chosen,
        exercises=chosen.select(names),
        submissions=submissions,
        out=out,
        roster=roster,
        column=column,
        isolation=for_a_class(isolation),
        jobs=jobs,
        scheduler=scheduler,
        secret=os.environ.get("GRADER_SECRET", ""),
    )
    summary = grade_class(request, _say)
    for line in outcome(summary, out):
        _say(line)
    for line in problems(summary):
        click.echo(_harmless(line), err=True)
    return 3 if summary.faults else 0


def _say(line: str) -> None:
    terminal.write(_harmless(line) + "\n")


def _harmless(line: str) -> str:
    """Students choose the names of their files."""
    from grader.util.text import defuse

    return defuse(printable(line))
