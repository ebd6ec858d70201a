"""`grade new`: add an exercise, or start a course."""

from __future__ import annotations

import os
from pathlib import Path

import click

from grader.util import terminal
from grader.util.errors import UsageError


@click.command("new")
@click.argument("name")
@click.option(
    "--course",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The course's folder. Default: the course that you are in, or else the current folder.",
)
def command(name: str, course: Path | None) -> int:
    """Add a small, complete exercise with its answers, for you to turn into your own.

    If there is no course yet, this command starts one. It never overwrites a file.
    """
    from grader.authoring.new import add_exercise

    root, name = _course_root(course), name.rstrip("/\\")
    made = add_exercise(root, name)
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


def _course_root(option: Path | None) -> Path:
    from grader.model.locate import WORKSPACE_FILE, surroundings

    if option is None:
        workspace, around = surroundings()
        root = workspace or around or Path.cwd()
    else:
        root = option.resolve()
    if os.path.isfile(root / WORKSPACE_FILE):
        raise UsageError(
            f"{root} is a student's workspace, not a course. Name your course, or a folder for a "
            "new one, with --course DIR."
        )
    return root.parent if root.name == "exercises" else root
