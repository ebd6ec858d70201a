"""Carry out a plan, in an order that lets an interrupted update be run again."""

from __future__ import annotations

import shutil
from pathlib import Path

from grader.model.locate import WORKSPACE_FILE
from grader.model.workspace_files import COURSE_FOLDER, release_times, released_digests
from grader.util.files import cannot_write
from grader.util.stored import STATE_FOLDER
from grader.util.updating import IfEdited, Updater, keep_copy
from grader.workspace.progress import forget_scores
from grader.workspace.starting import copied_digests
from grader.workspace.update.handout import COURSE_SETTINGS
from grader.workspace.update.news import with_new_checks
from grader.workspace.update.plan import Plan

_STOPPED = (
    "The update has stopped, but your answers are safe. Close any program that has the file open, "
    "or move whatever is in its way. Then run the same command again."
)


def apply(plan: Plan) -> dict[str, Path]:
    """Return the place of the copy of each edited file that was replaced."""
    top, copies = plan.workspace, {}
    forget_scores(top, with_new_checks(plan))
    updater = Updater(top, {})
    for name in sorted(plan.writes, key=lambda name: _turn(name, plan.writes[name])):
        try:
            if name in plan.to_copy:
                copies[name] = keep_copy(top / name, (top / STATE_FOLDER / "backups" / name).parent)
            updater.update(name, plan.writes[name], IfEdited.REPLACE)
        except OSError as error:
            raise cannot_write(top / name, error, _STOPPED) from None
    for name in plan.withdrawn:  # even a cache left in this folder would make it an exercise
        shutil.rmtree(top / COURSE_FOLDER / "exercises" / name, ignore_errors=True)
    # The records come last. Until they change, another run finds the same work to do.
    release_times(top).write(plan.times)
    released_digests(top).write(plan.digests)
    copied_digests(top).write({})  # or `grade start` would put its own README.md back
    return copies


def _turn(name: str, content: bytes | None) -> int:
    """The course must load at each moment, so it never lists an exercise that is not there."""
    if name == WORKSPACE_FILE:
        return 5
    if not name.startswith(f"{COURSE_FOLDER}/"):
        return 0 if content is None else 1  # on macOS, Board.py must go before board.py comes
    return 4 if content is None else 3 if name == COURSE_SETTINGS else 2
