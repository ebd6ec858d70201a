"""Digests that change whenever a result might, so that results can be kept and reused."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import msgpack, structs

import grader
from grader.model.course import Exercise


def digest(*parts: object) -> str:
    """Digest plain data, such as `Sources` or other digests."""
    return hashlib.sha256(msgpack.encode(parts, order="deterministic")).hexdigest()


def checks_digest(exercise: Exercise, secret: str) -> str:
    """Cover the exercise's settings, checks and helpers, the secret and the grader's version.

    Not the stubs: in a course's own folder, they are what somebody is editing.
    """
    exercises = exercise.folder.parent
    settings = structs.replace(exercise, directory="", hints=())
    unused = {*exercise.files, "README.md", "demo.py", "exercise.toml"}
    own = [(name, data) for name, data in contents(exercise.folder) if name not in unused]
    conftest = exercises / "conftest.py"
    shared = [*contents(exercises / "_shared"), conftest.is_file() and conftest.read_bytes()]
    # Stretched, because a digest may be stored where the secret must not be guessed from it.
    key = hashlib.pbkdf2_hmac("sha256", os.fsencode(secret), b"grade", 20_000) if secret else b""
    return digest(grader.__version__, settings, own, shared, key)


def contents(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Yield every file under `folder`, hidden ones too, but no caches."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and name[0] != ".")
        for name in sorted(names):
            path = Path(parent, name)
            if name[0] != "." and path.is_file():
                yield path.relative_to(folder).as_posix(), path.read_bytes()
