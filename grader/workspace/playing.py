"""Run an exercise's demo with the student's code, and explain how the demo ended.

The demo runs in a temporary folder, with copies of the files that `grade run` would use. So it
gets the same code as the checks do. It cannot import a hidden helper or leave files in the course.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.explain.errors import describe_error, import_problem
from grader.explain.stops import how_it_ended
from grader.model import visibility
from grader.model.course import Exercise
from grader.model.locate import Location
from grader.model.sources import Sources
from grader.model.visibility import Audience
from grader.submissions.finding import find_sources
from grader.submissions.submission import open_submission
from grader.util.errors import CourseError, UsageError
from grader.util.files import write_atomically

_DEMO = "demo.py"
_LAUNCHER = Path(__file__).with_name("demo_launcher.py")
_SECONDS_TO_STOP = 1


class Ending(NamedTuple):
    """How a demo ended: the exit status for `grade play`, and what to tell the student."""

    exit_status: int
    message: str = ""


_INTERRUPTED = Ending(130, "\nStopped. Thanks for playing!")


def play_demo(
    location: Location, exercise: Exercise, submission: Path, args: Sequence[str]
) -> Ending:
    if _DEMO in exercise.files or not (exercise.folder / _DEMO).is_file():
        raise UsageError(f"{exercise.name} has no demo to play. Try: grade run {exercise.name}")
    location.course.require_libraries()
    others = location.course.exercises
    sources = find_sources(open_submission(submission), exercise, alone=True, others=others)
    if sources.absent:
        return Ending(1, "\n".join(dict.fromkeys(sources.absent.values())))
    # In the course's own folder there is no stub left to compare with.
    if submission != exercise.folder.parent and sources.are_the_stubs(
        exercise.read(exercise.files)
    ):
        return Ending(
            1,
            f"The demo needs your code, and {' and '.join(sources.origins.values())} is not "
            f"started yet. Begin with: grade show {exercise.name}",
        )
    with tempfile.TemporaryDirectory(prefix="grade-play-", ignore_cleanup_errors=True) as name:
        copies = Path(name).resolve()
        files = visibility.exercise_files(exercise, Audience.HANDOUT)
        for file, content in (files | sources.files).items():
            write_atomically(copies / "code" / file, content)
        for file, content in visibility.shared_files(
            location.course.root, Audience.HANDOUT
        ).items():
            write_atomically(copies / file, content)
        # Run in the student's own folder if there is one, so that files the demo saves are kept.
        own = location.submission / exercise.name
        status = _run(copies, own if location.workspace and own.is_dir() else copies / "code", args)
        if status is None:
            return _INTERRUPTED
        with suppress(FileNotFoundError):
            return _explain(exercise, sources, **json.loads((copies / "error.json").read_bytes()))
    if status:
        return Ending(1, f"Your code {how_it_ended(status)}. Try: grade run {exercise.name}")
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


def _explain(
    exercise: Exercise,
    sources: Sources,
    kind: str,
    text: str,
    frames: list[tuple[str, int, str]],
    column: int | None,
) -> Ending:
    trace = [(file, line, name) for file, line, name in frames if file in sources.files]
    advice = f"Try: grade run {exercise.name}"
    if kind == "KeyboardInterrupt":
        return _INTERRUPTED
    if kind == "EOFError":
        return Ending(0, "\nThere is no more input, so the game ends here.")
    if kind == "SystemExit":
        return Ending(1, text)
    if column is not None:
        if not trace:
            raise CourseError(f"The demo of {exercise.name} cannot run: {kind}: {text}.")
        return Ending(1, import_problem(sources, trace[0][0], kind, text, trace, column).message)
    if kind == "NotImplementedError" and trace:
        where = sources.where(*trace[-1][:2])
        return Ending(1, f"{where} is not written yet, and the demo needs it. {advice}")
    cause = "Your code stopped the demo." if trace else "The demo cannot use your code as it is."
    return Ending(1, f"{cause}\n{describe_error(sources, kind, text, trace)}\n{advice}")
