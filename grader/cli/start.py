"""`grade start`: make a workspace, or add to one what is new in its course."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("start")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, readable=False))
@options.course
def command(folder: Path, course: Path | None) -> int:
    """Make a workspace in DIR, with a folder for each exercise.

    Run it again to add new exercises and deleted files. It never changes what you wrote.
    """
    from grader.util.stored import print_note
    from grader.util.text import plural, printable
    from grader.workspace.starting import cd_command, start

    started = start(folder, course)
    for exercise in started.course.exercises:
        if exercise.fault:
            print_note(f"{exercise.name} was left out. The course is at fault: {exercise.fault}")
    if started.is_new:
        first = started.exercises[0]
        lines = [
            f"Made a workspace in {folder.resolve()}, with "
            f"{plural(len(started.exercises), 'exercise')}. To begin:",
            "",
            *([] if folder.resolve() == Path.cwd() else [f"  {cd_command(folder)}"]),
            "  grade show     # read the first lesson",
            f"  grade watch    # grade {first.name}/{first.files[0]} whenever you save it",
        ]
    elif started.written:
        lines = [f"Added or updated {plural(len(started.written), 'file')} from the course:"]
        lines += [*(f"  {name}" for name in started.written), "Your own work was not touched."]
    else:
        lines = [f"The workspace in {folder.resolve()} is up to date. Nothing was changed."]
    terminal.write(printable("\n".join(lines)) + "\n")
    return 0
