"""A course: its settings, its exercises, and where their files are."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from msgspec import Struct

from grader.model import settings
from grader.util.errors import CourseError, UsageError, nearest
from grader.util.files import walk

_INHERITED_KEYS: settings.Schema = {
    "feedback": settings.one_of("full", "verdict"),
    "limits": {"cpu_seconds": settings.POSITIVE, "memory_mb": settings.COUNT},
}
_COURSE_KEYS: settings.Schema = {
    "format": settings.FORMAT,
    "title": settings.required(settings.TEXT),
    "order": settings.TEXTS,
    "requirements": settings.TEXTS,
    "scope": settings.one_of("all", "visible"),
    **_INHERITED_KEYS,
}
_EXERCISE_KEYS: settings.Schema = {
    "title": settings.required(settings.TEXT),
    "files": settings.required(settings.PATHS),
    "points": settings.NUMBER,
    "given": settings.PATHS,
    "hints": settings.TEXTS,
    "mutate": settings.FLAG,
    **_INHERITED_KEYS,
}


class Exercise(Struct, frozen=True):
    name: str
    directory: str
    title: str
    files: tuple[str, ...] = ()  # relative, with "/"; a folder is replaced by the files in it
    given: tuple[str, ...] = ()
    points: float = 10
    hints: tuple[str, ...] = ()
    feedback: str = "full"
    cpu_seconds: float = 2
    memory_mb: int = 512
    mutate: bool = True
    scope: str = "all"  # its course's
    fault: str | None = None  # why its settings are unusable; the other exercises still work

    @property
    def folder(self) -> Path:
        return Path(self.directory)

    @property
    def course_root(self) -> Path:
        return self.folder.parent.parent

    @property
    def solution(self) -> Path:
        """The folder of its reference answer, which a course need not have."""
        return self.course_root / "solutions" / self.name

    def read(self, files: Sequence[str]) -> dict[str, bytes]:
        """Return the course's own copy of each file: the stubs, or the given files."""
        return {file: (self.folder / file).read_bytes() for file in files}

    def check_files(self) -> list[Path]:
        """Return the visible check files, then the hidden ones."""
        visible = sorted(self.folder.glob("*.py"))
        hidden = sorted((self.folder / "hidden").rglob("*.py"))
        others = {self.folder / file for file in (*self.files, *self.given)}
        return [
            path
            for path in (*visible, *hidden)
            if (path.name.startswith("test_") or path.stem.endswith("_test")) and path not in others
        ]


class Course(Struct, frozen=True):
    root: Path  # holds exercises/ and, where the answers are at hand, solutions/
    title: str
    exercises: tuple[Exercise, ...]
    requirements: tuple[str, ...] = ()
    scope: str = "all"  # "visible" in a release

    def exercise(self, name: str) -> Exercise:
        by_name = {exercise.name: exercise for exercise in self.exercises}
        name = name.rstrip("/\\")  # a shell completes a folder's name with a slash
        if name in by_name:
            return by_name[name]
        near = nearest(name, by_name, 0.5)
        advice = f"Did you mean {near}?" if near else f"The exercises are: {', '.join(by_name)}."
        raise UsageError(f"There is no exercise called {name!r}. {advice}")

    def select(self, names: Sequence[str]) -> list[Exercise]:
        """Return the named exercises in the course's order; all of them if none is named."""
        chosen = {self.exercise(name).name for name in names}
        return [exercise for exercise in self.exercises if exercise.name in chosen or not names]

    def require_libraries(self) -> None:
        """Raise CourseError unless every requirement is installed."""
        for requirement in self.requirements:
            if problem := _unmet(requirement):
                raise CourseError(
                    f"{self.root / 'exercises' / 'course.toml'}: `requirements` has "
                    f"{requirement!r}, which {problem}."
                )


def course_settings(root: Path) -> dict[str, Any]:
    return settings.read_settings(root / "exercises" / "course.toml", _COURSE_KEYS)


def load_course(root: Path) -> Course:
    folder = root / "exercises"
    found = course_settings(root)
    names = sorted(
        entry.name
        for entry in os.scandir(folder)
        if entry.is_dir() and not entry.name.startswith(("_", "."))
    )
    order = list(dict.fromkeys(found.get("order", ())))
    for name in order:
        if name not in names:
            near = nearest(name, names)
            raise CourseError(
                f"{folder / 'course.toml'}: `order` names {name!r}, but there is no such folder. "
                + (f"Did you mean {near!r}?" if near else "Add the exercise, or take the name out.")
            )
    ordered = [*order, *(name for name in names if name not in order)]
    if not ordered:
        raise CourseError(f"{folder} holds no exercise. Add one with `grade new NAME`.")
    return Course(
        root,
        found["title"],
        tuple(_load_exercise(folder / name, found) for name in ordered),
        tuple(found.get("requirements", ())),
        found.get("scope", "all"),
    )


def _load_exercise(folder: Path, course: dict[str, Any]) -> Exercise:
    path = folder / "exercise.toml"
    try:
        found = settings.read_settings(path, _EXERCISE_KEYS)
        files, given = (_expand(path, key, found.get(key, ())) for key in ("files", "given"))
        # A given file may lie in a folder that is otherwise the student's.
        files = tuple(file for file in files if file not in given or file in found["files"])
        if both := set(files) & set(given):
            raise CourseError(f"{path}: {min(both)} is in both `files` and `given`. Keep one.")
        if not files:
            raise CourseError(f"{path}: `files` must name at least one file.")
    except CourseError as error:
        return Exercise(folder.name, str(folder), folder.name, points=0, fault=str(error))
    return Exercise(
        folder.name,
        str(folder),
        found["title"],
        files,
        given,
        points=found.get("points", 10),
        hints=tuple(found.get("hints", ())),
        feedback=found.get("feedback", course.get("feedback", "full")),
        mutate=found.get("mutate", True),
        scope=course.get("scope", "all"),
        **(course.get("limits", {}) | found.get("limits", {})),
    )


def _expand(settings_file: Path, key: str, entries: Sequence[str]) -> tuple[str, ...]:
    folder = settings_file.parent
    files: list[Path] = []
    for entry in entries:
        parts = PureWindowsPath(entry).parts
        path = folder.joinpath(*parts)
        if "hidden" in parts:
            raise CourseError(
                f"{settings_file}: `{key}` names {entry!r}, but students never get what is under "
                "hidden/. Move it up beside the stub."
            )
        if not path.exists():
            near = nearest(entry, os.listdir(folder))
            raise CourseError(
                f"{settings_file}: `{key}` names {entry!r}, which is not in that folder. "
                + (f"Did you mean {near!r}?" if near else "Add the file, or take the name out.")
            )
        inside = walk(path, follow_links=False) if path.is_dir() else [("", path)]
        files += [file for name, file in inside if "hidden" not in name.split("/")[:-1]]
    return tuple(dict.fromkeys(path.relative_to(folder).as_posix() for path in files))


def _unmet(requirement: str) -> str | None:
    from importlib import metadata

    from packaging.requirements import InvalidRequirement, Requirement

    try:
        wanted = Requirement(requirement)
    except InvalidRequirement:
        return 'is not a requirement such as "numpy" or "numpy>=2"'
    if wanted.marker and not wanted.marker.evaluate():
        return None
    install = f'Run: python -m pip install "{requirement}"'
    try:
        version = metadata.version(wanted.name)
    except metadata.PackageNotFoundError:
        return f"is not installed. {install}"
    fits = wanted.specifier.contains(version, prereleases=True)
    return None if fits else f"is installed only as version {version}. {install}"
