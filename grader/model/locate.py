"""Work out which course, submission and exercise a command means, from where it is run."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from grader.model import settings
from grader.model.course import Course, Exercise, load_course
from grader.util.errors import CourseError, UsageError
from grader.util.terminal import cd_command, say

WORKSPACE_FILE = "workspace.toml"
BUNDLED = "bundled"  # in workspace.toml, this means the course that comes with the grader
MAKE_A_WORKSPACE = "Make a workspace with `grade start katas`, then go into it with `cd katas`."
_MOST_WORKSPACES_NAMED = 5


class WorkspaceSettings(settings.Settings, frozen=True):
    """The keys of workspace.toml."""

    format: settings.Format
    course: settings.Text  # a path from the workspace, or BUNDLED


class Location(NamedTuple):
    """The course and the workspace that a command works on."""

    course: Course
    workspace: Path | None  # the workspace that holds the current folder

    @property
    def submission(self) -> Path:
        """The folder that is graded if the user names no other."""
        return self.workspace or self.course.root / "exercises"

    def require_workspace(self, command: str) -> Path:
        if self.workspace is None:
            raise not_in_a_workspace(command)
        return self.workspace

    def current_exercise(self) -> Exercise | None:
        """Return the exercise whose folder holds the current one."""
        here = Path.cwd()
        for top in (self.submission, self.course.root / "solutions"):
            if here.is_relative_to(top) and here != top:
                name = here.relative_to(top).parts[0]
                return next((each for each in self.course.exercises if each.name == name), None)
        return None


def locate(course_option: Path | None = None) -> Location:
    """Use `--course` if given, or else the nearest workspace or course, or the bundled course."""
    workspace, root = surroundings()
    if course_option is not None:
        root = _course_root(course_option)
    elif workspace:
        root = workspace_course(workspace)
    elif root is None and not _is_course(bundled_course()):
        raise UsageError(
            "There is no course here, and this copy of kata-grader has none of its own. Change to "
            "your course's folder (it holds workspace.toml), or pass --course DIR."
        )
    return Location(load_course(root or bundled_course()), workspace)


def locate_own_work(
    course_option: Path | None, submission: Path | None = None, *, will_grade: bool = False
) -> Location:
    """Work like `locate`, but notice a student who is one folder above their workspace.

    A command that will grade stops there, as it would grade the stubs. Others only print a note.
    """
    location = locate(course_option)
    if not (course_option or submission or location.workspace) and (way := way_to_workspace()):
        if will_grade and not any(surroundings()):
            raise UsageError(f"This folder is not a workspace.\n{way}")
        # In a course, its author or a student may really mean the course's own files.
        say(f"Note: this uses the course's own files, and not a workspace.\n{way}", "", err=True)
    return location


def not_in_a_workspace(command: str) -> UsageError:
    return UsageError(
        f"`grade {command}` works in a workspace, and this folder is not in one.\n"
        + (way_to_workspace() or MAKE_A_WORKSPACE)
    )


def way_to_workspace() -> str | None:
    """If there is a workspace just below the current folder, say how to get there."""
    try:
        names = sorted(name for name in os.listdir() if not name.startswith("."))
    except OSError:
        return None
    # Windows unzips a folder into another folder of the same name.
    folders = (folder for name in names for folder in (Path(name), Path(name, name)))
    found = [folder for folder in folders if os.path.isfile(folder / WORKSPACE_FILE)]
    if not found:
        return None
    if found[1:]:
        where = "There are workspaces below this folder. Go into yours first:"
    else:
        where = f"Your workspace is in {found[0]}{os.sep}. Go into it first:"
    return "\n  ".join([where, *map(cd_command, found[:_MOST_WORKSPACES_NAMED])])


def bundled_course() -> Path:
    package = Path(__file__).resolve().parent.parent
    installed = package / "bundled"
    return installed if installed.is_dir() else package.parent


def workspace_course(workspace: Path) -> Path:
    file = workspace / WORKSPACE_FILE
    try:
        named = settings.read_settings(file, WorkspaceSettings).course
    except CourseError as error:
        raise CourseError(
            f"{error} Or delete that file, and run `grade start .` in its folder (with --course "
            "DIR, unless yours is the bundled course). Your own files are not affected."
        ) from None
    root = bundled_course() if named == BUNDLED else Path(os.path.realpath(workspace / named))
    if not _is_course(root):
        raise UsageError(
            f"{file} names the course at {root}, which is not there. If it has moved, run "
            "`grade start . --course DIR` in the workspace. Your own files are not affected."
        )
    return root


def surroundings(here: Path | None = None) -> tuple[Path | None, Path | None]:
    """Search upwards, and return (workspace, None) or (None, course) for the first one found."""
    try:
        here = here or Path.cwd()
    except OSError:
        raise UsageError("The current folder no longer exists. Change to another folder.") from None
    for folder in (here, *here.parents):
        if os.path.isfile(folder / WORKSPACE_FILE):
            return folder, None
        if _is_course(folder):
            return None, folder
    return None, None


def _is_course(folder: Path) -> bool:
    return os.path.isfile(folder / "exercises" / "course.toml")


def _course_root(path: Path) -> Path:
    root = path.resolve()
    if os.path.isdir(root / "exercises"):
        return root
    if root.name == "exercises" and _is_course(root.parent):
        return root.parent
    if os.path.isfile(root / WORKSPACE_FILE):
        return workspace_course(root)
    problem = "has no exercises/ folder" if os.path.isdir(root) else "is not a folder"
    raise UsageError(f"--course {path} {problem}. Name the folder that holds exercises/.")
