"""`grade arena`: play a class's bots against each other."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options


@click.command("arena")
@click.argument("name", metavar="EXERCISE")
@click.argument("submissions", type=options.PATH)
@click.option(
    "--out",
    required=True,
    type=options.PATH,
    metavar="DIR",
    help="The folder for the leaderboard and the replays.",
)
@click.option(
    "--rounds",
    type=click.IntRange(2, 1000),
    default=2,
    show_default=True,
    metavar="N",
    help="Matches for each pair of bots, an even number. More give narrower intervals.",
)
@options.course
@options.isolation
@options.jobs
def command(
    name: str,
    submissions: Path,
    out: Path,
    rounds: int,
    course: Path | None,
    isolation: str,
    jobs: int | None,
) -> int:
    """Play every student's bot against every other, and write a leaderboard.

    SUBMISSIONS is a folder or a download, as for `grade class`. Without a sandbox this runs only
    with --isolation process. The exit status is 0 whatever the results.
    """
    from grader.arena.run import hold_arena
    from grader.model.locate import locate
    from grader.util.errors import UsageError

    if rounds % 2:
        raise UsageError("--rounds must be even, so that each bot goes first as often as second.")
    found = locate(course).course
    exercise = found.exercise(name)
    hold_arena(found, exercise, submissions, out, rounds=rounds, isolation=isolation, jobs=jobs)
    return 0
