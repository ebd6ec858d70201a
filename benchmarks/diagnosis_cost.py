"""Time diagnosis for each bundled wrong answer, with an empty cache and then with a full one.

python benchmarks/diagnosis_cost.py [EXERCISE...]
"""

from __future__ import annotations

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from grader.grading import answers, diagnosis
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.model.course import load_course


def seconds(engine: Engine, grading: Grading) -> float:
    diagnosis._known.clear()  # as in a new run of `grade`
    start = time.perf_counter()
    advice = diagnosis.diagnose(engine, grading)
    assert advice
    return time.perf_counter() - start


def main() -> None:
    course = load_course(Path(__file__).resolve().parent.parent)
    rows = []
    with Engine(course, jobs=1) as engine:
        for exercise in course.select(sys.argv[1:]):
            for answer in answers.others(exercise, "wrong"):
                grading = engine.grade(exercise, answer.sources)
                with tempfile.TemporaryDirectory() as cache:
                    os.environ["XDG_CACHE_HOME"] = cache
                    rows.append((seconds(engine, grading), seconds(engine, grading), answer.path))
    cold, warm, _ = zip(*rows, strict=True)
    print(f"{len(rows)} wrong answers")
    print(f"empty cache: median {median(cold):.2f} s; full cache: {median(warm) * 1000:.1f} ms")
    for slow, _, path in sorted(rows, reverse=True)[:8]:
        print(f"{slow:5.2f} s  {path}")


if __name__ == "__main__":
    main()
