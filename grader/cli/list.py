"""`grade list`: the course, with progress and what comes next."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("list")
@options.course
def command(course: Path | None) -> int:
    """List the exercises, with your progress and what comes next."""
    from grader.model.locate import MAKE_A_WORKSPACE, locate
    from grader.util.text import printable
    from grader.workspace import listing
    from grader.workspace.progress import Progress, next_up

    place = locate(course)
    lines = [terminal.style(printable(place.course.title), bold=True), ""]
    if place.workspace:
        standings = Progress(place).standings()
        upcoming = next_up(standings)
        lines += [*listing.rows(standings, upcoming), "", *listing.summary(standings, upcoming)]
    else:
        lines += [*listing.titles(place.course.exercises), "", MAKE_A_WORKSPACE]
    terminal.write("\n".join(lines) + "\n")
    return 0
