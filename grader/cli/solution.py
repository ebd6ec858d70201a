"""`grade solution`: the reference answer, once the exercise is solved or after asking."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("solution")
@options.exercise
@options.yes
@options.course
def command(name: str | None, yes: bool, course: Path | None) -> int:
    """Show the reference answer, where the course has one. Asks first unless you have solved it."""
    from grader.model.locate import locate
    from grader.util.errors import UsageError
    from grader.util.text import decode
    from grader.workspace.choosing import agrees, choose_exactly
    from grader.workspace.progress import Progress
    from grader.workspace.reading import render_code

    place = locate(course)
    exercise = choose_exactly(place, name, "solution")
    files = [file for file in exercise.files if (exercise.solution / file).is_file()]
    if not files:
        raise UsageError(
            f"This course comes without an answer to {exercise.name}. "
            f"Try: grade hint {exercise.name}"
        )
    is_solved = any(
        s.exercise == exercise and s.stage == "passed" for s in Progress(place).standings()
    )
    question = f"You have not solved {exercise.name} yet. Show the answer anyway?"
    if not (is_solved or yes or agrees(question)):
        terminal.write("Not shown. `grade hint` gives less away.\n")
        return 1
    shown = [render_code(file, decode((exercise.solution / file).read_bytes())) for file in files]
    terminal.write("\n\n".join(shown) + "\n")
    return 0
