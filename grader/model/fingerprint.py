"""Digests that change whenever a result could change, so that results can be used again."""

from __future__ import annotations

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

import grader
from grader.model import visibility
from grader.model.course import Exercise
from grader.model.isolation import student_user
from grader.model.visibility import Audience
from grader.util.digests import digest
from grader.util.files import walk
from grader.util.libraries import libraries_digest

PYTHON, GRADER = "Python", "kata-grader"
_RUN_THE_CHECKS = ("pytest", "pytest-timeout", "hypothesis")
_ONLY_TO_GRADE = re.compile(
    r"[^_][^/]*/(exercise\.toml|(right|wrong)/.*|(.*/)?test_[^/]*\.(py|dialogue))"
)


class _CourseFile(NamedTuple):
    name: str  # its path within exercises/ or solutions/
    path: Path
    digest: str

    @property
    def owner(self) -> str:
        return self.name.partition("/")[0]


def deciding_versions(requirements: Iterable[str] = ()) -> dict[str, str]:
    """Return the installed version of everything that decides a score, by name.

    That is PYTHON, GRADER, the libraries that run the checks, and a course's `requirements`.
    A library has the name by which pip knows it. It is left out if it is not installed.
    """
    from importlib import metadata

    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    versions = {PYTHON: ".".join(map(str, sys.version_info[:3])), GRADER: grader.__version__}
    for text in (*_RUN_THE_CHECKS, *requirements):
        with suppress(InvalidRequirement, metadata.PackageNotFoundError):
            wanted = Requirement(text)
            if not wanted.marker or wanted.marker.evaluate():
                versions.setdefault(canonicalize_name(wanted.name), metadata.version(wanted.name))
    return versions


def software_digest() -> str:
    """Digest this machine's Python, the grader's own code, every library, and who runs the code.

    This covers more than `deciding_versions`, because a student may import any library.
    """
    package = Path(grader.__file__).parent
    own = (path for name, path in walk(package) if not name.startswith("bundled/"))
    code = [digest(path.read_bytes()) for path in own if path.suffix == ".py"]
    return digest(
        sys.version, grader.__version__, code, libraries_digest(skip=package), student_user()
    )


def checks_digest(exercise: Exercise, secret: str) -> str:
    """Digest the exercise's settings, checks, helpers and reference answer, and the secret.

    The stubs are left out, because a person who works in the course's own folder edits them.
    """
    settings = structs.replace(exercise, directory="", hints=())
    own = visibility.exercise_files(exercise, Audience.CHECKS)
    shared = visibility.shared_files(exercise.course_root, Audience.CHECKS)
    reference = _read(
        (name, path)
        for name, path in walk(exercise.solution)
        if not name.startswith(("right/", "wrong/"))
    )
    # The digest may be stored where others can read it. A slow hash makes the secret hard to guess.
    key = hashlib.pbkdf2_hmac("sha256", os.fsencode(secret), b"grade", 20_000) if secret else b""
    return digest(settings, own, shared, reference, key)


def result_digests(exercises: Sequence[Exercise], secret: str) -> dict[str, str]:
    """Digest all that each exercise's results take from the course, including the advice."""
    roots = {exercise.course_root for exercise in exercises}
    files = [file for root in roots for file in _course_files(root)]
    return {
        exercise.name: digest(
            checks_digest(exercise, secret),
            exercise.read(exercise.files),
            _read(walk(exercise.solution / "wrong")),
            _within_reach(exercise, files),
        )
        for exercise in exercises
    }


def _course_files(root: Path) -> Iterator[_CourseFile]:
    for top in ("exercises", "solutions"):
        for name, path in files_at(root / top):
            if name != "course.toml":  # each exercise has the settings that matter
                with suppress(OSError), open(path, "rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
                    yield _CourseFile(name, path, digest(top, os.fsencode(name), content))


def _within_reach(exercise: Exercise, files: Sequence[_CourseFile]) -> list[str]:
    """Return the digests of the files outside an exercise's folders, as its checks may read any.

    Fixing one exercise's check should not regrade the others. So what only serves to grade another
    exercise is left out, unless this one's code holds that exercise's name.
    """
    own = (f"{exercise.name}/", "_", "conftest.py")
    modules = ((f.name, f.path) for f in files if f.name.startswith(own) and f.name.endswith(".py"))
    code = b"".join(content or b"" for _, content in _read(modules))
    owners = {file.owner for file in files}
    named = {owner for owner in owners if os.fsencode(owner) in code}
    others = (file for file in files if file.owner != exercise.name)
    return [f.digest for f in others if f.owner in named or not _ONLY_TO_GRADE.fullmatch(f.name)]


def common_paths(root: Path) -> list[Path]:
    """Return the files and folders in exercises/ that belong to no single exercise."""
    return sorted(
        Path(entry)
        for entry in os.scandir(root / "exercises")
        if entry.name.startswith("_") or not entry.is_dir()
        if not entry.name.startswith((".", "__pycache__"))
    )


def files_at(top: Path) -> Iterator[tuple[str, Path]]:
    """Yield the files in a folder, or else the file itself. No score depends on a lesson."""
    files = walk(top) if os.path.isdir(top) else [(top.name, top)]
    return ((name, path) for name, path in files if name != "README.md")


def _read(files: Iterable[tuple[str, Path]]) -> list[tuple[bytes, bytes | None]]:
    """An answer that cannot be read does not stop grading, so it does not stop this either."""
    return [
        (os.fsencode(name), path.read_bytes() if os.access(path, os.R_OK) else None)
        for name, path in files
    ]
