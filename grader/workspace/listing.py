"""The course as a table, for `grade list` and for the list in `grade watch`."""

from __future__ import annotations

from collections.abc import Sequence

from grader.model.course import Exercise
from grader.model.results import show_score
from grader.util.terminal import style
from grader.util.text import printable
from grader.workspace.progress import ExerciseProgress, Stage
from grader.workspace.wrapping import clip

_LOOKS = {
    Stage.NOT_STARTED: ("not started", None),
    Stage.MISSING: ("missing", "red"),
    Stage.NOT_GRADED: ("not graded", "yellow"),
    Stage.SOLVED: ("solved", "green"),
}
_STAGE_WIDTH = 11


def titles(exercises: Sequence[Exercise]) -> list[str]:
    width = max(len(exercise.name) for exercise in exercises)
    return [f"  {each.name:<{width}}  {_title(each)}" for each in exercises]


def rows(progress: Sequence[ExerciseProgress], pointed_at: Exercise | None) -> list[str]:
    width = max(len(each.exercise.name) for each in progress)
    lines = []
    for each in progress:
        exercise, (stage, colour) = each.exercise, _look(each)
        # The text is escaped here because escaping changes its width.
        start = printable(f"{'>' if exercise == pointed_at else ' '} {exercise.name:<{width}}")
        title = printable(_title(exercise))
        title = title if exercise.fault else clip(title, len(start) + _STAGE_WIDTH + 4)
        lines.append(
            f"{style(start, bold=exercise == pointed_at)}  "
            f"{style(stage.ljust(_STAGE_WIDTH), colour)}  {title}"
        )
    return lines


def tally(progress: Sequence[ExerciseProgress]) -> str:
    return f"{sum(each.stage is Stage.SOLVED for each in progress)} of {len(progress)} solved"


def summary(progress: Sequence[ExerciseProgress], upcoming: Exercise | None) -> list[str]:
    stages = {each.stage for each in progress if not each.exercise.fault}
    praise = " Well done!" if stages == {Stage.SOLVED} else ""
    lines = [f"{tally(progress)}.{praise}"]
    if Stage.NOT_GRADED in stages:
        lines.append("To grade your changes, run `grade run` in the workspace's top folder.")
    if Stage.MISSING in stages:
        lines.append("To restore missing files, run `grade start .` in the workspace's top folder.")
    if upcoming:
        name = upcoming.name
        lines.append(f"Next: {name}. Read `grade show {name}`, then run `grade watch {name}`.")
    return lines


def _look(progress: ExerciseProgress) -> tuple[str, str | None]:
    if progress.exercise.fault:
        return "broken", "magenta"
    if progress.stage is Stage.FAILED and progress.saved:
        return show_score(progress.saved.score, progress.saved.max_score), "red"
    return _LOOKS[progress.stage]


def _title(exercise: Exercise) -> str:
    return f"The course is at fault: {exercise.fault}" if exercise.fault else exercise.title
