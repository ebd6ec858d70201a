"""Give each check a folder that holds exactly its files, however many checks there are."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from io import FileIO

from grader.model.limits import KIB, SCRATCH_BYTES, SCRATCH_FILES
from grader.util.files import write_files

# The student's code has limits on its space, and the copies that stay behind count towards them.
_MOST_BYTES, _MOST_FILES = SCRATCH_BYTES // 8, SCRATCH_FILES // 8
_LARGE_BYTES = 256 * KIB


class CheckFolders:
    """The folders of one job's checks. An old one is kept, as a shared fixture may refer to it."""

    def __init__(self, parent: str) -> None:
        self._parent, self._folder = parent, ""
        self._files: Mapping[str, bytes] = {}
        self._bytes_left_behind = self._files_left_behind = 0

    def next(self, files: Mapping[str, bytes]) -> str:
        """Return the folder for the next check. It is the last one, if nothing there changed."""
        if self._folder:
            unchanged, has_others = self._survey()
            if files == self._files and len(unchanged) == len(files) and not has_others:
                return self._folder
            self._leave_behind(unchanged)
        self._folder, self._files = tempfile.mkdtemp(dir=self._parent), files
        write_files(self._folder, files)
        return self._folder

    def _survey(self) -> tuple[list[str], bool]:
        """Return the files that are as they were written, and whether anything else is there."""
        unchanged, has_others, waiting = [], False, [""]
        try:
            while waiting and not os.path.islink(self._folder):
                prefix = waiting.pop()
                for entry in list(os.scandir(os.path.join(self._folder, prefix))):
                    name = prefix + entry.name
                    if name in self._files and _holds(entry, self._files[name]):
                        unchanged.append(name)
                    elif entry.is_dir(follow_symlinks=False) and self._has_files_in(f"{name}/"):
                        waiting.append(f"{name}/")
                    else:
                        has_others = True
        except OSError:
            return unchanged, True
        return unchanged, has_others or bool(waiting)

    def _has_files_in(self, prefix: str) -> bool:
        return any(name.startswith(prefix) for name in self._files)

    def _leave_behind(self, copies: list[str]) -> None:
        self._bytes_left_behind += sum(len(self._files[name]) for name in copies)
        self._files_left_behind += len(copies)
        if self._bytes_left_behind > _MOST_BYTES or self._files_left_behind > _MOST_FILES:
            for name in copies:
                with suppress(OSError):
                    os.unlink(path := os.path.join(self._folder, name))
                    if "/" in name:
                        os.rmdir(os.path.dirname(path))


def drop_large_files(folder: str) -> None:
    """Free the space of a check's `tmp_path`, into which each check may copy the same data."""
    waiting = [folder] if os.path.realpath(folder) == folder else []  # never follow a link
    while waiting:
        with suppress(OSError):
            for entry in list(os.scandir(waiting.pop())):
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                elif entry.stat(follow_symlinks=False).st_size > _LARGE_BYTES:
                    os.unlink(entry.path)


def _holds(entry: os.DirEntry[str], content: bytes) -> bool:
    if not entry.is_file(follow_symlinks=False) or entry.stat().st_size != len(content):
        return False
    with FileIO(entry.path) as file:  # a check's `open` may be patched, or lead elsewhere
        return file.read(len(content) + 1) == content
