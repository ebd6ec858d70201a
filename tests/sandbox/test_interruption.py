"""Stopping `grade` in the middle of a student's endless loop leaves no process and no file."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from support import installs
from support.cases import Run, copy_course, hand_in, linux_only, turn_does, wait_until

pytestmark = linux_only

STUCK_IN_C = turn_does("open('looping', 'w').close()\nsum(range(10**15))")


@pytest.mark.slow
@pytest.mark.parametrize("system", ["sandbox", "process", "without-unix"])
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_nothing_outlives_grade(tmp_path, system, stop):
    cases = {"one": STUCK_IN_C, "two": STUCK_IN_C}
    course = copy_course(tmp_path / "course", cases, dict.fromkeys(cases, "cpu_seconds = 60"))
    options = {"start_new_session": True}
    if system == "without-unix":
        options["python"] = installs.python_without_unix(tmp_path / "venv")
    isolation = "auto" if system == "sandbox" else "process"
    where = ("--course", course, "--submission", hand_in(tmp_path / "work", cases))
    run = Run("run", *where, "--jobs=2", "--isolation", isolation, **options)

    def looping():
        return len(list(Path(run.temp).glob("*/*/*/looping")))

    wait_until(lambda: looping() == 2 or run.process.poll() is not None, 50)
    loops, processes = looping(), len(run.processes())
    with suppress(ProcessLookupError):
        os.killpg(run.process.pid, getattr(signal, stop))  # as a terminal or a CI runner does
    run.finish(patience=20 if stop == "SIGKILL" else 0)
    assert loops == 2 and processes >= 5, run.stderr
    if stop == "SIGINT":
        assert (run.status, run.stdout, run.stderr.strip()) == (130, b"", b"Stopped.")
