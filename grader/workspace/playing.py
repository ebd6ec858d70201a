"""Run an exercise's demo with the student's code, and explain how the demo ended.

The demo runs in a temporary folder, with copies of the files that `grade run` would use. So it
gets the same code as the checks do. It cannot import a hidden helper or leave files in the course.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.explaining.words.demos import INTERRUPTED, Ending, explain_ending
from grader.explaining.words.stops import how_it_ended
from grader.model import visibility
from grader.model.course import Exercise
from grader.model.locate import Location
from grader.model.visibility import Audience
from grader.submissions.finding import find_sources
from grader.submissions.submission import open_submission
from grader.util.errors import UsageError
from grader.util.files import write_files

_DEMO = "demo.py"
_LAUNCHER = Path(__file__).with_name("demo_launcher.py")
_SECONDS_TO_STOP = 1


def play_demo(
    location: Location, exercise: Exercise, submission: Path, args: Sequence[str]
) -> Ending:
    if _DEMO in exercise.files or not (exercise.folder / _DEMO).is_file():
        raise UsageError(f"{exercise.name} has no demo to play. Try: grade run {exercise.name}")
    location.course.require_libraries()
    others = location.course.exercises
    sources = find_sources(open_submission(submission), exercise, alone=True, others=others)
    if sources.absent:
        return Ending(1, sources.why_absent)
    # In the course's own folder there is no stub left to compare with.
    if submission != exercise.folder.parent and sources.are_the_stubs(
        exercise.read(exercise.files)
    ):
        return Ending(
            1,
            f"The demo needs your code, and {' and '.join(sources.origins.values())} is not "
            f"started yet. Begin with: grade show {exercise.name}",
        )
    advice = f"Try: grade run {exercise.name}"
    with tempfile.TemporaryDirectory(prefix="grade-play-", ignore_cleanup_errors=True) as name:
        copies = Path(name).resolve()
        files = visibility.exercise_files(exercise, Audience.HANDOUT)
        write_files(copies, {f"code/{n}": data for n, data in (files | sources.files).items()})
        write_files(copies, visibility.shared_files(location.course.root, Audience.HANDOUT))
        # Run in the student's own folder if there is one, so that files the demo saves are kept.
        own = location.submission / exercise.name
        folder = own if location.workspace and own.is_dir() else copies / "code"
        status = _run(copies, folder, [os.pathsep.join(exercise.pythonpath), *args])
        if status is None:
            return INTERRUPTED
        with suppress(FileNotFoundError):
            error = json.loads((copies / "error.json").read_bytes())
            return explain_ending(exercise.name, advice, sources, **error)
    if status:
        return Ending(1, f"Your code {how_it_ended(status)}. {advice}")
    return Ending(0)


def _run(copies: Path, folder: Path, args: Sequence[str]) -> int | None:
    """Return the exit status, or None after Ctrl-C."""
    command = [sys.executable, "-P", "-B", str(_LAUNCHER), str(copies), *args]
    with subprocess.Popen(command, cwd=folder) as demo:
        try:
            return demo.wait()
        except KeyboardInterrupt:
            # The demo got the same Ctrl-C, but a bare `except:` may have ignored it.
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                demo.wait(_SECONDS_TO_STOP)
            return None
        finally:
            demo.kill()
