"""Choose the slow libraries that are loaded once, for all students. Only speed depends on this.

The course's files decide, so that no student's process depends on another's code.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache

from grader.model import dialogues
from grader.model.course import Exercise
from grader.running.shared.working_folder import code_around

_SIGNS_IN_A_NOTEBOOK = {
    "IPython": rb"",
    "numpy": rb"(import|from) numpy",
    "pandas": rb"(import|from) pandas",
    "matplotlib.pyplot": rb"(import |from |%)matplotlib",
    "seaborn": rb"(import|from) seaborn",
    "sklearn": rb"(import|from) sklearn",
}


def beside_a_guard(exercise: Exercise) -> tuple[str, ...]:
    """Name the libraries for a student's process that a guarded check calls."""
    return _of_notebooks(exercise) + (("pytest",) if b"run_tests" in _checks(exercise) else ())


def beside_checks(exercise: Exercise) -> tuple[str, ...]:
    """Name the libraries for a student's process that runs the checks itself."""
    return _of_notebooks(exercise) + (("chardet",) if decodes_text(exercise) else ())


def decodes_text(exercise: Exercise) -> bool:
    """Tell whether the checks will call `text.decode`."""
    has_dialogues = any(file.suffix == dialogues.SUFFIX for file in exercise.check_files())
    return has_dialogues or b"read_source" in _checks(exercise)


@cache
def _checks(exercise: Exercise) -> bytes:
    with suppress(OSError):
        return code_around(exercise.folder)
    return b""


@cache
def _of_notebooks(exercise: Exercise) -> tuple[str, ...]:
    with suppress(OSError):
        stubs = exercise.read([file for file in exercise.files if file.endswith(".ipynb")]).values()
        signs = _SIGNS_IN_A_NOTEBOOK.items()
        return tuple(name for name, sign in signs if any(re.search(sign, each) for each in stubs))
    return ()
