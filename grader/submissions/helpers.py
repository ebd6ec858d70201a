"""Choose the helpers that come with a student's code: the modules and data files that it names.

A word in a comment is enough to name a file. So a helper that is too large is left out, and costs
no points unless the code needs it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Mapping

from grader.model.limits import MIB, SOURCE_BYTES, SUBMISSION_BYTES, SUBMISSION_FILES
from grader.submissions.blame import TooLarge, require_size
from grader.submissions.python_text import python_text

_LONGEST_CHAIN = 100  # of modules that import each other; each step looks at every name again
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import) [^#\n]*")


class Helpers:
    """The helpers of one exercise. `sizes` lists the files that could be helpers."""

    def __init__(self, sizes: Mapping[str, int], read: Callable[[str], bytes]) -> None:
        self.files: dict[str, bytes] = {}
        self._sizes, self._read = sizes, read
        self._left_out: list[str] = []
        self._bytes = 0

    def take(self, code: list[bytes], own_folders: Collection[str]) -> None:
        """Add what the code names, and what that names in turn. Raises TooLarge for an import."""
        waiting: dict[str, list[str]] = {}
        for name in self._sizes:
            waiting.setdefault(name.partition("/")[0], []).append(name)
        data_files: list[str] = []
        named: set[str] = set()
        for _ in range(_LONGEST_CHAIN):
            if not (code and waiting):
                break
            text, code = b"\n".join(code).decode(), []
            words = set(re.findall(r"\w+", text))
            imported = set(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))
            named.update(re.findall(r"[\w.-]+", text))
            for head in [h for h in waiting if h in own_folders or _is_named(h, text, words)]:
                for name in waiting.pop(head):
                    if not name.endswith(".py"):
                        data_files.append(name)
                    elif self._add(name, is_needed=posixpath.basename(name)[:-3] in imported):
                        self.files[name] = python_text(self.files[name]).encode()
                        code.append(self.files[name])
        # If they cannot all fit, those that the code names in full come first, then the smallest.
        data_files.sort(key=lambda name: (posixpath.basename(name) not in named, self._sizes[name]))
        for name in data_files:
            self._add(name)

    def notes(self) -> list[str]:
        if not self._left_out:
            return []
        listed = ", ".join(self._left_out[:3]) + (", ..." if self._left_out[3:] else "")
        return [
            f"Your code was run without {listed}. One exercise can use {SUBMISSION_FILES:,} files "
            f"and {SUBMISSION_BYTES // MIB} MiB. A Python file can have {SOURCE_BYTES // MIB} MiB."
        ]

    def _add(self, name: str, *, is_needed: bool = False) -> bool:
        try:
            size = self._bytes + self._sizes[name]
            require_size(f"With {name}, the code", size, SUBMISSION_BYTES, "one exercise")
            if len(self.files) >= SUBMISSION_FILES:
                raise TooLarge(
                    f"The code is over the limit of {SUBMISSION_FILES:,} files. Trim it."
                )
            self.files[name], self._bytes = self._read(name), size
        except TooLarge:
            if is_needed:
                raise
            self._left_out.append(name)
        return name in self.files


def _is_named(entry: str, text: str, words: set[str]) -> bool:
    name = entry.removesuffix(".py")
    return name in words or (words.issuperset(re.findall(r"\w+", name)) and name in text)
