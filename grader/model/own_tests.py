"""The check's side of `run_tests`. `running/loading/own_tests.py` is the side that runs pytest.

The student's tests can read the code that they test, which may be secret. So nothing comes back
from them but names that their own file has, and pytest's report if that code is public.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.util.errors import CourseError
from grader.util.files import write_files
from grader.util.text import from_utf8, shorten

_REPORT_CHARACTERS = 4000


class TestsResult(NamedTuple):
    """The names of the student's tests. A test with several cases fails if one of them does."""

    passed: list[str]
    failed: list[str]  # has the file's name if pytest could not load or finish the file


class Verdicts(msgspec.Struct):
    """What the process that ran pytest claims."""

    passed: list[str] = []
    failed: list[str] = []
    report: str = ""


class Work(NamedTuple):
    """The student's files and the given ones."""

    exercise_folder: Path
    test_file: str
    files: Mapping[str, bytes]
    pythonpath: Sequence[str]


def run(work: Work, replacing: Mapping[str, str], run_pytest: Callable[..., str]) -> TestsResult:
    """Raises CourseError if a replacement cannot be read."""
    files, is_public = dict(work.files), True
    for name, source in replacing.items():
        if not re.fullmatch(r"\w[\w./-]*", name) or ".." in name:
            raise CourseError(f'run_tests replaces a file such as "board.py", and not {name!r}.')
        path = Path(os.path.realpath(work.exercise_folder / source))
        target = name if name in files else next((f for f in files if f.endswith(f"/{name}")), name)
        try:
            files[target] = path.read_bytes()
        except OSError as error:
            raise CourseError(
                f"run_tests cannot read {source}: {error.strerror}. Name it from the exercise's "
                "folder. Only a hidden check can use a hidden file."
            ) from None
        is_public &= _is_public(path, work.exercise_folder)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_files(folder, files)
        claimed = run_pytest(folder, work.test_file, *work.pythonpath)
    try:
        verdicts = msgspec.json.decode(claimed, type=Verdicts)
    except (ValueError, RecursionError):
        verdicts = Verdicts([], [work.test_file], "Your tests ended the whole run of pytest.")
    if is_public and verdicts.report:
        print(shorten(verdicts.report, _REPORT_CHARACTERS))
    words = set(re.findall(r"\w+", from_utf8(work.files[work.test_file])))

    def own(names: list[str]) -> list[str]:
        known = (n if words.issuperset(n.split("::")) else work.test_file for n in names)
        return list(dict.fromkeys(known))

    failed = own(verdicts.failed)
    return TestsResult([name for name in own(verdicts.passed) if name not in failed], failed)


def _is_public(path: Path, exercise_folder: Path) -> bool:
    top = os.path.realpath(exercise_folder)
    folders = path.relative_to(top).parts[:-1] if path.is_relative_to(top) else ["hidden"]
    return {"hidden", "solutions"}.isdisjoint(folder.lower() for folder in folders)
