"""Time `grade watch` from a save until its verdict is on a real pseudo-terminal.

The exercise has six example checks. Saves alternate between a right and a wrong answer, and between
writing in place and renaming. Needs Linux or macOS.

    python benchmarks/watch_latency.py [--saves N] [--json]
"""

import argparse
import json
import os
import random
import select
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers.workloads import RIGHT, SMALL, X_ALWAYS

GRADE = [sys.executable, "-P", "-m", "grader"]
ANSWERS = ((RIGHT, b"Solved!"), (X_ALWAYS, b"5 of 6 checks passed"))


def wait_for(terminal: int, verdict: bytes) -> None:
    shown = b""
    while verdict not in shown:
        if not select.select([terminal], [], [], 30)[0]:
            sys.exit(f"No verdict came:\n{shown.decode()}")
        shown += os.read(terminal, 65536)


def save(file: Path, code: str, by_rename: bool) -> None:
    written = file.with_suffix(".tmp") if by_rename else file
    written.write_text(code)
    if by_rename:
        written.replace(file)


def measure(folder: Path, saves: int) -> dict[str, float]:
    course, workspace = folder / "course", folder / "workspace"
    SMALL.write_course(course)
    subprocess.run(
        [*GRADE, "start", workspace, "--course", course], check=True, capture_output=True
    )
    terminal, other_end = os.openpty()
    pauses, times = random.Random(0), []
    began = time.perf_counter()
    streams = {"stdin": other_end, "stdout": other_end, "stderr": other_end}
    with subprocess.Popen([*GRADE, "watch"], cwd=workspace, **streams) as watch:
        try:
            wait_for(terminal, b"Not started yet")
            start_up = time.perf_counter() - began
            for number in range(saves):
                time.sleep(pauses.uniform(0.2, 0.4))  # out of step with any polling
                code, verdict = ANSWERS[number % 2]
                began = time.perf_counter()
                save(workspace / SMALL.exercise / SMALL.file, code, by_rename=number % 4 > 1)
                wait_for(terminal, verdict)
                times.append(time.perf_counter() - began)
        finally:
            watch.terminate()
    seconds = {
        "median_ms": statistics.median(times),
        "p90_ms": sorted(times)[len(times) * 9 // 10],
        "worst_ms": max(times),
        "start_up_ms": start_up,
    }
    return {name: round(1000 * value, 1) for name, value in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--saves", type=int, default=40)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.saves < 1:
        parser.error("--saves must be 1 or more")
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(Path(folder), options.saves)
    lines = (f"{name:12} {value:7.1f}" for name, value in figures.items())
    print(json.dumps(figures) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
