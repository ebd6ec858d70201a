"""Options and arguments that several commands share."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.util.errors import UsageError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class _Percent(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not 0 <= number <= 100:  # click lets "nan" through
            self.fail(f"{value} is not a number from 0 to 100.", param, ctx)
        return number


PERCENT = _Percent(0, 100)
PATH = click.Path(path_type=Path, readable=False)  # the command explains what it cannot read


def complete_exercise(
    ctx: click.Context, param: click.Parameter | None, incomplete: str
) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    from grader.model.locate import locate
    from grader.util.errors import GraderError
    from grader.util.text import printable

    try:
        found = locate(ctx.params.get("course")).course.exercises
    except (GraderError, OSError):
        return []  # an error would appear in the middle of the line that the user is typing
    return [
        CompletionItem(printable(each.name), help=printable(" ".join(each.title.split())))
        for each in found
        if each.name.startswith(incomplete)
    ]


course = click.option(
    "--course",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder that holds exercises/. Default: the workspace or course that you are in, "
    "or else the course that comes with kata-grader.",
)
course_or_new = click.option(
    "--course",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The course's folder. Default: the course that you are in, or else the current folder.",
)
handout = click.option(
    "--handout",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Your own copy of the handout. If you name no exercise, only its exercises are graded.",
)
isolation = click.option(
    "--isolation",
    type=click.Choice(["auto", "sandbox", "process"]),
    default="auto",
    show_default=True,
    help="How the student's code is confined. `grade doctor` says what is available.",
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many grading jobs to run at the same time. Default: all cores.",
)
yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
exercise = click.argument(
    "name", metavar="[EXERCISE]", required=False, shell_complete=complete_exercise
)
exercises = click.argument(
    "names", metavar="[EXERCISE]...", nargs=-1, shell_complete=complete_exercise
)


def course_to_add_to(option: Path | None) -> Path:
    """Return the root of the course that gets a new exercise. That course may not exist yet."""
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
