"""`grade similar`: rank the pairs of submissions that look copied."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal

_PAIRS_LISTED = 10


@click.command("similar")
@click.argument("submissions", type=options.PATH)
@options.exercises
@click.option(
    "--out",
    type=options.PATH,
    required=True,
    metavar="DIR",
    help="The folder for the list and the pages.",
)
@options.course
@click.option(
    "--roster",
    type=options.PATH,
    metavar="FILE",
    help="Take names from this, as `grade class` does.",
)
@click.option(
    "--earlier",
    type=options.PATH,
    multiple=True,
    metavar="PATH",
    help="Compare with this too: an earlier class, or a known solution. You can repeat it.",
)
def command(
    submissions: Path,
    names: tuple[str, ...],
    out: Path,
    course: Path | None,
    roster: Path | None,
    earlier: tuple[Path, ...],
) -> int:
    """Rank the pairs in SUBMISSIONS that look copied, in the named exercises or in all of them.

    SUBMISSIONS is a folder or a download, as for `grade class`. No student's code is run.

    Exit status: 0 whatever is found; 2 wrong usage; 3 some work could not be read.
    """
    from grader.classroom.enrolment import read_named
    from grader.classroom.roster import read_roster
    from grader.model.locate import locate
    from grader.similarity.run import CAUTION, PAGE, SHEET, compare_class
    from grader.submissions.download import describe, read_download

    found = locate(course).course
    read = partial(read_named, read_roster(roster)) if roster else read_download
    with terminal.ProgressBar() as bar:
        comparison = compare_class(
            found, found.select(names), submissions, out, bar.show, earlier, read
        )
    download, pairs, unread = comparison
    rows = [
        f"  {p.score:.2f}  {p.exercise}: {p.first.student.label} and {p.second.student.label}"
        for p in pairs[:_PAIRS_LISTED]
    ]
    heading = "These pairs are the most alike:" if pairs else "No pair shares anything rare."
    terminal.say(describe(download), heading, *rows, "", CAUTION)
    terminal.say(f"Wrote {out / SHEET}. Open {out / PAGE} to see each pair side by side.")
    terminal.say(*(f"Warning: {warning}" for warning in comparison.warnings), err=True)
    return 3 if unread else 0
