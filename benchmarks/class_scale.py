"""Measure `grade class` (Linux). Exits 1 if a limit is exceeded or the scores differ.

python benchmarks/class_scale.py scale   time and memory for 300 and 3,000 students, and a rerun
python benchmarks/class_scale.py agree   300 students of every kind get the same scores every way
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import GRADE, class_runs, grade_json, write_files
from support.generated_class import generate


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of every process
    own_cpu_seconds: float  # of `grade` alone: intake, scoring, reports and the store
    megabytes: float  # the most that any one process held


def measure(folder: Path) -> Cost:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    most = own = 0.0
    with class_runs.running(
        *GRADE, *class_runs.arguments(folder), stdout=subprocess.DEVNULL
    ) as process:
        watched = psutil.Process(process.pid)
        while watched.status() != psutil.STATUS_ZOMBIE:
            most = max(most, *map(peak_megabytes, [watched, *watched.children(recursive=True)]))
            for _ in range(25):
                time.sleep(0.01)
                if watched.status() == psutil.STATUS_ZOMBIE:
                    break
        seconds, own = time.perf_counter() - start, sum(watched.cpu_times()[:2])
        assert process.wait() == 0, process.communicate()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    # The kernel's own record covers what sampling misses: brief processes, and the last moments.
    ended = after.ru_maxrss / 1024 if after.ru_maxrss > before.ru_maxrss else 0
    return Cost(seconds, cpu, own, max(most, ended))


def peak_megabytes(process: psutil.Process) -> float:
    with suppress(OSError, IndexError):
        return (
            int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            / 1024
        )
    return 0


def scale(top: Path) -> bool:
    costs = {}
    for size in (300, 3000):
        folder = top / str(size)
        class_runs.small_course(folder / "course")
        for number in range(size):  # all different, and a third of them wrong
            code = f"# {number}\n{class_runs.RIGHT if number % 3 else class_runs.HALF}"
            write_files(folder / "download", {f"student-{number:04}/work.py": code})
        costs[f"{size}"] = measure(folder)
        assert list(class_runs.scores(folder / "out").values()) == ["5", "10", "10"] * (size // 3)
    costs["3000 again"] = measure(folder)
    print(f"{'students':<11}{'clock s':>9}{'CPU s':>9}{'own CPU s':>11}{'peak MB':>9}")
    for name, cost in costs.items():
        print("{:<11}{:9.2f}{:9.2f}{:11.2f}{:9.0f}".format(name, *cost))
    small, large, again = costs.values()
    growth, rerun = large.seconds / small.seconds, again.seconds / large.seconds
    megabytes = max(cost.megabytes for cost in costs.values())
    print(f"3,000 take {growth:.1f} times as long as 300 (limit: 11 at most)")
    print(f"the rerun takes {rerun:.1%} of the first run (limit: under 10%)")
    print(f"the largest process holds {megabytes:.0f} MB (limit: 300 at most)")
    return growth <= 11 and rerun < 0.1 and megabytes <= 300


def agree(folder: Path, size: int = 300) -> bool:
    students = generate(folder, size)

    def grade_alone(name: str) -> object:
        where = ("--course", folder / "course", "--submission", students[name][0])
        return class_runs.outcomes(grade_json(*where, env=class_runs.SECRET))

    # Students of one kind hand in the same bytes, so one of each is graded alone.
    kinds = {name: name.split("-", 2)[2] for name in students}
    examples = {kind: name for name, kind in kinds.items()}
    with ThreadPoolExecutor(2) as pool:
        by_kind = dict(zip(examples, pool.map(grade_alone, examples.values()), strict=True))
    alone = {name: by_kind[kind] for name, kind in kinds.items()}
    agreed = [sum(alone[name][0] == score for name, (_, score) in students.items())]
    print(f"alone: {agreed[0]} of {size} get the score that they were written to get", flush=True)

    def compare(out: str, how: str) -> None:
        found = class_runs.class_outcomes(folder / out)
        differing = [name for name in students if found.get(name) != alone[name]]
        agreed.append(size - len(differing))
        print(f"{how}: {agreed[-1]} of {size} agree in every check", *differing, flush=True)

    for jobs in ("1", "2"):
        class_runs.grade_class(
            folder, "--jobs", jobs, out=jobs, env=class_runs.SECRET, timeout=3600
        )
        compare(jobs, f"--jobs {jobs}")
    kept, _ = class_runs.kill_and_resume(folder, "resumed", after=size // 2)
    compare("resumed", f"killed after {kept}, and resumed")
    done = class_runs.on_a_cluster_that_loses_a_worker(folder, "dask", after=size // 2)
    compare("dask", f"on Dask, one of two workers killed after {done}")
    return set(agreed) == {size}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["scale", "agree"])
    chosen = {"scale": scale, "agree": agree}[parser.parse_args().what]
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if chosen(Path(scratch)) else 1)
