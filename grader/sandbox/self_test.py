"""Have a confined child try what must be denied, and what must work."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from grader.model.statuses import KILLED_STATUSES
from grader.sandbox import Unavailable

Attempts = dict[str, Callable[[], object]]  # by words that can follow "could" or "could not"

_MOST_TRIED = 100  # files of one folder


def in_a_child(test: Callable[[], tuple[str | None, str | None]]) -> tuple[str | None, str | None]:
    """Run a test that confines its process, and return its two findings."""
    reading, writing = os.pipe()
    pid = os.fork()
    if not pid:
        try:
            answer = [*test(), None]
        except Exception as error:
            answer = [None, None, str(error) or repr(error)]
        finally:
            try:
                os.write(writing, json.dumps(answer).encode())
            finally:
                os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    if os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) in KILLED_STATUSES:
        raise ChildProcessError
    if not data:
        raise Unavailable("a confined process did not survive")
    first, second, failure = json.loads(data)
    if failure:
        raise Unavailable(failure)
    return first or None, second or None


def first_that(works: bool, attempts: Attempts) -> str | None:
    return next((name for name, attempt in attempts.items() if succeeds(attempt) == works), None)


def succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True


def reading(files: Iterable[str | None]) -> Attempts:
    return {f"read {file}": partial(_read, file) for file in files if file}


def python_files() -> list[str | None]:
    """Return a file from each folder that the student's code imports libraries from."""
    return [some_file([folder], ".py") or some_file([folder], ".so") for folder in sys.path]


def some_file(places: Iterable[str], ending: str = "") -> str | None:
    """Return one of these files, or a file directly in one of these folders or just below."""
    for place in places:
        if os.path.isfile(place):
            return place
        for root, folders, names in os.walk(place):
            for name in names:
                if name.endswith(ending) and not os.path.islink(path := os.path.join(root, name)):
                    return path
            folders[:] = folders if root == place else []
    return None


def is_of_a_course(folder: str) -> bool:
    return os.path.basename(folder) in ("hidden", "solutions")


def secrets(folder: str) -> Iterator[str]:
    """Yield many files from a course's secret folders, and one from any other private folder."""
    for root, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names:  # the grader may be running from this virtual environment
            folders.clear()
            continue
        for name in names[:_MOST_TRIED]:
            file = os.path.join(root, name)
            if is_of_a_course(folder):
                yield file
            # A student's link to a library must not stop the grading of the class.
            elif name.endswith(".py") and not os.path.islink(file):
                yield file
                return


def _read(file: str) -> None:
    os.close(os.open(file, os.O_RDONLY | os.O_NONBLOCK))
