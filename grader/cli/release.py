"""`grade release`: make the students' copy of a course, or a Gradescope zip."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.reports.gradescope import DEFAULT_VISIBILITY, VISIBILITIES
from grader.util import terminal
from grader.util.errors import UsageError
from grader.util.text import printable


@click.command("release")
@click.argument("target", metavar="DIR", type=click.Path(path_type=Path))
@options.exercises
@options.course
@click.option("--gradescope", is_flag=True, help="Write DIR/autograder.zip instead.")
@click.option(
    "--hidden-results",
    type=click.Choice(list(VISIBILITIES)),
    help=f"When Gradescope shows how the hidden checks went. Default: {DEFAULT_VISIBILITY}.",
)
def command(
    target: Path,
    names: tuple[str, ...],
    course: Path | None,
    gradescope: bool,
    hidden_results: str | None,
) -> int:
    """Put the named exercises, or all of them, in DIR for students, without hidden/ or solutions/.

    Run it again to add exercises, or to bring the released ones up to date.
    """
    from grader.authoring.autograder import build_autograder
    from grader.authoring.release import release
    from grader.model.locate import locate

    if hidden_results and not gradescope:
        raise UsageError("--hidden-results is for a Gradescope zip. Add --gradescope.")
    found = locate(course).course
    exercises = found.select(names)
    if gradescope:
        visibility = hidden_results or DEFAULT_VISIBILITY
        path, notes = build_autograder(found, exercises, target, visibility)
        lines = [
            f"Wrote {path}, and proved that it grades: {', '.join(e.name for e in exercises)}",
            "Upload it under Configure Autograder, and make the assignment worth "
            f"{sum(exercise.points for exercise in exercises):.10g} points.",
            f"The results of hidden checks {VISIBILITIES[visibility]}.",
            "It holds the hidden checks and the secret: keep it from students.",
        ]
    else:
        released, notes = release(found, exercises, target)
        lines = [
            f"Released to {target}, and proved that it grades: {', '.join(released)}",
            "Commit that whole folder, with its dot files, as a template repository, or zip it.",
            "Its README.md tells students to install the grader and the course's requirements:",
            "  python -m pip install -r requirements.txt",
        ]
    terminal.write(printable("\n".join([*lines, *(f"Note: {note}" for note in notes)])) + "\n")
    return 0
