"""Which of a course's files a student may have."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from grader.model.course import Course, Exercise, files_under
from grader.util.errors import CourseError

# Bytecode or an editor's backup may hold the answer that an author once tried in the stub.
_LEFTOVERS = (".pyc", ".pyo", "~", "#", ".bak", ".orig", ".rej", ".swp")
_PRIVATE_NAMES = frozenset({"hidden", "solutions"})
_READ_FROM_THE_COURSE = ("exercise.toml", "demo.py")


def exercise_files(course: Course, exercise: Exercise) -> dict[str, bytes]:
    """Return the stubs, given files, lesson and visible checks, by path within the exercise."""
    private = _private_folders(course)
    named = [exercise.folder / file for file in (*exercise.files, *exercise.given)]
    for path in named:
        if _is_private(path, private):
            raise CourseError(
                f"{path} leads to {os.path.realpath(path)}, which students must never get. "
                "Put a file of its own there."
            )
    unwanted = {exercise.folder / name for name in _READ_FROM_THE_COURSE}
    others = [path for path in files_under(exercise.folder) if path not in unwanted]
    return _read(exercise.folder, [*named, *_public(exercise.folder, others, private)])


def shared_files(course: Course) -> dict[str, bytes]:
    """Return what the checks of every exercise may use, by path within `exercises/`."""
    top = course.root / "exercises"
    paths = [top / "conftest.py", *files_under(top / "_shared")]
    return _read(top, _public(top, paths, _private_folders(course)))


def _public(top: Path, paths: Iterable[Path], private: list[Path]) -> list[Path]:
    return [
        path
        for path in paths
        if path.is_file()
        and not path.name.lower().endswith(_LEFTOVERS)
        # Where case is ignored, as on Windows and macOS, Hidden/ is hidden/.
        and _PRIVATE_NAMES.isdisjoint(part.lower() for part in path.relative_to(top).parts[:-1])
        and not _is_private(path, private)
    ]


def _private_folders(course: Course) -> list[Path]:
    solutions = course.root / "solutions"
    folders = [solutions, *solutions.glob("*"), *course.root.glob("exercises/*/hidden")]
    return [Path(os.path.realpath(folder)) for folder in folders]


def _is_private(path: Path, private: list[Path]) -> bool:
    return not set(Path(os.path.realpath(path)).parents).isdisjoint(private)


def _read(top: Path, paths: list[Path]) -> dict[str, bytes]:
    try:
        return {path.relative_to(top).as_posix(): path.read_bytes() for path in paths}
    except OSError as error:
        raise CourseError(f"{error.filename} cannot be read: {error.strerror}.") from None
