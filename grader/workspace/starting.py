"""Check that a folder can be a workspace, choose its course, and fill it with files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from grader.model.course import Course, Exercise, load_course
from grader.model.locate import (
    BUNDLED,
    WORKSPACE_FILE,
    bundled_course,
    locate,
    surroundings,
    workspace_course,
)
from grader.model.workspace_files import workspace_files, workspace_settings
from grader.util.errors import CourseError, UsageError
from grader.util.files import cannot_write, write_atomically
from grader.util.stored import STATE_FOLDER, StateFile
from grader.util.system import PACKAGE_PARENT
from grader.util.updating import IfEdited, Updater


class Started(NamedTuple):
    """What `make_workspace` did. `written` names the files that it added or updated."""

    course: Course
    exercises: list[Exercise]
    written: list[str]
    is_new: bool


def make_workspace(folder: Path, course_option: Path | None) -> Started:
    """Make a new workspace, or bring an existing one up to date."""
    target = Path(os.path.realpath(folder))
    is_new = not os.path.isfile(target / WORKSPACE_FILE)
    if is_new or course_option:
        course = locate(course_option).course
    else:
        course = load_course(workspace_course(target))
    exercises = [exercise for exercise in course.exercises if not exercise.fault]
    if not exercises:
        raise CourseError(course.exercises[0].fault)
    reference = _reference(course, target)
    if is_new:
        _refuse_a_bad_folder(target, course)
    has_moved = not is_new and _course_has_moved(target, course)
    written = _fill(target, course, exercises, reference)
    if has_moved:
        write_atomically(target / WORKSPACE_FILE, workspace_settings(reference))
        written.append(WORKSPACE_FILE)
    return Started(course, exercises, written, is_new)


def copied_digests(workspace: Path) -> StateFile:
    """For each file, a digest of what `grade start` wrote."""
    return StateFile(workspace / STATE_FOLDER, "copies")


def _reference(course: Course, target: Path) -> str:
    """Return the course's name for workspace.toml, in the form most likely to survive a move."""
    if course.root == bundled_course():
        return BUNDLED
    if target.is_relative_to(course.root) or course.root.is_relative_to(target):
        return "./" + Path(os.path.relpath(course.root, target)).as_posix()
    return course.root.as_posix()


def _refuse_a_bad_folder(target: Path, course: Course) -> None:
    workspace, other_course = surroundings(target)
    if os.path.lexists(target) and not os.path.isdir(target):
        raise UsageError(f"{target} is a file. Choose another name for the workspace.")
    if workspace:
        raise UsageError(
            f"{target} is inside the workspace {workspace}. To update that workspace, run "
            "`grade start .` there. To make a second one, choose a folder outside it."
        )
    roots = [root for root in (course.root, other_course) if root]
    reserved = [root / name for root in roots for name in ("exercises", "solutions")]
    reserved.append(Path(PACKAGE_PARENT, "grader").resolve())
    if target in roots or any(map(target.is_relative_to, reserved)):
        raise UsageError(
            f"{target} belongs to a course or to the grader. Choose a folder of your own, such as "
            f"{Path.home() / 'katas'}."
        )


def _course_has_moved(workspace: Path, course: Course) -> bool:
    try:
        own = workspace_course(workspace)
    except UsageError:
        return True
    if own != course.root:
        raise UsageError(
            f"{workspace} is a workspace of the course at {own}. Choose a new folder for the "
            f"course at {course.root}, or change `course` in {WORKSPACE_FILE}."
        )
    return False


def _fill(target: Path, course: Course, exercises: list[Exercise], reference: str) -> list[str]:
    """Write the missing files, and update the unedited ones. Return those that were written."""
    never_replaced = {f"{each.name}/{file}" for each in exercises for file in each.files}
    never_replaced.add(WORKSPACE_FILE)
    record = copied_digests(target)
    digests = record.read(str)
    updater = Updater(target, digests)
    for name, content in workspace_files(course, exercises, reference).items():
        try:
            if not (name in never_replaced and os.path.lexists(target / name)):
                updater.update(name, content, IfEdited.KEEP)
        except OSError as error:
            advice = "Your own work is safe. Move whatever is in its way, or choose another folder."
            raise cannot_write(target / name, error, advice) from None
    record.write(digests)
    return updater.written
