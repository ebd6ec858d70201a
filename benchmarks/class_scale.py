"""Measure `grade class` (Linux). Exits 1 if a limit is exceeded or the scores differ.

python benchmarks/class_scale.py scale   1 and 10 times the students, overrides and exercises
python benchmarks/class_scale.py agree   300 students of every kind get the same scores every way
python benchmarks/class_scale.py memory  10 times the students, with a deadline, rubric and rules
"""

import argparse
import itertools
import resource
import shutil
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


def measure(folder: Path, *options: str | Path) -> Cost:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    most = own = 0.0
    with class_runs.running(
        *GRADE, *class_runs.arguments(folder, *options), stdout=subprocess.DEVNULL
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


def make_class(folder: Path, students: int, exercises: int, overrides: int) -> list[str]:
    """Return the scores to expect. The submissions all differ, and a third of them are wrong."""
    course = class_runs.small_course(folder / "course")
    names = ["task", *(f"task-{number}" for number in range(1, exercises))]
    for top, name in itertools.product(("exercises", "solutions"), names[1:]):
        shutil.copytree(course / top / "task", course / top / name, dirs_exist_ok=True)
    for number in range(students):
        code = f"# {number}\n{class_runs.RIGHT if number % 3 else class_runs.HALF}"
        write_files(folder / "download", {f"student-{number:04}/{n}/work.py": code for n in names})
    rows = [f"student-{number:04},,,1,An example" for number in range(overrides)]
    write_files(
        folder, {"out/overrides.csv": "\n".join(["student,id,exercise,score,reason", *rows])}
    )
    return [str(1 if n < overrides else exercises * (10 if n % 3 else 5)) for n in range(students)]


def scale(top: Path, size: int) -> bool:
    """Make each of three things ten times as large. No cost may grow faster than that."""
    few = max(size // 15, 1)
    pairs = {  # each is (students, exercises, overrides)
        "students": ((size, 1, 0), (10 * size, 1, 0)),
        "students with an override each": ((size, 1, size), (10 * size, 1, 10 * size)),
        "exercises": ((few, 4, 0), (few, 40, 0)),
    }
    print("students  exercises  overrides  run       clock s    CPU s  own CPU s  peak MB")
    findings = []
    for what, shapes in pairs.items():
        firsts, agains = [], []
        for shape in shapes:
            # The overrides are added to a class that has been graded, as an instructor would.
            folder = top / f"{shape[0]}-{shape[1]}"
            expected = make_class(folder, *shape)
            for run, costs in (("changed" if shape[2] else "first", firsts), ("again", agains)):
                costs.append(measure(folder))
                line = "{:8}{:11}{:11}  {:<8}{:9.2f}{:9.2f}{:11.2f}{:9.0f}"
                print(line.format(*shape, run, *costs[-1]), flush=True)
                assert list(class_runs.scores(folder / "out").values()) == expected
        for run, (small, large) in (("", firsts), (", unchanged", agains)):
            growth = large.cpu_seconds / small.cpu_seconds
            findings.append((f"CPU time for 10 times the {what}{run}, as a ratio", growth, 11))
        findings.append((f"MB for 10 times the {what}", firsts[1].megabytes, 300))
        if what == "students":
            rerun = 100 * agains[1].seconds / firsts[1].seconds
            findings.append(("Clock time of an unchanged run, in percent of the first", rerun, 10))
    for what, value, limit in findings:
        print(f"{what}: {value:.1f} (limit: {limit})")
    return all(value <= limit for _, value, limit in findings)


EVERY_SETTING = """
[rules]
forbid = ["while"]
penalty = 50

[[rubric]]
name = "Is easy to read"
points = 2
"""


def memory(folder: Path, size: int, explain: bool) -> bool:
    """Half of the class is late, and a third is wrong, each of them in a way of their own."""
    course = class_runs.small_course(folder / "course", EVERY_SETTING)
    with open(course / "exercises/course.toml", "a", encoding="utf-8") as settings:
        settings.write("[late]\npercent_per_day = 10\n")
    roster, reviews = ["name,id,submitted"], ["student,id,exercise,item,points,comment"]
    for number in range(size):
        name, error = f"student-{number:04}", 0 if number % 3 else number + 1
        loop = "" if number % 5 else "    while False:\n        pass\n"
        code = f"# {number}\ndef double(n):\n{loop}    return 2 * n + {error}\n"
        write_files(folder / "download", {f"{name}/work.py": code})
        roster.append(f"{name},{number + 1},2026-10-0{1 + number % 2} 12:00")
        reviews.append(f"{name},,task,Is easy to read,1,An example")
    sheets = {"roster.csv": roster, "out/reviews/assistant-1.csv": reviews}
    write_files(folder, {name: "\n".join(rows) for name, rows in sheets.items()})
    options = ["--roster", folder / "roster.csv", "--due", "2026-10-01", "--timezone", "UTC"]
    costs = [measure(folder, *options, *["--explain"] * explain) for _ in range(2)]
    for run, cost in zip(("first", "again"), costs, strict=True):
        print(f"{size} students, {run}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB (limit: 100)")
    # Right and on time; right and late; right, but with a loop and late; wrong and on time.
    scores = list(class_runs.scores(folder / "out").values())
    print("Scores of four kinds of student:", *(found := [scores[n] for n in (2, 1, 5, 6)]))
    return found == ["11", "9.8", "4.8", "1"] and all(cost.megabytes < 100 for cost in costs)


def agree(folder: Path, size: int) -> bool:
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
    parser.add_argument("what", choices=["scale", "agree", "memory"])
    parser.add_argument("--explain", action="store_true", help="for memory")
    parser.add_argument("--students", type=int, default=300)
    options = parser.parse_args()
    chosen = {
        "scale": scale,
        "agree": agree,
        "memory": lambda folder, size: memory(folder, 10 * size, options.explain),
    }[options.what]
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if chosen(Path(scratch), options.students) else 1)
