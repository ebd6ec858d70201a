"""Judge the other files that could have been the answer, such as `hw1-Copy1.ipynb`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from pathlib import Path

from grader.model.notebooks import is_notebook, python_name
from grader.model.sources import is_unchanged
from grader.submissions.blame import Refused
from grader.submissions.notebook import looks_like_notebook, notebook_program
from grader.submissions.ownership import is_nearly
from grader.util.text import decode

_DEFINITION = re.compile(r"(?m)^(?:(?:async )?def |class |(?=\w+ *=))([^\W_]\w*)")
_MOST_NAMED = 5


def is_namesake(path: str, file: str) -> bool:
    return is_nearly(posixpath.basename(path), posixpath.basename(file))


def is_untouched(original: Path, read: Callable[[], bytes]) -> bool:
    """Tell whether a file is still the same as the course's `original`."""
    try:
        return is_unchanged(original.name, read(), original.read_bytes())
    except Refused:
        return False


def has_work(path: str, read: Callable[[], bytes], stub: Path) -> bool:
    """Tell an attempt at the exercise from a spare copy of the stub, and from a page of notes."""
    try:
        data, original = read(), stub.read_bytes()
        if is_notebook(stub.name) and is_unchanged(stub.name, data, original):
            return False
        wanted = defined_names(_code(stub.name, original, stub))
        defined = defined_names(_code(path, data, stub))
    except Refused:
        return False
    is_certain = is_namesake(path, stub.name) and (is_notebook(stub.name) or not wanted)
    return is_certain or bool(wanted & defined)


def defined_names(code: str) -> set[str]:
    """Find the public top-level names, even in code that has a syntax error."""
    return set(_DEFINITION.findall(code))


def _code(path: str, data: bytes, stub: Path) -> str:
    if path.lower().endswith(".ipynb") or looks_like_notebook(data):
        return notebook_program(path, data, python_name(stub.name)).code
    return decode(data)


def note(graded: str, others: list[str], untouched_stub: str | None) -> str:
    others = [path for path in others if path != untouched_stub]
    reason = f", because {untouched_stub} is still as it was handed out" if untouched_stub else ""
    if not others:
        return f"{graded} was graded{reason}."
    listed = ", ".join(others[:_MOST_NAMED]) + (", ..." if others[_MOST_NAMED:] else "")
    return (
        f"{graded} was graded{reason}. Not graded: {listed}. If your answer is there, save it as "
        f"{graded}."
    )
