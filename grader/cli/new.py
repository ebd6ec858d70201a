"""`grade new`: add an exercise, or start a course."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal
from grader.util.errors import UsageError


@click.command("new")
@click.argument("name")
@options.course_or_new
@click.option(
    "--kind",
    type=click.Choice(["function", "program", "tests", "notebook"]),
    help="What students write: a function (the default), a program that asks questions, tests of "
    "their own, or a Jupyter notebook.",
)
@click.option("--notebook", is_flag=True, help="The same as --kind notebook.")
def command(name: str, course: Path | None, kind: str | None, notebook: bool) -> int:
    """Add a small, complete exercise with its answers, for you to turn into your own.

    If there is no course yet, this command starts one. It never overwrites a file.
    """
    from grader.authoring.new import add_exercise

    if notebook and kind not in (None, "notebook"):
        raise UsageError(f"--notebook does not go with --kind {kind}. Keep one of them.")
    root, name = options.course_to_add_to(course), name.rstrip("/\\")
    made = add_exercise(root, name, "notebook" if notebook else kind or "function")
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
