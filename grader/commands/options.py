"""Options that several commands share."""

from pathlib import Path

import click

course = click.option(
    "--course",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder that holds exercises/. Default: the workspace or course around here, else "
    "the bundled course.",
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
    help="How many to grade side by side. Default: all cores.",
)
exercises = click.argument("names", metavar="[EXERCISE]...", nargs=-1)
