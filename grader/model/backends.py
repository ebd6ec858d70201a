"""What the functions of `grader.api` do under plain pytest.

Under `grade`, the process that runs the checks puts a backend of its own in `current`.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from grader.model.seeds import derive_seeds
from grader.util.text import decode

T = TypeVar("T")


class ScriptResult(NamedTuple):
    """What a program printed, and how it ended."""

    output: str
    exit_status: int


class PartialCredit(AssertionError):
    """A failure that still earns `fraction` of the check's points."""

    def __init__(self, fraction: float, message: str) -> None:
        super().__init__(message)
        self.fraction = fraction


class Backend:
    """Implements `grader.api` for a student's code that is in the same process as the checks."""

    def secret(self) -> str:
        return os.environ.get("GRADER_SECRET", "")

    def seeds(self, purpose: str, count: int) -> list[int]:
        return derive_seeds(self.secret(), purpose, count)

    def attach_picture(self, caption: str, text: str, svg: str | None) -> None:
        print(caption, text, sep="\n")

    def map_calls(self, function: Callable[..., T], calls: list[tuple[object, ...]]) -> Iterator[T]:
        return (function(*arguments) for arguments in calls)

    def place(self, value: T) -> T:
        import copy

        return copy.deepcopy(value)

    def read_source(self, file: str) -> str:
        with open(self.locate(file), "rb") as source:
            return decode(source.read())

    def locate(self, file: str) -> str:
        """Return the path of one of the student's files."""
        # pytest puts a check's own folder on the import path, and the student's file is there.
        places = (os.path.join(folder, file) for folder in sys.path)
        return next(filter(os.path.isfile, places), file)

    def run_script(self, file: str, stdin: str, args: list[str]) -> ScriptResult:
        import subprocess

        done = subprocess.run(
            [sys.executable, "-X", "utf8", self.locate(file), *args],
            input=stdin,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=20,
        )
        return ScriptResult(done.stdout, done.returncode)


current = Backend()
