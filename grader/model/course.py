"""A course: its settings, its exercises, and where their files are."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Literal

from msgspec import Struct, to_builtins

from grader.model import dialogues, settings
from grader.model.dialogues import Leniency
from grader.model.notebooks import is_notebook, python_name
from grader.model.rules import Rules
from grader.model.settings import Settings
from grader.model.statuses import Scope
from grader.util.errors import CourseError, UsageError, nearest
from grader.util.files import walk
from grader.util.text import decode

Feedback = Literal["full", "verdict"]  # "verdict" shows only the status of a hidden check
Difficulty = Literal["easy", "medium", "hard"]


class LimitSettings(Settings, frozen=True):
    """The [limits] table. An exercise takes any limit that it does not set from its course."""

    cpu_seconds: settings.Positive | None = None
    memory_mb: settings.Count | None = None


class DialogueSettings(Settings, frozen=True):
    """The [dialogues] table. An exercise takes what it does not set from its course."""

    ignore_case: bool | None = None
    tolerance: settings.Number | None = None


class LateSettings(Settings, frozen=True):
    """The [late] table: what late work costs in `grade class`."""

    percent_per_day: settings.Percent = 0  # of the maximum, for each day that has started
    grace_minutes: settings.Number = 0
    max_days: settings.Number | None = None  # later work gets 0


class RubricItem(Settings, frozen=True):
    """One [[rubric]] table: something that a person grades. Its points come on top of `points`."""

    name: settings.Text
    points: settings.Number


class CourseSettings(Settings, frozen=True):
    """The keys of course.toml."""

    format: settings.Format
    title: settings.Text
    order: settings.Texts = ()
    hand_in: settings.Text | None = None
    requirements: settings.Texts = ()
    scope: Scope = "all"
    feedback: Feedback | None = None  # see `Exercise.withholds`
    direct: bool = False
    explain: bool = True
    confine_checks: bool = True
    limits: LimitSettings = LimitSettings()
    dialogues: DialogueSettings = DialogueSettings()
    late: LateSettings | None = None


class ExerciseSettings(Settings, frozen=True):
    """The keys of exercise.toml."""

    title: settings.Text
    files: settings.Paths
    points: settings.Number | None = None  # None means 10, or 0 if optional or graded by hand
    optional: bool = False
    part: settings.Text | None = None
    difficulty: Difficulty | None = None
    given: settings.Paths = ()
    pythonpath: settings.Paths = ()
    hints: settings.Texts = ()
    lower_is_better: settings.Texts = ()
    mutate: bool = True
    feedback: Feedback | None = None  # None means the same as in the course
    direct: bool | settings.Paths | None = None  # None means the same as in the course
    explain: bool | None = None  # likewise
    limits: LimitSettings = LimitSettings()
    dialogues: DialogueSettings = DialogueSettings()
    rules: Rules | None = None
    rubric: tuple[RubricItem, ...] = ()


class Exercise(Struct, frozen=True):
    """One folder of exercises/, with its own settings and those that it takes from its course.

    The student writes `files`. The course supplies `given`, which the student's code may use.
    """

    name: str
    directory: str
    title: str
    files: tuple[str, ...] = ()  # relative, with "/"; a folder is replaced by the files in it
    given: tuple[str, ...] = ()
    points: float = 10
    hints: tuple[str, ...] = ()
    lower_is_better: tuple[str, ...] = ()  # names of metrics
    feedback: Feedback | None = None  # see `withholds`
    cpu_seconds: float = 2
    memory_mb: int = 512
    mutate: bool = True
    direct: bool | tuple[str, ...] = False  # the files of direct checks, or True for all of them
    explain: bool = True  # may `grade explain` search for the faulty line?
    rules: Rules | None = None
    rubric: tuple[RubricItem, ...] = ()
    scope: Scope = "all"  # the same as in its course
    fault: str | None = None  # why its settings are unusable; the other exercises still work
    part: str | None = None  # consecutive exercises with the same text form a part of the course
    difficulty: Difficulty | None = None
    optional: bool = False  # practice with no points, which a student may skip
    confine_checks: bool = True  # the same as in its course
    pythonpath: tuple[str, ...] = ()  # folders of the answer that imports start from, besides "."
    dialogues: Leniency = Leniency()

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

    @property
    def python_files(self) -> dict[str, Path]:
        """The stub of each Python file that the student writes. `hw1.ipynb` runs as `hw1.py`."""
        names = {python_name(file): self.folder / file for file in self.files}
        return {name: stub for name, stub in names.items() if name.endswith(".py")}

    def read(self, files: Sequence[str]) -> dict[str, bytes]:
        """Return the course's own copy of each file: the stubs, or the given files."""
        return {file: (self.folder / file).read_bytes() for file in files}

    def check_files(self) -> list[Path]:
        """Return the visible check files, then the hidden ones."""
        return list(_check_files(self.folder, (*self.files, *self.given)).values())

    def check_names(self) -> list[str]:
        """Name the same files as `direct` and the ids of checks do."""
        return list(_check_files(self.folder, (*self.files, *self.given)))

    def guarded_names(self) -> list[str]:
        return [name for name in self.check_names() if not self.is_direct(self.folder / name)]

    @property
    def is_graded_only_by_hand(self) -> bool:
        return bool(self.rubric) and not self.points and not self.check_files()

    @property
    def has_guarded_checks(self) -> bool:
        return not self.direct or bool(self.guarded_names())

    def is_direct(self, check_file: Path) -> bool:
        """Tell whether the checks of this file run inside the student's process."""
        if isinstance(self.direct, bool):
            return self.direct
        return check_file.relative_to(self.folder).as_posix() in self.direct

    def withholds(self, check_id: str) -> bool:
        """Tell whether students see only the verdict of this check.

        Unless `feedback` is set, that is so for a hidden direct check, because the student's code
        can read that check and print it.
        """
        if not is_hidden(check_id):
            return False
        if self.feedback:
            return self.feedback == "verdict"
        return self.is_direct(self.folder / check_id.partition("::")[0])


class Course(Struct, frozen=True):
    """A folder of exercises, in the order in which they are taught."""

    root: Path  # holds exercises/ and, if the course has its answers, solutions/
    title: str
    exercises: tuple[Exercise, ...]
    requirements: tuple[str, ...] = ()
    scope: Scope = "all"
    late: LateSettings | None = None
    hand_in: str | None = None  # tells students where their work goes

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
            if problem := _problem_with(requirement):
                raise CourseError(
                    f"{self.root / 'exercises' / 'course.toml'}: `requirements` has "
                    f"{requirement!r}, which {problem}."
                )


def is_hidden(path: str) -> bool:
    """Tell whether a path within an exercise, or the id of a check, is under a hidden/ folder."""
    return "hidden" in path.partition("::")[0].lower().split("/")[:-1]


def course_settings(root: Path) -> dict[str, object]:
    """Return the validated keys of course.toml as they are written, without any defaults."""
    path = root / "exercises" / "course.toml"
    table = settings.read_toml(path)
    settings.validate(path, table, CourseSettings)
    return table


def load_course(root: Path) -> Course:
    folder = root / "exercises"
    found = settings.read_settings(folder / "course.toml", CourseSettings)
    names = sorted(
        entry.name
        for entry in os.scandir(folder)
        if entry.is_dir() and not entry.name.startswith(("_", "."))
    )
    order = list(dict.fromkeys(found.order))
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
        found.title,
        tuple(_load_exercise(folder / name, found) for name in ordered),
        found.requirements,
        found.scope,
        found.late,
        found.hand_in,
    )


def _load_exercise(folder: Path, course: CourseSettings) -> Exercise:
    path = folder / "exercise.toml"
    try:
        found = settings.read_settings(path, ExerciseSettings)
        files, given = _expand(path, "files", found.files), _expand(path, "given", found.given)
        # A given file may lie in a folder that is otherwise the student's.
        files = tuple(file for file in files if file not in given or file in found.files)
        if both := set(files) & set(given):
            raise CourseError(f"{path}: {min(both)} is in both `files` and `given`. Keep one.")
        if not files:
            raise CourseError(f"{path}: `files` must name at least one file.")
        if problem := _problem_in_tables(found) or _problem_with_notebooks(files, given):
            raise CourseError(f"{path}: {problem}")
        pythonpath = _import_folders(path, found.pythonpath)
        direct = course.direct if found.direct is None else found.direct
        if not isinstance(direct, bool):
            direct = _direct_files(path, direct, (*files, *given), course.scope)
    except CourseError as error:
        return Exercise(folder.name, str(folder), folder.name, points=0, fault=str(error))
    return Exercise(
        folder.name,
        str(folder),
        found.title,
        files,
        given,
        points=_points(found, folder, (*files, *given)),
        explain=course.explain if found.explain is None else found.explain,
        rules=found.rules,
        rubric=found.rubric,
        hints=found.hints,
        lower_is_better=found.lower_is_better,
        feedback=found.feedback or course.feedback,
        mutate=found.mutate,
        direct=direct,
        scope=course.scope,
        confine_checks=course.confine_checks,
        pythonpath=pythonpath,
        dialogues=Leniency(**(to_builtins(course.dialogues) | to_builtins(found.dialogues))),
        optional=found.optional,
        part=found.part,
        difficulty=found.difficulty,
        **(to_builtins(course.limits) | to_builtins(found.limits)),
    )


def _problem_in_tables(found: ExerciseSettings) -> str | None:
    if found.optional and (found.points or found.rubric):
        return "an `optional` exercise has no points. Take out `points` and any [[rubric]]."
    names = [item.name.strip().casefold() for item in found.rubric]
    if twice := [
        item.name for item, n in zip(found.rubric, names, strict=True) if names.count(n) > 1
    ]:
        return f"two [[rubric]] items are called {twice[0]!r}. Give each its own name."
    return found.rules.problem() if found.rules else None


def _problem_with_notebooks(files: Sequence[str], given: Sequence[str]) -> str | None:
    for notebook in filter(is_notebook, files):
        name = python_name(notebook)
        same = [file for file in files if file != notebook and python_name(file) == name]
        if same := same + [file for file in given if file == name]:
            return f"{notebook} is imported under the same name as {same[0]}. Rename one of them."
    return None


def _points(found: ExerciseSettings, folder: Path, others: Sequence[str]) -> float:
    if found.points is not None:
        return found.points
    return 0 if found.optional or (found.rubric and not _check_files(folder, others)) else 10


def _check_files(folder: Path, others: Sequence[str]) -> dict[str, Path]:
    """Find the files of checks as pytest does, by name. Visible ones come first."""
    found = {name: path for name, path in walk(folder) if name not in others and _has_checks(path)}
    return {name: found[name] for name in sorted(found, key=lambda n: (is_hidden(n), n.split("/")))}


def _has_checks(path: Path) -> bool:
    if not path.name.startswith("test_"):
        return path.name.endswith("_test.py")
    if path.suffix == ".txt":  # with no example, it is data
        with suppress(OSError):
            return re.search(r"(?m)^[ \t]*>>> \S", decode(path.read_bytes())) is not None
    return path.suffix in (".py", dialogues.SUFFIX)


def _direct_files(
    settings_file: Path, entries: Sequence[str], others: Sequence[str], scope: Scope
) -> tuple[str, ...]:
    """Return the files of checks that `direct` names. A folder stands for the files in it."""
    known, files = _check_files(settings_file.parent, others), []
    for entry in entries:
        wanted = PureWindowsPath(entry).as_posix()
        named = [name for name in known if f"{name}/".startswith(f"{wanted}/")]
        if not named and not (scope == "visible" and is_hidden(f"{wanted}/")):
            near = nearest(wanted, known)
            raise CourseError(
                f"{settings_file}: `direct` names {entry!r}, which is not a file of checks. "
                + (f"Did you mean {near!r}?" if near else "Name a file such as test_examples.py.")
            )
        files += named
    return tuple(dict.fromkeys(files))


def _import_folders(settings_file: Path, entries: Sequence[str]) -> tuple[str, ...]:
    folders = [PureWindowsPath(entry) for entry in entries]
    for entry, folder in zip(entries, folders, strict=True):
        is_inside = not (
            folder.anchor or ".." in folder.parts or is_hidden(f"{folder.as_posix()}/")
        )
        if not (is_inside and settings_file.parent.joinpath(*folder.parts).is_dir()):
            raise CourseError(
                f"{settings_file}: `pythonpath` names {entry!r}, which is not a folder that "
                'students get. Name a folder of the exercise, such as "lib".'
            )
    return tuple(dict.fromkeys(folder.as_posix() for folder in folders if folder.parts))


def _expand(settings_file: Path, key: str, entries: Sequence[str]) -> tuple[str, ...]:
    """Return the files that `entries` name. A folder stands for the files in it."""
    folder = settings_file.parent
    files: list[Path] = []
    for entry in entries:
        parsed = PureWindowsPath(entry)  # it knows both kinds of slash, so it is the stricter one
        parts = parsed.parts
        if not parts or parsed.anchor or ".." in parts:
            raise CourseError(
                f"{settings_file}: `{key}` must be {settings.PATHS_INSIDE}, not {list(entries)!r}."
            )
        path = folder.joinpath(*parts)
        if is_hidden(f"{parsed.as_posix()}/"):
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
        files += [file for name, file in inside if not is_hidden(name)]
    return tuple(dict.fromkeys(path.relative_to(folder).as_posix() for path in files))


def _problem_with(requirement: str) -> str | None:
    from importlib import metadata

    from packaging.requirements import InvalidRequirement, Requirement

    from grader.util.terminal import install_command

    try:
        wanted = Requirement(requirement)
    except InvalidRequirement:
        return 'is not a requirement such as "numpy" or "numpy>=2"'
    if wanted.marker and not wanted.marker.evaluate():
        return None
    install = f"Run: {install_command(requirement)}"
    try:
        version = metadata.version(wanted.name)
    except metadata.PackageNotFoundError:
        return f"is not installed. {install}"
    fits = wanted.specifier.contains(version, prereleases=True)
    return None if fits else f"is installed only as version {version}. {install}"
