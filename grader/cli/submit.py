"""`grade submit`: check the student's work, and pack it into one zip."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal
from grader.util.errors import GraderError


@click.command("submit")
@options.exercises
@click.option(
    "--out",
    type=options.PATH,
    metavar="ZIP",
    help="The zip to write. Default: submission.zip, in the top folder of the workspace.",
)
@options.course
@options.isolation
def command(names: tuple[str, ...], out: Path | None, course: Path | None, isolation: str) -> int:
    """Pack your answers into one zip, and check them. This sends nothing: you hand in the zip.

    Without EXERCISE, the zip holds all the exercises, whichever folder you are in. The exit status
    is 0 if the zip was written, whatever its score.
    """
    from grader.grading.engine import Engine
    from grader.grading.submission import grade_submission
    from grader.model.locate import locate
    from grader.submissions.optional import not_skipped
    from grader.submissions.submission import open_submission
    from grader.workspace import handing_in
    from grader.workspace.choosing import from_here
    from grader.workspace.progress import current_work, progress_recorder
    from grader.workspace.wrapping import wrap

    location = locate(course)
    workspace, found = location.require_workspace("submit"), location.course
    path = handing_in.zip_path(workspace, out)
    chosen = found.select(names)
    if not names:
        chosen = not_skipped(found, open_submission(workspace), chosen)
    record_progress = progress_recorder(location, workspace, chosen)
    all_work = current_work(location, found.exercises)
    work = {each.name: all_work[each.name] for each in chosen}
    copy = handing_in.save_zip(path, handing_in.pack_work(workspace, found, work), workspace, found)
    try:  # The zip itself is graded, so the score is that of what is handed in.
        with Engine(found, isolation=isolation) as engine, terminal.ProgressBar() as bar:
            report = grade_submission(engine, chosen, open_submission(path), bar.show)
        record_progress(report)
        lines = list(handing_in.score_lines(report, found))
    except GraderError as error:
        lines = [f"Your work could not be checked. {error}", "You can still hand in the zip."]
    for warning in handing_in.warnings(path, found, work):
        lines += ["", f"{terminal.style('Warning:', 'yellow', bold=True)} {warning}"]
    if others := handing_in.left_out(found, chosen, all_work):
        lines += ["", f"You did not name {', '.join(others)}, so that work is not in the zip."]
    lines += ["", terminal.style(f"Wrote {path.absolute()}", bold=True)]
    lines += [f"The zip that was there before is now {from_here(copy)}."] if copy else []
    lines += [
        "Nothing has been sent yet.",
        (found.hand_in or "Hand in that zip in the way that your instructor asks.").strip(),
    ]
    terminal.say(wrap("\n".join(lines)))
    return 0
