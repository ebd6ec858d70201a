"""`grade show`: an exercise's lesson, rendered for the terminal."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("show")
@options.exercise
@options.course
def command(name: str | None, course: Path | None) -> int:
    """Show an exercise's lesson. Default: this folder's exercise, else the first unsolved one."""
    from grader.model.locate import MAKE_A_WORKSPACE, locate
    from grader.util.text import printable
    from grader.workspace.choosing import choose, files_from_here
    from grader.workspace.reading import render_lesson

    place = locate(course)
    exercise = choose(place, name)
    ending = MAKE_A_WORKSPACE
    if place.workspace:
        ending = f"Write your answer in {files_from_here(place, exercise)}."
    terminal.write(f"{render_lesson(exercise)}\n\n{printable(ending)}\n")
    return 0
