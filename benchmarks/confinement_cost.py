"""What does the sandbox add to grading an exercise?

    python benchmarks/confinement_cost.py [--rounds 7] [--each 30] [EXERCISE]

Counts the CPU time of all of an engine's processes, with and without the sandbox in turn: once for
grading the reference answer once, and once for grading it --each more times. CPU time, unlike the
clock, changes little with the machine's other load.
"""

import argparse
import resource
from pathlib import Path
from statistics import median

from grader.grading.engine import Engine
from grader.model.course import load_course
from grader.submissions.finding import find_sources
from grader.submissions.submission import open_submission

ROOT = Path(__file__).resolve().parent.parent


def cpu_milliseconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def cost(course, exercise, isolation, times):
    sources = find_sources(open_submission(ROOT / "solutions"), exercise)
    before = cpu_milliseconds()
    with Engine(course, isolation=isolation, jobs=1) as engine:
        for _ in range(times):
            grading = engine.grade(exercise, sources)
            assert grading.outcomes and not grading.failures()
    return cpu_milliseconds() - before


def show(label, sandbox, process):
    added = [a - b for a, b in zip(sandbox, process, strict=True)]
    print(
        f"{label}: sandbox {median(sandbox):.1f} ms, process {median(process):.1f} ms; added "
        f"{median(added):+.1f} ms (median; from {min(added):+.1f} to {max(added):+.1f})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name", nargs="?", default="rps-play")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--each", type=int, default=30)
    options = parser.parse_args()
    course = load_course(ROOT)
    [exercise] = course.select([options.name])
    first = {"sandbox": [], "process": []}
    further = {"sandbox": [], "process": []}
    for _ in range(options.rounds):
        for isolation in first:
            once = cost(course, exercise, isolation, 1)
            more = cost(course, exercise, isolation, 1 + options.each)
            first[isolation].append(once)
            further[isolation].append((more - once) / options.each)
    show("starting up, with one exercise", **first)
    show("each further exercise", **further)


if __name__ == "__main__":
    main()
