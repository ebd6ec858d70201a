"""Tell one exercise's files from another's, by the folders that they are in."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection

from grader.model.course import Exercise

# Folders of a course, for when `exercises/`, `solutions/` or a workspace is the submission.
NEVER_THE_STUDENTS = frozenset({"hidden", "_shared"})
OTHER_ANSWERS = frozenset({"right", "wrong"})


class Ownership:
    """Says which paths in a submission may hold the answer to one exercise."""

    def __init__(self, exercise: Exercise, course: Collection[Exercise]) -> None:
        self._exercise = exercise
        self._others = {each.name: each for each in course if each.name != exercise.name}

    def is_elsewhere(self, path: str) -> bool:
        """Return whether the nearest folder that has an exercise's name has another's name."""
        return self._nearest(path) is not None

    def is_spare(self, path: str) -> bool:
        """Return whether the file is in another exercise's folder, which has no use for it."""
        if (found := self._nearest(path)) is None:
            return False
        other, inside = found
        name = posixpath.basename(path)
        theirs = map(posixpath.basename, (*other.files, *other.given))
        is_ours = name in map(posixpath.basename, self._exercise.files)
        return not any(
            name == each or (not is_ours and is_nearly(name, each)) for each in theirs
        ) and OTHER_ANSWERS.isdisjoint(inside)

    def _nearest(self, path: str) -> tuple[Exercise, list[str]] | None:
        """Return that other exercise, and the folders inside its folder that lead to the file."""
        own = self._exercise
        if any(f"/{path}".endswith(f"/{own.name}/{file}") for file in own.files):
            return None
        folders = path.split("/")[:-1]
        for depth in reversed(range(len(folders))):
            if folders[depth] == own.name:
                break
            if other := self._others.get(folders[depth]):
                return other, folders[depth + 1 :]
        return None


def is_nearly(found: str, name: str) -> bool:
    """Accept Board.py, board (1).py, board-2.py, board.py.txt, my_board.py and board.ipynb."""
    stem, suffix = map(re.escape, posixpath.splitext(name.lower()))
    endings = rf"{suffix}(\.txt|{suffix})?"
    if name.endswith((".py", ".ipynb")):
        endings = r"\.py(\.txt|\.py)?|\.ipynb(\.txt|\.json|\.ipynb)?"
    is_an_aid = re.match(r"test_|.*_(tests?|helpers?|utils?)\.", found.lower())
    pattern = rf"(.*[\W_])?{stem.replace('_', '[-_ ]?')}(\d+|[\W_].*)?({endings})"
    return not is_an_aid and re.fullmatch(pattern, found.lower()) is not None
