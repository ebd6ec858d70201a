"""The functions behind `grader.__all__`.

Each works under `grade`, where the student's code is in another process, and under plain pytest,
where it is in this one. `backend` holds the difference.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn, TypeVar

T = TypeVar("T")

PRACTICE_SECRET = "kata-grader practice secret"


class ScriptResult(NamedTuple):
    output: str
    exit_status: int


class PartialCredit(AssertionError):
    """A failure that still earns `fraction` of the check's marks."""

    def __init__(self, fraction: float, message: str) -> None:
        super().__init__(message)
        self.fraction = fraction


class Backend:
    """What the API does under plain pytest. `grade` replaces it while a check runs."""

    def secret(self) -> str:
        return os.environ.get("GRADER_SECRET", "")

    def attach_picture(self, caption: str, text: str, svg: str | None) -> None:
        print(caption, text, sep="\n")

    def map_calls(self, function: Callable[..., T], calls: list[tuple[Any, ...]]) -> Iterator[T]:
        return (function(*arguments) for arguments in calls)

    def place(self, value: T) -> T:
        import copy

        return copy.deepcopy(value)

    def run_script(self, file: str, stdin: str, args: list[str]) -> ScriptResult:
        import subprocess

        # pytest puts a check's own folder on the import path, and the student's file is there.
        places = (os.path.join(folder, file) for folder in sys.path)
        script = next(filter(os.path.isfile, places), file)
        done = subprocess.run(
            [sys.executable, "-X", "utf8", script, *args],
            input=stdin,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=20,
        )
        return ScriptResult(done.stdout, done.returncode)


backend = Backend()


def held_out_seeds(purpose: str, count: int) -> list[int]:
    """Return `count` 63-bit seeds that only the holder of `GRADER_SECRET` can predict.

    A longer list for the same purpose starts with the shorter one.
    """
    import hmac

    key = (backend.secret() or PRACTICE_SECRET).encode("utf-8", "surrogateescape")
    digests = (hmac.digest(key, f"{purpose}:{n}".encode(), "sha256") for n in range(count))
    return [int.from_bytes(digest[:8]) >> 1 for digest in digests]


def run_script(
    file: str | os.PathLike[str], stdin: str = "", args: Sequence[object] = ()
) -> ScriptResult:
    """Run the student's file afresh as `__main__`; return `(output, exit_status)`."""
    return backend.run_script(os.fspath(file), stdin, [str(argument) for argument in args])


def partial_credit(fraction: float, message: str) -> NoReturn:
    """End the check as failed, with `fraction` of its marks (kept between 0 and 0.99)."""
    __tracebackhide__ = True
    raise PartialCredit(min(float(fraction), 0.99) if fraction > 0 else 0.0, message)


def attach_picture(caption: str, text: str, svg: str | None = None) -> None:
    """Show a picture with this check: `text` in a terminal, and `svg`, if given, on a page."""
    backend.attach_picture(caption, text, svg)


def map_calls(function: Callable[..., T], *iterables: Iterable[Any]) -> Iterator[T]:
    """Like `map`, but all the calls are made in one round trip to the student's process."""
    return backend.map_calls(function, list(zip(*iterables, strict=False)))


def place(value: T) -> T:
    """Copy a list, dict or set into the student's process, and return a live view of the copy.

    Passing the view passes that very object, so a check can tell whether it is kept or copied.
    """
    return backend.place(value)
