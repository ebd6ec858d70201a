"""`grade explain`: step through the first failing check, and look for the faulty line."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal

_JSON = """\b
--json writes one object. A JSON report has it as `explanation`.
  format        1
  exercise      The exercise's name.
  check, call   The first failing check's id and its call, or null.
  steps         Each has file, line, number and the variables that changed.
                It may have function, depth, is_call, condition, returned
                and raised. A gap in the numbers means omitted steps.
  suspects      Each has file, line, message, code and where. There are
                none unless a changed program passed.
  fixed_checks  The checks that the change makes pass, if others still
                fail. Otherwise null.
  clues         Like suspects, but no change has confirmed them.
  fix, diff     Each changed file, and the change alone. Both are null
                without --show-fix.
  search        found, not_found, out_of_time, turned_off, withheld,
                rule_broken or not_run.
  notes         Sentences for the reader.
  listing       The file, line, code and where of each line of the
                functions that ran.

For a notebook, file, line and fix are about the Python file that is made from it, and `where` names
the cell.
"""


@click.command("explain", epilog=_JSON)
@options.exercise
@click.option(
    "--submission",
    type=options.PATH,
    help="The folder, zip, notebook or file to explain. Default: this workspace.",
)
@click.option("--show-fix", is_flag=True, help="Also show the change that makes the checks pass.")
@options.yes
@click.option("--json", "as_json", is_flag=True, help="Write the explanation as JSON.")
@click.option(
    "--html",
    type=options.PATH,
    metavar="FILE",
    help="Also write a report in which you can go through the steps one at a time.",
)
@options.course
@options.isolation
def command(
    name: str | None,
    submission: Path | None,
    show_fix: bool,
    yes: bool,
    as_json: bool,
    html: Path | None,
    course: Path | None,
    isolation: str,
) -> int:
    """Step through the first failing check, and look for the faulty line.

    Without EXERCISE, this uses the exercise whose folder you are in, or the first one that you have
    started and not solved. Your files are never changed.

    The exit status is 0 whether or not a line was found. It is 1 if you refused to see the fix, 2
    if the command was used wrongly, and 3 if the course, the machine or the grader is at fault.
    """
    import msgspec

    from grader.explaining.debugging.debugger import Debugger
    from grader.explaining.debugging.explaining import without_fix
    from grader.grading.scoring import score
    from grader.grading.submission import result_of
    from grader.model.locate import locate_own_work
    from grader.model.results import Report
    from grader.model.statuses import Status
    from grader.reports import explanation as text
    from grader.reports.destinations import deliver, parse_destinations
    from grader.submissions.finding import find_sources
    from grader.submissions.submission import open_submission
    from grader.workspace.choosing import agrees, choose, choose_exactly
    from grader.workspace.wrapping import wrap

    pages = parse_destinations([f"html:{html}"])[:1] if html else []
    location = locate_own_work(course, submission, will_grade=True)
    exercises = location.course.exercises
    if submission and len(exercises) > 1:
        exercise = choose_exactly(location, name, "explain")
    else:
        exercise = choose(location, name, begun_first=True)
    path = submission or location.submission
    with Debugger(location.course, isolation=isolation) as debugger:
        engine = debugger.engine
        sources = find_sources(open_submission(path), exercise, alone=True, others=exercises)
        grading = (engine if html else debugger).grade(exercise, sources)
        result = result_of(engine, grading) if html else score(grading)
        if result.status == Status.FAULT:
            terminal.say(wrap(text.render_fault(result)), err=True)
            return 3
        with terminal.ProgressBar() as bar:
            bar.show(0, "Stepping through your code")
            found = debugger.explain(grading)
        conditions = engine.isolation, engine.secret, location.course.scope
    if not as_json:
        terminal.say(wrap(text.render_page(found, result, location.course.scope)))
    is_refused = bool(show_fix and found.fix) and not (
        yes or agrees(f"You have not solved {exercise.name} yet. Show the fix anyway?")
    )
    shown = found if show_fix and not is_refused else without_fix(found)
    if as_json:
        terminal.write_verbatim(text.render_json(shown))
    elif shown.diff:
        terminal.say("", text.render_fix(shown.diff))
    if is_refused:
        terminal.say("The fix was not shown.", err=as_json)
    if pages:
        explained = msgspec.structs.replace(result, explanation=shown)
        deliver(Report.of([explained], *conditions), pages, path, True)
        terminal.say(f"To go through the steps, open {html} in a browser.", err=as_json)
    return 1 if is_refused else 0
