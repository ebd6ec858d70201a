"""The folder in which checks start, and which the student's code takes for its own.

It holds copies. The *originals* are in a folder that the student's code cannot change, and modules
are compiled from there, but their `__file__` names the copy. Between two checks the folder is put
back as it was, apart from the files that are *in use*: those that an import or a shared fixture has
made or changed, and those that are still open. As under pytest, nothing touches these.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO

# A check may patch these, and its patch is repeated in the student's process.
from os import fstat, lstat, rmdir, scandir, unlink
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from grader.model.limits import KIB, OPEN_FILES
from grader.sandbox.folders import remove_folder

_LARGE_BYTES = 256 * KIB
_CHUNK_BYTES = 64 * KIB


class WorkingFolder:
    """The folder at `path`, which is to hold a copy of each of the `files` in `originals`."""

    def __init__(self, path: str, originals: str, files: Iterable[str] = ()) -> None:
        self.path, self.originals, self.files = path, originals, frozenset(files)
        self._parents = {parent for file in self.files for parent in _parents(file)}
        self._kept: list[set[str]] = []

    def copy_of(self, path: str) -> str:
        return _moved(path, self.originals, self.path)

    def original_of(self, path: str) -> str:
        return _moved(path, self.path, self.originals)

    def add(self, files: Iterable[str]) -> None:
        """Copy these files from the originals."""
        os.makedirs(self.path, exist_ok=True)
        for file in files:
            copy = _join(self.path, file)
            if "/" in file:
                os.makedirs(os.path.dirname(copy), exist_ok=True)
            with FileIO(_join(self.originals, file)) as source, FileIO(copy, "w") as target:
                while chunk := source.read(_CHUNK_BYTES):
                    while chunk:
                        chunk = chunk[target.write(chunk) :]

    def put_back(
        self, in_use_elsewhere: Callable[[set[str]], Collection[str]] | None = None
    ) -> None:
        """Undo what the last check did. The function names the files that another process uses."""
        with suppress(FileNotFoundError):
            if not S_ISDIR(lstat(self.path).st_mode):  # never follow a link
                unlink(self.path)
        names = self._changed()
        names -= self.in_use(names)
        if names and in_use_elsewhere:
            names = names.difference(in_use_elsewhere(names))
        for name in sorted(names, reverse=True):  # a folder comes after what is in it
            with suppress(OSError):
                path = _join(self.path, name)
                (rmdir if S_ISDIR(lstat(path).st_mode) else unlink)(path)
        self.add(names & self.files)

    def keep_what_is_there(self) -> None:
        self._kept.append(self._changed())

    @contextmanager
    def keeping(self) -> Iterator[set[str]]:
        """Count as in use whatever is made or changed meanwhile, until the set is emptied."""
        before, made = self._changed(), set[str]()
        try:
            yield made
        finally:
            made |= self._changed() - before
            self._kept = list(filter(None, (*self._kept, made)))

    def in_use(self, names: Collection[str]) -> set[str]:
        """Return those of the names that this process still needs."""
        others = set(names).difference(*self._kept)
        if still_open := self._open_among(others):
            gc.collect()  # a connection to SQLite that nobody has closed waits for this
            others -= self._open_among(still_open)
        return set(names) - others

    def _open_among(self, names: set[str]) -> set[str]:
        present, opened = {}, set()
        for name in names:
            with suppress(OSError):
                present[name] = _identity(lstat(_join(self.path, name)))
        for descriptor in range(3, OPEN_FILES) if present else ():
            with suppress(OSError):
                opened.add(_identity(fstat(descriptor)))
        return {name for name, identity in present.items() if identity in opened}

    def _changed(self) -> set[str]:
        """Name each file or folder that is new, different or gone."""
        changed = set(self.files)
        for name, entry in _entries(self.path):
            if name in self.files and _are_alike(entry.path, _join(self.originals, name)):
                changed.remove(name)
            elif not (name in self._parents and entry.is_dir(follow_symlinks=False)):
                changed.add(name)
        return changed


def files_in(folder: str) -> list[str]:
    return [name for name, entry in _entries(folder) if entry.is_file()]


def code_around(folder: Path) -> bytes:
    """Join the Python files of the exercise in `folder`, and those that all exercises share."""
    top = folder.parent
    files = (*folder.rglob("*.py"), *top.glob("_shared/**/*.py"), *top.glob("conftest.py"))
    return b"\n".join(file.read_bytes() for file in files if file.is_file())


@contextmanager
def leaving_nothing_in(folder: str) -> Iterator[None]:
    """Remove whatever is made or changed meanwhile. Copies come back before the next check."""

    def stamp(entry: os.DirEntry[str]) -> int:
        return 0 if entry.is_dir(follow_symlinks=False) else lstat(entry.path).st_ctime_ns

    before = {name: stamp(entry) for name, entry in _entries(folder)}
    try:
        yield
    finally:
        for name, entry in _entries(folder):  # it lists a folder only after this step
            with suppress(OSError):
                if before.get(name) != stamp(entry):
                    (remove_folder if entry.is_dir(follow_symlinks=False) else unlink)(entry.path)
                elif entry.is_dir(follow_symlinks=False) and not os.access(entry.path, os.R_OK):
                    os.chmod(entry.path, 0o700)


def drop_large_files(folder: str) -> None:
    """Free the space of a check's `tmp_path`, into which each check may copy the same data."""
    if os.path.realpath(folder) == folder:  # never follow a link
        for _, entry in _entries(folder):
            with suppress(OSError):
                if entry.stat(follow_symlinks=False).st_size > _LARGE_BYTES:
                    unlink(entry.path)


def _entries(folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    waiting = [(folder, "")]
    while waiting:
        path, prefix = waiting.pop()
        with suppress(OSError):
            for entry in list(scandir(path)):
                yield prefix + entry.name, entry
                if entry.is_dir(follow_symlinks=False):
                    waiting.append((entry.path, f"{prefix}{entry.name}/"))


def _are_alike(copy: str, original: str) -> bool:
    with suppress(OSError):
        if S_ISREG(lstat(copy).st_mode):
            with FileIO(copy) as one, FileIO(original) as other:
                while (chunk := one.read(_CHUNK_BYTES)) == other.read(_CHUNK_BYTES):
                    if not chunk:
                        return True
    return False


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _parents(file: str) -> Iterator[str]:
    while file := file.rpartition("/")[0]:
        yield file


def _moved(path: str, old: str, new: str) -> str:
    return new + path[len(old) :] if (path + os.sep).startswith(old + os.sep) else path


def _join(folder: str, file: str) -> str:
    return os.sep.join((folder, *file.split("/")))
