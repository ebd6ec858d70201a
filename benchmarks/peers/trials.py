"""The things that are timed. Each runs in a new folder, and gives a figure only if it was right."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from peers import graders, notebooks, workloads
from peers.environments import PROGRAMS, PROJECT, BenchmarkError, Environment
from peers.graders import Command, Job, Plan

OURS = "kata-grader"


class Grader(NamedTuple):
    plan: Callable[[Job], Plan]
    packages: tuple[str, ...]
    slow: bool = False


GRADERS = {
    OURS: Grader(graders.kata_grader, ()),
    "pytest": Grader(graders.plain_pytest, ("pytest",)),
    "gradescope-utils": Grader(graders.gradescope_utils, ("gradescope-utils",)),
    "check50": Grader(graders.check50, ("check50",)),
    "otter-grader": Grader(notebooks.otter_grader, ("otter-grader", "ipykernel"), slow=True),
    "nbgrader": Grader(notebooks.nbgrader, ("nbgrader", "ipykernel"), slow=True),
}


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float | None = None  # seconds, of all processes
    memory: float | None = None  # bytes resident in the largest process


@dataclass(frozen=True)
class Bench:
    """Where one repeat runs."""

    environment: Environment
    folder: Path
    cores: int
    warming_up: bool

    def run(self, *commands: Command) -> Cost:
        plan = [[list(map(str, c.arguments)), str(c.folder), str(c.output)] for c in commands]
        plan_file = workloads.write(self.folder / "plan.json", json.dumps(plan))
        # Nothing of the caller's, such as PYTHONDONTWRITEBYTECODE or a secret, changes a figure.
        variables = {
            "PATH": f"{self.environment.folder / 'bin'}:/usr/bin:/bin",
            "HOME": str(self.folder.parent),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "LANG": "C.UTF-8",
        }
        meter = [sys.executable, "-IS", str(PROGRAMS / "meter.py"), str(plan_file), str(self.cores)]
        done = subprocess.run(meter, env=variables, capture_output=True, text=True)
        if done.returncode:
            raise BenchmarkError(done.stderr)
        return Cost(*json.loads(done.stdout))

    def command(self, program: str, *arguments: str | Path) -> Command:
        path = self.environment.program(program)
        return Command([path, *arguments], self.folder, self.folder / program)


@dataclass(frozen=True)
class Trial:
    name: str
    repeats: int
    size: int = 1  # submissions, calls or saves

    @property
    def environment(self) -> str:
        return OURS

    @property
    def warms_up(self) -> bool:
        return False

    def measure(self, bench: Bench) -> Cost:
        """Return the cost of one submission, call, save or start."""
        raise NotImplementedError


@dataclass(frozen=True)
class Grading(Trial):
    workload: workloads.Workload = workloads.SMALL

    @property
    def environment(self) -> str:
        return self.name

    @property
    def warms_up(self) -> bool:
        return self.size == 1

    def measure(self, bench: Bench) -> Cost:
        # A lone submission is wrong while warming up, and right when timed.
        wrong_every = 1 if bench.warming_up else 4
        submissions = workloads.submissions(self.workload, self.size, wrong_every=wrong_every)
        job = Job(bench.environment, self.workload, submissions, bench.folder, bench.cores)
        plan = GRADERS[self.name].plan(job)
        wall, cpu, memory = bench.run(*plan.commands)
        for each in submissions:
            if not each.deserves(share := plan.share(each.student)):
                deserved = "less" if each.share is None else f"{each.share:.0%}"
                raise BenchmarkError(f"{each.student} got {share:.0%}, and deserves {deserved}")
        return Cost(wall / self.size, cpu and cpu / self.size, memory)


@dataclass(frozen=True)
class Start(Trial):
    arguments: tuple[str, ...] = ()
    prints: str = ""

    def measure(self, bench: Bench) -> Cost:
        command = bench.command(*self.arguments)
        cost = bench.run(command)
        if self.prints not in command.printed():
            raise BenchmarkError(f"it did not print {self.prints!r}")
        return cost


# The same loop as in programs/round_trip.py.
TIMED_CALLS = """\
import time

import pytest
from board import turn


@pytest.mark.cpu_seconds(60)
def test_calls(record_property):
    board = tuple("X   O   X")
    for _ in range(2):
        began = time.perf_counter()
        for _ in range({calls}):
            assert turn(board) == "X"
    record_property("nanoseconds", (time.perf_counter() - began) / {calls} * 1e9)
"""


class BoundaryCall(Trial):
    def measure(self, bench: Bench) -> Cost:
        course = workloads.write_course(bench.folder / "c", TIMED_CALLS.format(calls=self.size))
        answer = workloads.write(bench.folder / "s" / "board.py", "def turn(b):\n    return b[0]\n")
        options = ["--isolation", "sandbox", "--json"]
        command = bench.command(
            "grade", "run", "--course", course, "--submission", answer, *options
        )
        bench.run(command)
        return Cost(json.loads(command.printed())["exercises"][0]["metrics"]["nanoseconds"] / 1e9)


class BareRoundTrip(Trial):
    def measure(self, bench: Bench) -> Cost:
        command = bench.command("python", PROGRAMS / "round_trip.py", str(self.size))
        bench.run(command)
        return Cost(float(command.printed()))


class SaveToVerdict(Trial):
    def measure(self, bench: Bench) -> Cost:
        script = PROJECT / "benchmarks" / "watch_latency.py"
        command = bench.command("python", script, "--saves", str(self.size), "--json")
        bench.run(command)
        return Cost(json.loads(command.printed())["median_ms"] / 1000)
