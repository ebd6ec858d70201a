"""The course as a table, for `grade list` and for the list in `grade watch`."""

from __future__ import annotations

from collections.abc import Sequence

from grader.model.course import Exercise
from grader.model.results import show_score
from grader.util.terminal import style
from grader.util.text import printable
from grader.workspace.progress import Standing
from grader.workspace.wrapping import clip

_LOOKS = {
    "new": ("not started", None),
    "missing": ("missing", "red"),
    "edited": ("not graded", "yellow"),
    "passed": ("solved", "green"),
}
_STAGE_WIDTH = 11


def titles(exercises: Sequence[Exercise]) -> list[str]:
    width = max(len(exercise.name) for exercise in exercises)
    return [printable(f"  {each.name:<{width}}  {_title(each)}") for each in exercises]


def rows(standings: Sequence[Standing], pointed_at: Exercise | None) -> list[str]:
    width = max(len(standing.exercise.name) for standing in standings)
    lines = []
    for standing in standings:
        exercise, (stage, colour) = standing.exercise, _look(standing)
        start = printable(f"{'>' if exercise == pointed_at else ' '} {exercise.name:<{width}}")
        title = printable(_title(exercise))
        title = title if exercise.fault else clip(title, len(start) + _STAGE_WIDTH + 4)
        lines.append(
            f"{style(start, bold=exercise == pointed_at)}  "
            f"{style(stage.ljust(_STAGE_WIDTH), colour)}  {title}"
        )
    return lines


def tally(standings: Sequence[Standing]) -> str:
    return f"{sum(each.stage == 'passed' for each in standings)} of {len(standings)} solved"


def summary(standings: Sequence[Standing], upcoming: Exercise | None) -> list[str]:
    stages = {standing.stage for standing in standings if not standing.exercise.fault}
    lines = [f"{tally(standings)}.{' Well done!' if stages == {'passed'} else ''}"]
    if "edited" in stages:
        lines.append("To grade what is not graded, run `grade run` at the top of the workspace.")
    if "missing" in stages:
        lines.append("To get missing files back, run `grade start .` at the top of the workspace.")
    if upcoming:
        name = printable(upcoming.name)
        lines.append(f"Next: {name}. Read `grade show {name}`, then run `grade watch {name}`.")
    return lines


def _look(standing: Standing) -> tuple[str, str | None]:
    if standing.exercise.fault:
        return "broken", "magenta"
    if standing.stage == "failed" and standing.mark:
        return show_score(standing.mark.score, standing.mark.max_score), "red"
    return _LOOKS[standing.stage]


def _title(exercise: Exercise) -> str:
    return f"The course is at fault: {exercise.fault}" if exercise.fault else exercise.title
