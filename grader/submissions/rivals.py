"""Judge the other files that could have been the answer, such as `hw1-Copy1.ipynb`."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from grader.model.course import Exercise
from grader.model.notebooks import is_notebook, python_name
from grader.model.sources import is_unchanged
from grader.submissions.blame import Refused, Unreadable
from grader.submissions.notebook import looks_like_notebook, notebook_program
from grader.submissions.ownership import OTHER_ANSWERS, is_nearly
from grader.submissions.submission import CODE, archives
from grader.util.text import decode

_DEFINITION = re.compile(r"(?m)^(?:(?:async )?def |class |(?=\w+ *=))([^\W_]\w*)")
_MOST_NAMED = 5
_MOST_READ = 20


class Rivals:
    """Looks among `paths`. `taken` has the names of the files that any exercise has a use for."""

    def __init__(
        self,
        exercise: Exercise,
        paths: list[str],
        taken: Collection[str],
        read: Callable[[str], bytes],
        any_name: bool,
    ) -> None:
        self.stubs: dict[str, str] = {}  # by file: the untouched stub that lost to a rival
        self._exercise, self._paths, self._taken = exercise, paths, taken
        self._read, self._any_name = read, any_name

    def solved_instead(self, file: str, path: str) -> list[str]:
        """List the notebooks that the student worked in, if `path` is an untouched stub."""
        stub = self._exercise.folder / file
        candidates = [
            other
            for other in self._of(file, path)
            if is_notebook(file) or is_notebook(other.lower())
            if self._any_name or self._exercise.name in other.split("/") or _is_like(other, file)
        ]
        if not (candidates and self._is_untouched(path, stub)):
            return []
        solved = [other for other in candidates[:_MOST_READ] if self._has_work(other, stub)]
        if solved:
            self.stubs[file] = path
        return [other for other in solved if _is_like(other, file)] or solved

    def passed_over(
        self, origins: Mapping[str, str], helpers: Collection[str]
    ) -> tuple[list[str], list[str]]:
        """Return notes for the student, and the paths that may hold other work than was graded.

        `origins` has the paths that were graded.
        """
        notes, doubtful = [], []
        for file in self._exercise.files:
            graded, stub = origins.get(file, ""), self.stubs.get(file)
            used = {posixpath.join(posixpath.dirname(graded), name) for name in helpers}
            used.update(origins.values(), [stub] if stub else [])
            copies = [p for p in self._of(file, graded) if _is_like(p, file) and p not in used]
            renamed = self._renamed(file, used.union(copies))
            if graded and (copies or renamed or stub):
                notes.append(_note(graded, [*copies, *renamed], stub))
            doubtful += [p for p in copies[:_MOST_READ] if self._differs(p, graded, file)] + renamed
        return notes, list(dict.fromkeys(doubtful))

    def _renamed(self, file: str, known: Collection[str]) -> list[str]:
        """List the archives, and the code under any other name that attempts the same file."""
        stub = self._exercise.folder / file
        paths = [
            path
            for path in self._paths
            if path not in known
            and (name := posixpath.basename(path)) not in self._taken
            and OTHER_ANSWERS.isdisjoint(path.split("/")[:-1])
            and not re.match(r"test_|conftest", name)
            and not os.path.isfile(os.path.join(self._exercise.directory, name))
        ]
        packed = archives(paths)
        if not (paths and python_name(file).endswith(".py") and stub.is_file()):
            return packed
        misnamed = [stub.stem.lower() + ending for ending in ("", ".txt", ".pyw")]
        code = [
            path
            for path in paths
            if path.lower().endswith(CODE) or posixpath.basename(path).lower() in misnamed
            if not any(_is_like(path, name) for name in self._taken if name != stub.name)
        ]
        return [*(path for path in code[:_MOST_READ] if self._may_have_work(path, stub)), *packed]

    def _differs(self, path: str, graded: str, file: str) -> bool:
        """Tell whether a copy is neither the graded file nor the stub."""
        if not graded:
            return True
        try:
            is_the_same = self._read(path) == self._read(graded)
            return not (is_the_same or self._is_untouched(path, self._exercise.folder / file))
        except (Refused, OSError):
            return True

    def _may_have_work(self, path: str, stub: Path) -> bool:
        try:
            return self._has_work(path, stub)
        except Unreadable:  # the file that is graded was read, so the score is known
            return True

    def _of(self, file: str, chosen: str) -> Iterator[str]:
        """Yield the other files that could be the answer. The course's own files are not."""
        name = posixpath.basename(file)
        is_unique = [posixpath.basename(each) for each in self._exercise.files].count(name) == 1
        for path in self._paths:
            *folders, found = path.split("/")
            if path == chosen or not OTHER_ANSWERS.isdisjoint(folders):
                continue
            if found == name:
                if is_unique and not name.startswith("__"):
                    yield path
            elif found not in self._taken and (is_notebook(found.lower()) or _is_like(path, file)):
                theirs = self._exercise.folder / found
                if not (os.path.isfile(theirs) and self._is_untouched(path, theirs)):
                    yield path

    def _is_untouched(self, path: str, original: Path) -> bool:
        try:
            return is_unchanged(original.name, self._read(path), original.read_bytes())
        except Refused:
            return False

    def _has_work(self, path: str, stub: Path) -> bool:
        """Tell an attempt at the exercise from a spare copy of the stub, or a page of notes."""
        if is_notebook(stub.name) and self._is_untouched(path, stub):
            return False
        try:
            wanted = defined_names(_code(stub.name, stub.read_bytes(), stub))
            defined = defined_names(_code(path, self._read(path), stub))
        except Refused:
            return False
        is_a_copy = is_notebook(stub.name) and is_notebook(path.lower())
        return bool(wanted & defined) or (_is_like(path, stub.name) and (is_a_copy or not wanted))


def _is_like(path: str, file: str) -> bool:
    return is_nearly(posixpath.basename(path), posixpath.basename(file))


def defined_names(code: str) -> set[str]:
    """Find the public top-level names, even in code that has a syntax error."""
    return set(_DEFINITION.findall(code))


def _code(path: str, data: bytes, stub: Path) -> str:
    if path.lower().endswith(".ipynb") or looks_like_notebook(data):
        return notebook_program(path, data, python_name(stub.name)).code
    return decode(data)


def _note(graded: str, others: list[str], untouched_stub: str | None) -> str:
    reason = f", because {untouched_stub} is still as it was handed out" if untouched_stub else ""
    if not others:
        return f"{graded} was graded{reason}."
    listed = ", ".join(others[:_MOST_NAMED]) + (", ..." if others[_MOST_NAMED:] else "")
    return (
        f"{graded} was graded{reason}. Not graded: {listed}. If your answer is there, save it as "
        f"{graded}."
    )
