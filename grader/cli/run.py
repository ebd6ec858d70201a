"""`grade run`: grade one submission and report.

`grading/submission.py` makes the report, and `reports/destinations.py` writes it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader import reports
from grader.cli import options
from grader.cli.main import COMMANDS
from grader.util.errors import UsageError, nearest
from grader.util.terminal import ProgressBar, say

if TYPE_CHECKING:
    from grader.model.course import Exercise
    from grader.model.locate import Location
    from grader.model.results import Report

_NOT_COMPARED = (
    "The hidden checks were not compared with plain pytest, because there is no sandbox to keep "
    "them secret. `grade doctor` says more."
)
_NOT_RELEASED = (
    "Some of these exercises are not in the student's handout. To grade only those that you "
    "released, add --handout DIR."
)


@click.command("run")
@options.exercises
@click.option(
    "--submission",
    type=options.PATH,
    help="The folder, zip, notebook or file to grade. Default: this workspace, or else the stubs.",
)
@options.course
@options.handout
@click.option(
    "--fail-under",
    type=options.PERCENT,
    default=100,
    show_default=True,
    metavar="PERCENT",
    help="Exit with status 1 if the score is below this.",
)
@options.isolation
@click.option(
    "--require-secret",
    is_flag=True,
    help="Exit with status 2 unless GRADER_SECRET is set and --course is given. Use this in an "
    "instructor's CI.",
)
@options.jobs
@click.option(
    "--report",
    "wanted",
    multiple=True,
    metavar="FORMAT[:PATH]",
    help=f"One of {', '.join(reports.FORMATS)}. Without :PATH, the report goes to standard "
    "output. You can repeat this option.",
)
@click.option("--json", "as_json", is_flag=True, help="The same as --report json.")
@click.option(
    "--prints", is_flag=True, help="Show what your code printed, in checks that pass too."
)
def command(
    names: tuple[str, ...],
    submission: Path | None,
    course: Path | None,
    handout: Path | None,
    fail_under: float,
    isolation: str,
    require_secret: bool,
    jobs: int | None,
    wanted: tuple[str, ...],
    as_json: bool,
    prints: bool,
) -> int:
    """Grade the named exercises, or all of them.

    The exit status is 0 if the score reaches --fail-under, and 1 if it does not. It is 2 if the
    command was used wrongly, and 3 if the course or the grader is at fault. For optional
    exercises alone, the share of their checks that pass takes the place of the score.
    """
    from grader.grading.engine import Engine
    from grader.grading.submission import grade_submission
    from grader.model.locate import locate_own_work
    from grader.reports.destinations import deliver, parse_destinations, reporting_a_stop
    from grader.submissions.submission import open_submission
    from grader.workspace.progress import progress_recorder

    destinations = parse_destinations([*wanted, *(["json"] if as_json else [])])
    with reporting_a_stop(destinations):
        if require_secret:
            _require_instructors_run(course, handout, submission)
        location = locate_own_work(course, submission, will_grade=True)
        path = submission or location.submission
        exercises = _exercises_to_grade(location, names, handout, path)
        record_progress = progress_recorder(location, path, exercises)
        with (
            Engine(location.course, isolation=isolation, jobs=jobs) as engine,
            ProgressBar() as bar,
        ):
            report = grade_submission(engine, exercises, open_submission(path), bar.show)
    record_progress(report)
    if any(destination.format == "html" for destination in destinations):
        from grader.explaining.debugging.report_steps import add_steps

        report = add_steps(report, location.course, open_submission(path))
    has_passed = report.reaches(fail_under)
    deliver(report, destinations, path, has_passed, prints)
    # Students never need these warnings, so only somebody who names a whole course gets them.
    if course and not location.workspace and report.scope == "all":
        for warning in _warnings(report, path, were_chosen=bool(names or handout)):
            say(f"Warning: {warning}", err=True)
    return 3 if report.has_fault else 0 if has_passed else 1


def _exercises_to_grade(
    location: Location, names: Sequence[str], handout: Path | None, work: Path
) -> list[Exercise]:
    """Take the named ones, or else the handout's, the current folder's, or the whole course."""
    from grader.model.workspace_files import released_exercises
    from grader.submissions.optional import not_skipped
    from grader.submissions.submission import open_submission

    course = location.course
    if names:
        _notice_a_mistyped_command(names[0], [each.name for each in course.exercises])
        return course.select(names)
    if not handout and (current := location.current_exercise()):
        return [current]
    exercises = released_exercises(handout, course) if handout else course.select(())
    if any(each.optional for each in exercises):
        return not_skipped(course, open_submission(work), exercises)
    return exercises


def _warnings(report: Report, work: Path, *, were_chosen: bool) -> Iterator[str]:
    from grader.model.workspace_files import released_names
    from grader.reports.remarks import PRACTICE_SEEDS, used_practice_seeds

    theirs = [] if were_chosen else released_names(work)
    if theirs and any(each.name not in theirs for each in report.exercises):
        yield _NOT_RELEASED
    if used_practice_seeds(report):
        yield PRACTICE_SEEDS
    checks = [check for each in report.exercises for check in each.checks]
    if report.isolation != "sandbox" and any(c.hidden and not c.direct for c in checks):
        yield _NOT_COMPARED


def _notice_a_mistyped_command(word: str, exercises: list[str]) -> None:
    """A first word that is not a command arrives here, as the name of an exercise."""
    if word.rstrip("/\\") not in exercises:
        near = nearest(word, [*COMMANDS, *exercises], 0.7)
        if near in COMMANDS and near not in exercises:
            raise UsageError(f"There is no exercise called {word!r}. Did you mean `grade {near}`?")


def _require_instructors_run(course: Path | None, handout: Path | None, work: Path | None) -> None:
    if not os.environ.get("GRADER_SECRET"):
        raise UsageError("--require-secret was given, but GRADER_SECRET is not set. Set it.")
    if course is None:
        raise UsageError(
            "--require-secret needs --course DIR, so that the checks never come from the "
            "student's own folder."
        )
    if handout and work and handout.resolve() == work.resolve():
        raise UsageError(
            "--handout is the student's own folder, so the student could leave exercises out. Name "
            "your own copy of the handout."
        )
