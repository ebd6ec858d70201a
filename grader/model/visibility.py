"""Which of a course's files may go to whom. No other module decides this.

Every file has one `Role`, and every `Audience` may have the files of some roles.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, Flag, auto
from pathlib import Path

from grader.model.course import Course, Exercise
from grader.util.errors import CourseError
from grader.util.files import walk


class Role(Flag):
    """What a file is to its course."""

    STUB = auto()  # named in `files`
    GIVEN = auto()  # named in `given`
    LESSON = auto()
    FOR_COMMANDS = auto()  # read by `grade` from the course: exercise.toml and demo.py
    VISIBLE = auto()  # visible checks, with their helpers and data
    HIDDEN = auto()  # hidden checks, and any other file that is not clearly public


class Audience(Enum):
    """Where files go, with the roles that may go there."""

    WORKSPACE = Role.STUB | Role.GIVEN | Role.LESSON | Role.VISIBLE
    HANDOUT = WORKSPACE | Role.FOR_COMMANDS
    CHECKS = Role.GIVEN | Role.VISIBLE | Role.HIDDEN  # what a score depends on
    AUTOGRADER = HANDOUT | Role.HIDDEN


_ROLES_BY_NAME = {
    "README.md": Role.LESSON,
    "exercise.toml": Role.FOR_COMMANDS,
    "demo.py": Role.FOR_COMMANDS,
}
_PRIVATE_NAMES = frozenset({"hidden", "solutions"})
# Bytecode or an editor's backup may hold an answer that the author once tried in the stub.
_LEFTOVERS = (".pyc", ".pyo", "~", "#", ".bak", ".orig", ".rej", ".swp")
_NOT_DATA = (".py", ".toml", ".md")


def exercise_files(exercise: Exercise, audience: Audience) -> dict[str, bytes]:
    """Return an exercise's files, by their paths within its folder."""
    return _read(_exercise_paths(exercise, audience, _secret_places(exercise.course_root)))


def shared_files(root: Path, audience: Audience) -> dict[str, bytes]:
    """Return what the checks of every exercise may use, by path within `exercises/`."""
    top, secret = root / "exercises", _secret_places(root)
    files = [(f"_shared/{n}", path, role) for n, path, role in _with_roles(top / "_shared", secret)]
    if (conftest := top / "conftest.py").is_file():
        role = Role.HIDDEN if _leads_into(conftest, secret) else Role.VISIBLE
        files.append((conftest.name, conftest, role))
    return _read({name: path for name, path, role in files if role in audience.value})


def course_files(
    course: Course, exercises: Iterable[Exercise], audience: Audience
) -> dict[str, bytes]:
    """Return the shared files and those of `exercises`, by path within `exercises/`."""
    files = shared_files(course.root, audience)
    for exercise in exercises:
        own = exercise_files(exercise, audience)
        files |= {f"{exercise.name}/{name}": content for name, content in own.items()}
    return files


def whole_course(course: Course) -> dict[str, bytes]:
    """Return every file, answers too, by path from the course's root.

    Only the instructor's own cluster gets this. It needs the wrong answers to give advice.
    """
    tops = ("exercises", "solutions")
    return _read({f"{top}/{name}": path for top in tops for name, path in walk(course.root / top)})


def private_folders(course: Course) -> list[str]:
    """Return the folders that the sandbox hides. A hidden/ folder may be a link to elsewhere."""
    exercises = course.root / "exercises"
    folders = [exercises, course.root / "solutions", *exercises.glob("*/hidden")]
    return [str(folder) for folder in folders if folder.is_dir()]


def readable_data(course: Course) -> list[str]:
    """Return the public data files. The sandbox shows them, as a check may pass their paths."""
    secret = _secret_places(course.root)
    return [
        str(path)
        for exercise in course.exercises
        for _, path, role in _with_roles(exercise.folder, secret)
        if role is Role.VISIBLE and path.suffix not in _NOT_DATA and not path.is_symlink()
    ]


def _exercise_paths(
    exercise: Exercise, audience: Audience, secret: tuple[str, ...]
) -> dict[str, Path]:
    roles = {name: role for name, _, role in _with_roles(exercise.folder, secret)}
    named = {name: role for name, role in _ROLES_BY_NAME.items() if name in roles}
    if roles.get("README.md") is Role.HIDDEN:
        del named["README.md"]
    named |= dict.fromkeys(exercise.files, Role.STUB) | dict.fromkeys(exercise.given, Role.GIVEN)
    paths = {
        n: exercise.folder / n for n, role in (roles | named).items() if role in audience.value
    }
    for name, path in paths.items():
        if name in named and Role.HIDDEN not in audience.value and _leads_into(path, secret):
            raise CourseError(
                f"{path} leads to {os.path.realpath(path)}, which students must never get. "
                "Put a file of its own there."
            )
    return paths


def _with_roles(folder: Path, secret: tuple[str, ...]) -> Iterator[tuple[str, Path, Role]]:
    """Yield each file's relative path, its full path, and whether it is VISIBLE or HIDDEN."""
    real_folder = os.path.realpath(folder)
    inside = {name for name, _ in walk(folder, follow_links=False)}
    for name, path in walk(folder):
        # Where letter case is ignored, as on Windows and macOS, Hidden/ is hidden/.
        *parents, file = name.lower().split("/")
        is_public = (
            name in inside
            and _PRIVATE_NAMES.isdisjoint(parents)
            and not file.endswith(_LEFTOVERS)
            and not os.path.join(real_folder, *name.split("/")).startswith(secret)
            and not (path.is_symlink() and _leads_into(path, secret))
        )
        yield name, path, Role.VISIBLE if is_public else Role.HIDDEN


def _secret_places(root: Path) -> tuple[str, ...]:
    """Return where the answers and the hidden checks really are, each with a final separator."""
    solutions = root / "solutions"
    folders = [solutions, *solutions.glob("*"), *root.glob("exercises/*/hidden")]
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)


def _leads_into(path: Path, secret: tuple[str, ...]) -> bool:
    return os.path.realpath(path).startswith(secret)


def _read(paths: Mapping[str, Path]) -> dict[str, bytes]:
    try:
        return {name: path.read_bytes() for name, path in paths.items()}
    except OSError as error:
        raise CourseError(f"{error.filename} cannot be read: {error.strerror}.") from None
