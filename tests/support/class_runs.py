"""Run `grade class` in each of the ways that must agree, and read what it writes."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from grader.classroom.attention import Concern, notes
from support import GRADE, environment, grade, make_course, write_files

SECRET = {"GRADER_SECRET": "a-secret-of-this-test"}
RIGHT = "def double(n):\n    return 2 * n\n"
HALF = "def double(n):\n    return n + 2\n"  # passes only the visible check
CHECKS = {
    "test_seen.py": """
        from work import double
        def test_two():
            "Two"
            assert double(2) == 4
    """,
    "hidden/test_unseen.py": """
        from work import double
        def test_large(record_property):
            "Large"
            record_property("answer", double(1))
            assert double(31337) == 62674
    """,
}


def small_course(root, settings=""):
    make_course(root, CHECKS, settings)
    wrong = f"# advice: Adding two is not doubling.\n{HALF}"
    return write_files(root / "solutions/task", {"work.py": RIGHT, "wrong/adds.py": wrong}).parents[
        1
    ]


def arguments(folder, *more, out="out"):
    """For a folder that holds `course` and `download`."""
    return [
        "class",
        folder / "download",
        "--course",
        folder / "course",
        "--out",
        folder / out,
        *more,
    ]


def grade_class(folder, *more, out="out", status=0, **options):
    done = grade(*arguments(folder, *more, out=out), **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def counts(printed):
    """Return how many students a run says that it graded, found unchanged and left blank."""
    line = r"(?m)^Graded (\d+) students?(?:; (\d+) unchanged)?(?:; (\d+) could not be graded)?\.$"
    return tuple(map(int, re.search(line, printed).groups("0")))


def concerns(printed):
    """Return the number of students, below ten, for each concern that a run has printed."""
    return {each.name: n for each in Concern for n in range(10) if each.heading(n) in printed}


def noted(concern, detail=""):
    """Return the gradebook's note for a concern. With no detail, return how that note starts."""
    [note] = notes({concern: detail})
    return note if detail else note.removesuffix(")")


def read_csv(path, delimiter=","):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def scores(out):
    return {row["student"]: row["score"] for row in read_csv(out / "grades.csv")}


def outcomes(report):
    checks = [check for exercise in report["exercises"] for check in exercise["checks"]]
    return report["score"], [(check["id"], check["status"], check["score"]) for check in checks]


def class_outcomes(out):
    return {
        path.stem: outcomes(json.loads(path.read_bytes())) for path in out.glob("reports/*.json")
    }


def stored(out):
    return len(list(out.glob(".grade/class/results/*.json")))


@contextmanager
def running(*command, **options):
    """A process of the caller's own, which does not outlive the block."""
    options = {"env": environment(**SECRET), "stdout": -1, "stderr": -1, "text": True} | options
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, *processes, pause=0.02):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        for process in processes:
            assert process.poll() is None, process.communicate()
        time.sleep(pause)


def kill_and_resume(folder, out, *more, after):
    """Return how many results outlived `kill -9`, and the run that went on from them."""
    with running(*GRADE, *arguments(folder, *more, out=out)) as process:
        wait_for(lambda: stored(folder / out) >= after, process)
        process.kill()
    kept = stored(folder / out)
    return kept, grade_class(folder, *more, out=out, env=SECRET, timeout=3600)


@contextmanager
def cluster(folder, workers=2, python=sys.executable, **variables):
    """A real scheduler and workers on loopback, with no secret in their environment."""
    folder.mkdir()
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    card, processes = folder / "scheduler.json", []

    def start(*command):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        env = environment(TMPDIR=str(folder), XDG_CACHE_HOME=str(folder), **variables)
        processes.append(subprocess.Popen(command, cwd=folder, env=env, **quiet))

    def address():
        with suppress(OSError, ValueError):
            return json.loads(card.read_text())["address"]

    try:
        start(*dask, "scheduler", *local, "--port", "0", "--scheduler-file", card)
        wait_for(address, *processes)
        for _ in range(workers):
            start(python, *dask[1:], "worker", address(), *local, "--nthreads", "1", "--no-nanny")
        yield address(), processes[1:]
    finally:
        for process in reversed(processes):
            process.kill()
            process.wait()


def on_a_cluster_that_loses_a_worker(folder, out, after):
    """Return how many results there were when one of two busy workers was killed."""
    import psutil

    with cluster(folder / f"{out}-cluster") as (address, workers):
        command = [*GRADE, *arguments(folder, "--scheduler", address, out=out)]
        with running(*command) as process:
            victim = psutil.Process(workers[0].pid)
            wait_for(lambda: stored(folder / out) >= after and victim.children(), process)
            os.kill(victim.pid, signal.SIGKILL)
            done_by_then = stored(folder / out)
            printed = process.communicate(timeout=3600)
            assert process.returncode == 0, printed
    return done_by_then
