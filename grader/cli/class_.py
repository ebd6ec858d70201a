"""`grade class`: grade a whole class, from the download to a gradebook."""

from __future__ import annotations

import os
from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("class")
@click.argument("submissions", type=options.PATH)
@options.exercises
@click.option(
    "--out",
    type=options.PATH,
    required=True,
    metavar="DIR",
    help="Where the gradebook, reports and dashboard go. Use the same folder again to resume, or "
    "to regrade only what has changed.",
)
@options.course
@options.handout
@click.option(
    "--roster",
    type=options.PATH,
    metavar="FILE",
    help="Everybody in the class, as CSV or .xlsx: `name` and `id` columns, or the export from "
    "Canvas, Moodle, Blackboard or Brightspace, which is copied with the grades filled in.",
)
@click.option(
    "--column", metavar="TITLE", help="The assignment to fill in, if the export has several."
)
@click.option(
    "--drafts",
    is_flag=True,
    help="Import grades for Moodle drafts too, which were never submitted.",
)
@click.option(
    "--pass-at",
    type=options.PERCENT,
    metavar="PERCENT",
    help="For a pass/fail assignment: import full points from this score up, and 0 below it.",
)
@click.option(
    "--due",
    metavar="TIME",
    help="The deadline, such as 2026-10-01T23:59. Later work loses what [late] in course.toml "
    "says. Put students' own deadlines in extensions.csv, in the --out folder.",
)
@click.option(
    "--timezone",
    metavar="ZONE",
    help="The zone of every time that names none, such as Europe/Berlin. The default is this "
    "machine's.",
)
@click.option(
    "--compare",
    type=options.PATH,
    metavar="GRADES.csv",
    help="List each score that differs from this gradebook, which is from nbgrader, Otter, "
    "Gradescope or GitHub Classroom, or has `name` and `score` columns.",
)
@click.option("--regrade", is_flag=True, help="Grade everybody again, and use no stored result.")
@click.option(
    "--explain",
    is_flag=True,
    help="Look for the faulty line in each failing answer. Students see the line, and you also "
    "see the edit. This takes longer.",
)
@click.option(
    "--audit",
    is_flag=True,
    help="Look for calls on which an answer with full marks differs from the reference answer, and "
    "write the missing checks. This changes no score.",
)
@options.isolation
@options.jobs
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Grade on this Dask cluster, which will see the checks and the secret.",
)
def command(
    submissions: Path,
    names: tuple[str, ...],
    out: Path,
    course: Path | None,
    handout: Path | None,
    roster: Path | None,
    column: str | None,
    drafts: bool,
    pass_at: float | None,
    due: str | None,
    timezone: str | None,
    compare: Path | None,
    regrade: bool,
    explain: bool,
    audit: bool,
    isolation: str,
    jobs: int | None,
    scheduler: str | None,
) -> int:
    """Grade everybody in SUBMISSIONS on the named exercises, or all of them.

    SUBMISSIONS is a folder or zip: a download from Canvas, Moodle, Gradescope, Blackboard or
    Brightspace, or a folder, zip or file for each student. An optional exercise is graded only if
    you name it.

    Exit status: 0 whatever the scores; 2 wrong usage; 3 the course, the machine or the grader is at
    fault, so some scores may be blank.
    """
    from grader.classroom.lateness.deadline import read_deadline
    from grader.classroom.run import ClassOptions, grade_class
    from grader.classroom.summary import outcome, problems
    from grader.model.isolation import for_a_class
    from grader.model.locate import locate
    from grader.model.workspace_files import released_exercises

    chosen = locate(course).course
    exercises = (
        released_exercises(handout, chosen) if handout and not names else chosen.select(names)
    )
    if not names:  # an optional exercise would only add a column of zeros to the gradebook
        exercises = [each for each in exercises if not each.optional] or exercises
    request = ClassOptions(
        course=chosen,
        exercises=exercises,
        submissions=submissions,
        out=out,
        roster=roster,
        column=column,
        isolation=for_a_class(isolation),
        jobs=jobs,
        scheduler=scheduler,
        secret=os.environ.get("GRADER_SECRET", ""),
        drafts=drafts,
        pass_at=pass_at,
        compare=compare,
        regrade=regrade,
        explain=explain,
        audit=audit,
        deadline=read_deadline(due, timezone),
    )
    summary = grade_class(request, terminal.say)
    terminal.say(*outcome(summary, out))
    terminal.say(*problems(summary), err=True)
    return 3 if summary.has_fault else 0
