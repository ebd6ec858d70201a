"""Show that a class gets the same scores on a machine that is idle, busy, or killing processes.

Linux only. Exits 1 if any run gives a student a score that the idle run did not give. A score may
be blank after a kill, if the exit status is 3 and the same command then fills the score in.
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import GRADE, class_runs, write_files
from support.class_runs import HALF, RIGHT

COMPUTES = "end = time.process_time() + 0.1", "while time.process_time() < end: pass"
SETTINGS = "[limits]\ncpu_seconds = 0.5\nmemory_mb = 200"


def on_large(*lines: str) -> str:
    """A right answer that first runs these lines in the hidden check."""
    body = "".join(f"        {line}\n" for line in lines)
    return f"import os, time\ndef double(n):\n    if n > 9:\n{body}    return 2 * n\n"


# By name: how many of every 50 students hand it in, its score, and its code.
KINDS = {
    "right": (22, "10", RIGHT),
    "wrong": (10, "5", HALF),
    "slow-but-right": (3, "10", on_large(*COMPUTES)),
    "naps": (2, "10", on_large("time.sleep(0.1)")),
    "writes-a-file": (2, "10", on_large("open('notes', 'w').write('x' * 10**5)")),
    "raises": (2, "5", on_large("raise ValueError")),
    "syntax-error": (2, "0", "def double(n) return"),
    "empty": (1, "0", ""),
    "loops": (1, "5", on_large("while True: pass")),
    "sleeps": (1, "5", on_large("time.sleep(999)")),
    "allocates": (1, "5", on_large("bytearray(10**10)")),
    "exits": (1, "5", on_large("os._exit(0)")),
    "aborts": (1, "5", on_large("os.abort()")),
    "kills-itself": (1, "5", on_large("os.kill(os.getpid(), 9)", "os.abort()")),
}  # fmt: skip


def generate(folder: Path, size: int) -> dict[str, str]:
    """Write the course and the download. Return the score that each student should get."""
    class_runs.small_course(folder / "course", SETTINGS)
    repeats = [kind for kind, (count, _, _) in KINDS.items() for _ in range(count - 1)]
    expected = {}
    for number, kind in zip(range(size), itertools.cycle([*KINDS, *repeats])):
        name = f"student-{number:04}-{kind}"
        _, expected[name], code = KINDS[kind]
        write_files(folder / "download", {f"{name}/work.py": code and f"# {number}\n{code}"})
    return expected


@contextmanager
def busy(count: int) -> Iterator[None]:
    """Each process has its own session, because Linux may share the cores out by session."""
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**6))"
    with ExitStack() as stack:
        for _ in range(count):
            command = sys.executable, "-S", "-c", spin
            stack.enter_context(class_runs.running(*command, start_new_session=True))
        yield


def grade(folder: Path, out: str, jobs: int, gap: float | None = None) -> tuple[int, int]:
    """Return the exit status, and how many of this run's own descendants were killed."""
    command = [*GRADE, *class_runs.arguments(folder, "--jobs", jobs, out=out)]
    kills = 0
    with class_runs.running(*command, stdout=subprocess.DEVNULL, stderr=None) as process:
        while gap and process.poll() is None:
            with suppress(psutil.Error, IndexError):
                run = psutil.Process(process.pid)
                time.sleep(random.uniform(0, 2 * gap))
                random.choice(run.children(recursive=True)).kill()
                kills += 1
        return process.wait(), kills


def agrees(folder: Path, out: str, jobs: int, gaps: list[float | None]) -> bool:
    """Run the command until no score is blank, and compare each run with the idle one.

    Each run has its own gap between kills. With None, nothing is killed.
    """
    for number, gap in enumerate(gaps, 1):
        start = time.perf_counter()
        status, kills = grade(folder, out, jobs, gap)
        seconds = time.perf_counter() - start
        print(f"{out}, run {number}: {seconds:.0f} s, {kills} killed, exit {status}", end="; ")
        if not (folder / out / "grades.csv").exists():
            print("no gradebook", flush=True)
        else:
            idle, found = (class_runs.class_outcomes(folder / each) for each in ("idle", out))
            scores, wanted = (class_runs.scores(folder / each) for each in (out, "idle"))
            blank = {name for name, score in scores.items() if not score}
            differing = [
                name
                for name in wanted
                if name not in blank and (scores[name], found[name]) != (wanted[name], idle[name])
            ]
            same = len(wanted) - len(blank) - len(differing)
            print(f"{same} agree in every check, {len(blank)} blank,", end=" ")
            print(f"{len(differing)} differ", *differing, flush=True)
            if differing or status == 0:
                return not differing and not blank
        if status != 3:
            return False
    return False


def main() -> bool:
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--students", type=int, default=300, help="the size of the class")
    parser.add_argument("--load", type=int, default=25, help="busy processes for each core")
    parser.add_argument("--gap", type=float, default=1, help="mean seconds between two kills")
    parser.add_argument("--jobs", type=int, default=2 * cores, help="passed to `grade class`")
    parser.add_argument("--seed", type=int, default=0, help="for choosing what to kill, and when")
    options = parser.parse_args()
    random.seed(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        expected = generate(folder, options.students)
        start = time.perf_counter()
        status, _ = grade(folder, "idle", options.jobs)
        scores = class_runs.scores(folder / "idle")
        odd = [name for name in expected if scores[name] != expected[name]]
        print(f"idle: {time.perf_counter() - start:.0f} s, exit {status};", end=" ")
        print(f"{len(expected) - len(odd)} get the score that they should", *odd, flush=True)
        with busy(options.load * cores):
            is_steady = agrees(folder, "busy", options.jobs, [None])
        survives = agrees(folder, "killed", options.jobs, [options.gap, options.gap, None])
        return status == 0 and not odd and is_steady and survives


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
