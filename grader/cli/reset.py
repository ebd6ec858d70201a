"""`grade reset`: put an exercise's stubs back, keeping a copy of what was there."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("reset")
@options.exercise
@options.yes
@options.course
def command(name: str | None, yes: bool, course: Path | None) -> int:
    """Start an exercise again. A copy of your files is kept in .grade/backups/."""
    from grader.model.locate import locate
    from grader.util.text import printable
    from grader.workspace.choosing import agrees, choose_exactly, from_here
    from grader.workspace.resetting import changed_files, reset

    place = locate(course)
    workspace = place.require_workspace("reset")
    exercise = choose_exactly(place, name, "reset")
    changed = changed_files(exercise, workspace)
    if not changed:
        terminal.write(printable(f"{exercise.name} is already as it was at the start.\n"))
        return 0
    files = " and ".join(from_here(path) for path in changed)
    if not (yes or agrees(f"Put {files} back to the start? A copy of your work will be kept.")):
        terminal.write("Nothing was changed.\n")
        return 1
    lines = [f"Your copy is in {from_here(copy)}" for copy in reset(changed, exercise, workspace)]
    terminal.write(printable("\n".join([f"Reset {files}.", *lines])) + "\n")
    return 0
