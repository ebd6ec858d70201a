"""`grade term`: join the results of several assignments into one gradebook."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal
from grader.util.text import plural


@click.command("term")
@click.argument("folders", metavar="RESULTS...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--out",
    type=options.PATH,
    required=True,
    metavar="DIR",
    help="The folder for term.csv and its page.",
)
@click.option(
    "--weights",
    type=options.PATH,
    metavar="CSV",
    help="A file with the columns assignment,weight. Default: every assignment counts the same.",
)
@click.option(
    "--drop-lowest",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Leave out the N assignments whose loss helps each student most.",
)
def command(folders: tuple[Path, ...], out: Path, weights: Path | None, drop_lowest: int) -> int:
    """Join folders that `grade class` wrote, one for each assignment, into term.csv.

    A score that is not known stays blank, and so does that student's percent for the term.
    """
    from grader.classroom.term.run import PAGE, SHEET, write_term

    rows, warnings = write_term(folders, out, weights, drop_lowest)
    terminal.say(
        f"Joined {plural(len(folders), 'assignment')} for {plural(len(rows), 'student')}.",
        f"Wrote {out / SHEET}. Open {out / PAGE} to see it as a page.",
    )
    terminal.say(*(f"Warning: {warning}" for warning in warnings), err=True)
    return 0
