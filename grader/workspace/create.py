"""Lay out a workspace, or top one up. Nothing that a student wrote is ever replaced."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path

from grader.model import visibility
from grader.model.course import Course, Exercise
from grader.model.fingerprint import digest
from grader.model.locate import WORKSPACE_FILE
from grader.util.errors import CourseError, UsageError
from grader.util.files import write_atomically
from grader.workspace.state import STATE_FOLDER, StateFile

_PYTEST_INI = """\
# Lets plain pytest run the visible checks, here or in one exercise's folder.
[pytest]
addopts = -p grader.workspace.plugin
pythonpath = _shared
"""
_GITIGNORE = f"{STATE_FOLDER}/\n.hypothesis/\n.pytest_cache/\n.venv/\n__pycache__/\n"
_README = """\
# {title}

Each folder here is an exercise, with its lesson in `README.md`.

```console
grade list     # the exercises, your progress and what comes next
grade show     # the lesson of the exercise that you are on
grade watch    # grade it whenever you save
grade hint     # one more hint
grade --help   # everything else
```

The commands come from the Python package `kata-grader`.
"""


def populate(
    course: Course, exercises: Sequence[Exercise], target: Path, course_reference: str
) -> list[str]:
    """Return the files that were written, relative to `target`.

    Those are the absent ones, and unedited copies of lessons, checks and given files that the
    course has since changed. `course_reference` is what a new workspace.toml says of its course.
    """
    wanted = _layout(course, exercises, course_reference)
    never_replaced = {f"{each.name}/{file}" for each in exercises for file in each.files}
    never_replaced.add(WORKSPACE_FILE)
    record = StateFile(target / STATE_FOLDER, "copies")
    copies = record.read(str)
    written = []
    try:
        for name, content in wanted.items():
            path = target / name
            found = digest(path.read_bytes()) if path.is_file() else None
            is_unedited = found and found == copies.get(name) and name not in never_replaced
            if not os.path.lexists(path) or (is_unedited and found != digest(content)):
                write_atomically(path, content)
                written.append(name)
            elif found != digest(content):
                continue
            copies[name] = digest(content)
    except OSError as error:
        raise UsageError(
            f"{path} cannot be written ({error.strerror}). Move whatever is in its way, or "
            "choose another folder. Nothing of yours was changed."
        ) from None
    record.write(copies)
    return written


def workspace_settings(course_reference: str) -> bytes:
    quoted = json.dumps(course_reference, ensure_ascii=False)  # as JSON quotes it, so does TOML
    return f"format = 1\ncourse = {quoted}\n".encode()


def _layout(course: Course, exercises: Sequence[Exercise], reference: str) -> dict[str, bytes]:
    files = {
        WORKSPACE_FILE: workspace_settings(reference),
        "README.md": _README.format(title=course.title).encode(),
        "pytest.ini": _PYTEST_INI.encode(),
        ".gitignore": _GITIGNORE.encode(),
        **visibility.shared_files(course),
    }
    for exercise in exercises:
        if exercise.fault:
            raise CourseError(exercise.fault)
        for name, content in visibility.exercise_files(course, exercise).items():
            files[f"{exercise.name}/{name}"] = content
    return files
