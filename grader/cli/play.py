"""`grade play`: run an exercise's demo with the student's code."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("play", context_settings={"ignore_unknown_options": True})
@options.exercise
@click.argument("args", metavar="[ARGS]...", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "--submission",
    type=click.Path(path_type=Path, readable=False),
    help="Play with this folder or file instead of your workspace's.",
)
@options.course
def command(
    name: str | None, args: tuple[str, ...], submission: Path | None, course: Path | None
) -> int:
    """Try your code in the exercise's game or demo, which is given ARGS.

    The code runs as any program of yours does, with no sandbox and no limits.
    """
    from grader.model.locate import locate
    from grader.util.text import printable
    from grader.workspace.choosing import choose
    from grader.workspace.playing import play

    place = locate(course)
    if submission is None and not Path.cwd().is_relative_to(place.course.root):
        place.require_workspace("play")
    ending = play(place, choose(place, name), submission or place.submission, args)
    if ending.message:
        terminal.write(printable(ending.message) + "\n")
    return ending.exit_status
