"""`grade new`: add an exercise, or start a course."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("new")
@click.argument("name")
@click.option(
    "--course",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The course's folder. Default: the course that you are in, or else the current folder.",
)
@click.option("--notebook", is_flag=True, help="Let students answer in a Jupyter notebook.")
def command(name: str, course: Path | None, notebook: bool) -> int:
    """Add a small, complete exercise with its answers, for you to turn into your own.

    If there is no course yet, this command starts one. It never overwrites a file.
    """
    from grader.authoring.new import add_exercise

    root, name = options.course_to_add_to(course), name.rstrip("/\\")
    made = add_exercise(root, name, as_notebook=notebook)
    option = f' --course "{course}"' if course else ""
    lines = [
        f"Made the exercise {name} in {root}:",
        *(f"  {path}" for path in made),
        "",
        "The exercise already works. Replace its task, checks and answers with yours. Then run:",
        f"  grade verify {name} --mutate{option}",
    ]
    terminal.say(*lines)
    return 0
