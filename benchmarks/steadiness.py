"""Do the same submissions get the same verdicts on a busy machine, and on other Pythons?

    python benchmarks/steadiness.py [--runs 20] [--busy 4] [--python OTHER]... [EXERCISE]...

One run grades each exercise's reference answer, its first wrong answer, and (for the first
exercise) an endless loop. Every check's status and score must match those of a run with no added
load. Each --python names an interpreter that has the grader installed.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def lay_out(folder, names):
    """Make a course with one copy of an exercise for each answer, so that one run grades all."""
    exercises, work = folder / "course/exercises", folder / "work"
    shutil.copytree(ROOT / "exercises/_shared", exercises / "_shared")
    (exercises / "course.toml").write_text('format = 1\ntitle = "Steadiness"\n')
    for name in names:
        reference = next((ROOT / "solutions" / name).glob("*.py"))
        wrong = min((ROOT / "solutions" / name / "wrong").glob("*.py"))
        answers = {"right": reference.read_text("utf-8"), "wrong": wrong.read_text("utf-8")}
        if name == names[0]:
            answers["endless"] = answers["right"].replace("    return ", "    while 1: ", 1)
        for kind, code in answers.items():
            shutil.copytree(ROOT / "exercises" / name, exercises / f"{name}-{kind}")
            (work / f"{name}-{kind}").mkdir(parents=True)
            (work / f"{name}-{kind}" / reference.name).write_text(code, "utf-8")


def verdicts(python, folder):
    where = ["--course", folder / "course", "--submission", folder / "work"]
    done = subprocess.run([python, "-m", "grader", "run", *where, "--json"], capture_output=True)
    if done.returncode != 1:
        sys.exit(f"grade gave status {done.returncode}: {done.stderr.decode()}")
    return {
        f"{exercise['name']} {check['id']}": (check["status"], check["score"])
        for exercise in json.loads(done.stdout)["exercises"]
        for check in exercise["checks"]
    }


def is_same(expected, got):
    for check in expected.keys() | got.keys():
        if expected.get(check) != got.get(check):
            print(f"  {check}: {expected.get(check)} became {got.get(check)}")
    return expected == got


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=["ttt-board", "rps-rules", "ridge-runner"])
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--busy", type=int, default=4)
    parser.add_argument("--python", action="append", default=[])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        lay_out(folder, options.names)
        expected = verdicts(sys.executable, folder)
        statuses = [status for status, _ in expected.values()]
        print(", ".join(f"{statuses.count(each)} {each}" for each in sorted(set(statuses))))
        results = []
        for python in options.python:
            version = subprocess.check_output([python, "-V"], text=True).strip()
            results.append(is_same(expected, verdicts(python, folder)))
            print(f"{version}: {'the same' if results[-1] else 'DIFFERENT'}")
        spin = [sys.executable, "-c", "while True: pass"]
        busy = [subprocess.Popen(spin) for _ in range(options.busy if options.runs else 0)]
        started = time.monotonic()
        try:
            runs = [
                is_same(expected, verdicts(sys.executable, folder)) for _ in range(options.runs)
            ]
        finally:
            for process in busy:
                process.kill()
                process.wait()
        seconds = time.monotonic() - started
        print(f"{sum(runs)} of {len(runs)} runs the same beside {len(busy)} busy processes", end="")
        print(f" ({seconds:.0f} s)")
    return 0 if all(results + runs) else 1


if __name__ == "__main__":
    sys.exit(main())
