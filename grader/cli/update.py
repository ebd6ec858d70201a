"""`grade update`: take a newer handout into the workspace."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal
from grader.util.errors import GraderError, UsageError


@click.command("update")
@click.argument("source", metavar="HANDOUT", type=options.PATH)
@click.option(
    "--force", is_flag=True, help="Take it even if it is older, or its course has another name."
)
def command(source: Path, force: bool) -> int:
    """Take a newer handout into this workspace, and keep all your answers.

    HANDOUT is the zip that you downloaded, or the folder that came out of it. Run this command in
    the workspace that has your answers.
    """
    from grader.model.course import load_course
    from grader.model.locate import not_in_a_workspace, surroundings, workspace_course
    from grader.workspace.update.applying import apply
    from grader.workspace.update.handout import open_handout
    from grader.workspace.update.news import describe
    from grader.workspace.update.plan import make_plan
    from grader.workspace.wrapping import wrap

    workspace, _ = surroundings()
    if workspace is None:
        raise not_in_a_workspace("update")
    old = None
    with suppress(GraderError):  # the handout also repairs a course that is lost or damaged
        old = load_course(workspace_course(workspace))
    with open_handout(source, workspace) as handout:
        try:
            plan = make_plan(workspace, old, handout, force)
        except OSError as error:
            raise UsageError(
                f"{error.filename} cannot be read ({error.strerror}), so nothing was changed."
            ) from None
        terminal.say(wrap(describe(plan, apply(plan))))
    if source.is_dir() and source.resolve().is_relative_to(workspace):
        terminal.say("", f"Now move {source} out of the workspace, so that it is never graded.")
    return 0
