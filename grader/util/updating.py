"""Bring files up to date without losing what a person has changed in them."""

from __future__ import annotations

import itertools
import os
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from grader.util.digests import digest
from grader.util.files import write_atomically
from grader.util.stored import STATE_FOLDER, StateFile


class IfEdited(Enum):
    """What to do with a file that a person made or changed."""

    KEEP = auto()
    COPY_AND_REPLACE = auto()
    REPLACE = auto()


class Updater:
    """Writes files in `folder`. Each is named by its relative path.

    `digests` says what the grader last wrote, which is how an edit is noticed. The updater changes
    that dict, and the caller stores it for the next time. A `durable` file survives a power cut.
    """

    def __init__(self, folder: Path, digests: dict[str, str], *, durable: bool = False) -> None:
        self.written: list[str] = []
        self.kept: list[str] = []  # edited files that were left as they are
        self.copies: dict[str, Path] = {}  # where each edited file that was replaced is now
        self._folder, self._digests, self._durable = folder, digests, durable

    def update(self, name: str, content: bytes | None, if_edited: IfEdited) -> None:
        """Make the file hold `content`, or remove it if that is None. Raises OSError."""
        path = self._folder / name
        found = path.read_bytes() if path.is_file() else None
        if content_digest(found) != content_digest(content):
            if os.path.lexists(path) and not self._is_as_written(name, found):
                if if_edited is IfEdited.KEEP:
                    self.kept.append(name)
                    return
                if if_edited is IfEdited.COPY_AND_REPLACE:
                    self.copies[name] = keep_copy(path)
            if content is None:
                _remove(path, self._folder)
            else:
                write_atomically(path, content, durable=self._durable)
            self.written.append(name)
        if content is None:
            self._digests.pop(name, None)
        else:
            self._digests[name] = content_digest(content)

    def _is_as_written(self, name: str, found: bytes | None) -> bool:
        return found is not None and has_digest(found, self._digests.get(name))


def keep_copy(path: Path, folder: Path | None = None) -> Path:
    """Copy a file to a free name such as grades.copy-1.csv, beside it or in `folder`."""
    content, place = path.read_bytes(), (folder or path.parent) / path.name
    copies = (place.with_stem(f"{path.stem}.copy-{number}") for number in itertools.count(1))
    copy = next(each for each in copies if not each.exists() or each.read_bytes() == content)
    write_atomically(copy, content, durable=True)
    return copy


def _remove(path: Path, top: Path) -> None:
    path.unlink()
    with suppress(OSError):  # a folder that is not empty stays
        for folder in path.relative_to(top).parents[:-1]:
            (top / folder).rmdir()


def content_digest(content: bytes | None) -> str:
    """Ignore the kind of line end, because Git may change it, and that is not an edit."""
    return "" if content is None else digest(content.replace(b"\r\n", b"\n"))


def has_digest(content: bytes, stored: str | None) -> bool:
    # Stored digests of format 1 may include the line ends.
    return stored in (content_digest(content), digest(content))


def publish(folder: Path, files: Mapping[str, bytes], record: str) -> list[str]:
    """Write files that the user may edit. Return a sentence for each edited one that was copied.

    `record` names the state file that remembers what was written.
    """
    state = StateFile(folder / STATE_FOLDER, record)
    digests = state.read(str)
    updater = Updater(folder, digests)
    for name, content in files.items():
        updater.update(name, content, IfEdited.COPY_AND_REPLACE)
    state.write(digests)
    return [
        f"{name} had been edited, and is kept as {c.name}." for name, c in updater.copies.items()
    ]
