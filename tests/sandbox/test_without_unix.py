"""`--isolation process` as on macOS and Windows: no fork, resource limits or signals anywhere."""

import pytest
from support import installs
from support.cases import (
    RIGHT,
    Run,
    first,
    grade_cases,
    impatient,
    linux_only,
    once,
    section,
    then,
    turn_does,
)

from grader.reports.remarks import NO_SANDBOX

pytestmark = linux_only

LACKS_THEM = """
    import os, signal, sys
    assert not (hasattr(os, "fork") or hasattr(signal, "setitimer") or sys.modules["resource"])
"""
STOPPED = {
    "loop": ("while True: pass", "timeout", "board.py line 2"),
    "sleep": ("import time; time.sleep(999)", "timeout", "board.py line 2"),
    "in-c": ("sum(range(10**15))", "timeout", "limit of 0.5 s"),
    "exit": ("import os; os._exit(0)", "error", "ended its own process"),
    "printing": ("while True: print('x' * 10**5)", "error", "limit of 16 MiB"),
    "allocating": ("x = []\nwhile True: x.append(b'x' * 10**7)", "error", "limit of 64 MB"),
    "writing": (
        "with open('log', 'wb') as file:\n    while True: file.write(bytes(10**5))",
        "error",
        "limit of",
    ),
    "child": (
        "import subprocess\nsubprocess.run(['/bin/sleep', '99'])",
        "timeout",
        "board.py line 3",
    ),
}
CASES = {
    "right": then(LACKS_THEM),
    "endless-import": RIGHT + "while True: pass\n",
    **{name: turn_does(body) for name, (body, *_) in STOPPED.items()},
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    def run(folder):
        endless = ["endless-import", *(n for n in STOPPED if STOPPED[n][1] == "timeout")]
        limits = impatient(*endless) | {"allocating": "memory_mb = 64"}
        python = installs.python_without_unix(folder / "venv")
        return grade_cases(folder, CASES, "--isolation=process", limits=limits, python=python)

    return once(tmp_path_factory, "without-unix", run)


@pytest.mark.slow
def test_right_answers_get_all_the_points(report):
    right, endless = report["by_name"]["right"], report["by_name"]["endless-import"]
    assert (right["score"], right["notes"], endless["score"]) == (10, [], 10), report["text"]


@pytest.mark.slow
def test_the_report_says_what_is_unprotected(report):
    assert report["isolation"] == "process" and NO_SANDBOX in report["text"]


@pytest.mark.slow
@pytest.mark.parametrize("name", STOPPED)
def test_limits_hold_and_the_later_checks_run(report, name):
    _, status, phrase = STOPPED[name]
    exercise = report["by_name"][name]
    assert (first(exercise)["status"], exercise["score"]) == (status, 5), section(report, name)
    assert phrase in first(exercise)["message"]


def test_doctor_says_why_there_is_no_sandbox(tmp_path):
    doctor = Run("doctor", python=installs.python_without_unix(tmp_path)).finish()
    text = doctor.stdout.decode()
    assert doctor.status == 0
    assert "Isolation: process" in text and "needs Linux" in text and "NOT protected" in text
