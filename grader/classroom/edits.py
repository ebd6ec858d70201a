"""Notice that a course is edited while a class is being graded, even if the edit is undone.

The contents of a file cannot show an edit that was undone, but the times of the file do.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from grader.model.course import Exercise
from grader.model.fingerprint import common_paths, files_at

_Stamps = dict[str, tuple[int, ...]]


class Edited(Exception):
    """Something that decides scores changed during the run. The text says what changed."""


class EditDetector:
    """Remembers how a course's files were at the start. Make it before the course is read.

    The time of a folder shows a file that came and went. But an editor's temporary files change
    that time too, so `with_folders` can turn this off.
    """

    def __init__(self, root: Path, exercises: Iterable[str], *, with_folders: bool) -> None:
        self._root, self._with_folders = root, with_folders
        self._at_start = {name: self._stamps(self._own(name)) for name in exercises}
        self._common_at_start = self._stamps(common_paths(root))

    def require_unedited(self, exercise: Exercise) -> None:
        """Raise Edited if a result of this exercise might not come from the course as it was."""
        before = self._at_start[exercise.name] | self._common_at_start
        now = self._stamps([*self._own(exercise.name), *common_paths(self._root)])
        if now != before:
            changed = (path for path in before | now if before.get(path) != now.get(path))
            raise Edited(max(changed, key=len))  # a file says more than its folder

    def _own(self, name: str) -> list[Path]:
        return [self._root / "exercises" / name, self._root / "solutions" / name]

    def _stamps(self, tops: list[Path]) -> _Stamps:
        stamps: _Stamps = {}
        for path in {path for top in tops for path in self._paths(top)}:
            with suppress(OSError):
                facts = os.stat(path)
                stamps[path] = facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
        return stamps

    def _paths(self, top: Path) -> Iterator[str]:
        for _, path in files_at(top):
            yield str(path)
            if self._with_folders:
                yield os.path.dirname(path)
