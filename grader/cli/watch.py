"""`grade watch`: grade the current exercise whenever it is saved."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options


@click.command("watch")
@options.exercise
@options.course
@options.isolation
def command(name: str | None, course: Path | None, isolation: str) -> int:
    """Grade an exercise whenever you save. Default: this folder's, else the first unsolved one.

    Keys: h for a hint, s for the lesson, n for the next exercise, l for the list, q to quit.
    """
    from grader.model.locate import locate
    from grader.workspace.choosing import choose
    from grader.workspace.watch.loop import watch

    place = locate(course)
    place.require_workspace("watch")
    watch(place, choose(place, name), isolation)
    return 0
