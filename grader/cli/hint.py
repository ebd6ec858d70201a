"""`grade hint`: one more hint each time."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("hint")
@options.exercise
@options.course
def command(name: str | None, course: Path | None) -> int:
    """Show one more hint. Default: this folder's exercise, else the first unsolved one."""
    from grader.model.locate import locate
    from grader.util.text import printable
    from grader.workspace.choosing import choose
    from grader.workspace.hints import Hints, render_hints
    from grader.workspace.wrapping import wrap

    place = locate(course)
    exercise = choose(place, name)
    count = Hints(place).reveal(exercise)
    lines = [render_hints(exercise, count)]
    if count < len(exercise.hints):
        lines.append(printable(f"For another: grade hint {exercise.name}"))
    elif count:
        lines.append(printable(f"That was the last hint for {exercise.name}."))
    terminal.write(wrap("\n\n".join(lines)) + "\n")
    return 0
