"""`grade review`: grade by hand and write comments, on a local page."""

from __future__ import annotations

import getpass
import re
import sys
from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal
from grader.util.errors import UsageError


@click.command("review")
@click.argument("results", type=options.PATH)
@click.option(
    "--reviewer",
    metavar="NAME",
    help="Your work is saved in reviews/NAME.csv. Default: your login name.",
)
@click.option("--hide-names", is_flag=True, help="Start with the students' names hidden.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
def command(results: Path, reviewer: str | None, hide_names: bool, port: int) -> int:
    """Give rubric points and comments for the work in RESULTS, a folder from `grade class`.

    The page is served to this computer only. Afterwards, run `grade class` again to put the
    reviews in the gradebook and the reports.
    """
    from grader.classroom.review.desk import Desk

    try:
        from grader.classroom.review.server import serve
    except ImportError:
        raise UsageError(
            "`grade review` needs Flask and waitress. Run: "
            + terminal.install_command("flask>=3.1", "waitress>=3")
        ) from None
    reviewer = getpass.getuser() if reviewer is None else reviewer.strip()
    if not re.fullmatch(r"\w[\w .@-]{0,60}", reviewer):
        raise UsageError(
            f"{reviewer!r} cannot be the name of a file. Use --reviewer with letters and digits."
        )
    desk = Desk(results, reviewer)

    def announce(address: str) -> None:
        terminal.say(
            f"Open {address}",
            f"Each change is saved at once in {desk.book.path}. Press Ctrl-C to stop.",
        )
        sys.stdout.flush()
        if sys.stdout.isatty():
            click.launch(address)

    serve(desk, port, hide_names, announce)
    terminal.say("Run your `grade class` command again, to put the reviews in the gradebook.")
    return 0
