"""The files of a new workspace. `grade start` and `grade release` both write them."""

from __future__ import annotations

from collections.abc import Sequence

from grader.model import visibility
from grader.model.course import Course, Exercise
from grader.model.locate import WORKSPACE_FILE
from grader.model.settings import to_toml
from grader.model.visibility import Audience
from grader.util.errors import CourseError
from grader.util.stored import STATE_FOLDER

_PYTEST_INI = """\
# Lets plain pytest run the visible checks, here or in one exercise's folder.
[pytest]
addopts = -p grader.workspace.plugin
pythonpath = _shared
"""
_GITIGNORE = (
    f"{STATE_FOLDER}/\n.hypothesis/\n.pytest_cache/\n.venv/\n__pycache__/\n/submission.zip\n"
)
_README = """\
# {title}

Each folder here is an exercise, with its lesson in `README.md`.

```console
grade list     # the exercises, your progress and what comes next
grade show     # the lesson of the exercise that you are on
grade watch    # grade it whenever you save
grade hint     # one more hint
grade submit   # pack your answers into a zip to hand in
grade help     # everything else
```

The commands come from the Python package `kata-grader`.
"""


def workspace_files(
    course: Course, exercises: Sequence[Exercise], course_reference: str
) -> dict[str, bytes]:
    """Return the files by relative path. workspace.toml names its course `course_reference`."""
    for exercise in exercises:
        if exercise.fault:
            raise CourseError(exercise.fault)
    return {
        WORKSPACE_FILE: workspace_settings(course_reference),
        "README.md": _README.format(title=course.title).encode(),
        "pytest.ini": _PYTEST_INI.encode(),
        ".gitignore": _GITIGNORE.encode(),
        **visibility.course_files(course, exercises, Audience.WORKSPACE),
    }


def workspace_settings(course_reference: str) -> bytes:
    return to_toml({"format": 1, "course": course_reference}).encode()
