"""Measure how well a class's wrong attempts fall into a few groups.

    python benchmarks/mistake_groups.py ATTEMPTS.json.gz [--keep FOLDER] [--correct N]

The file is a JSON object. `cases` has pairs of a call and its expected value, as Python text.
`prelude` runs before each attempt, `reference` is a right answer, and `wrong` and `correct` map
a name to an attempt's code.
"""

import argparse
import csv
import gzip
import json
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from grader.util.files import write_files

LARGEST = 10


def write_class(data: dict, folder: Path, correct: int) -> None:
    names = sorted({call.partition("(")[0] for call, _ in data["cases"]})
    checks = [f"from work import {', '.join(names)}\n"] + [
        f'def test_case_{number}():\n    """Case {number}"""\n    assert {call} == {expected}\n'
        for number, (call, expected) in enumerate(data["cases"], 1)
    ]
    prelude = data["prelude"].strip() and f"{data['prelude']}\n"
    attempts = data["wrong"] | dict(islice(data["correct"].items(), correct))
    files = {
        "course/exercises/task/exercise.toml": 'title = "Task"\nfiles = ["work.py"]\npoints = 10\n',
        "course/exercises/task/README.md": "# Task\n",
        "course/exercises/course.toml": 'format = 1\ntitle = "Real attempts"\n',
        "course/exercises/task/work.py": "".join(f"def {name}(*args): ...\n" for name in names),
        "course/exercises/task/test_cases.py": "\n\n".join(checks),
        "course/solutions/task/work.py": prelude + data["reference"],
        **{f"download/{name}/work.py": prelude + code for name, code in attempts.items()},
    }
    write_files(folder, {name: text.encode() for name, text in files.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("attempts", type=Path)
    parser.add_argument("--keep", type=Path, help="write the class and its results here")
    parser.add_argument("--correct", type=int, default=0, help="how many right attempts to add")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        data = json.loads(gzip.decompress(options.attempts.read_bytes()))
        write_class(data, folder, options.correct)
        command = ["class", "download", "--course", "course", "--out", "results"]
        subprocess.run([sys.executable, "-m", "grader", *command], cwd=folder, check=True)
        with open(folder / "results/mistakes.csv", encoding="utf-8-sig", newline="") as file:
            sizes = [int(row["count"]) for row in csv.DictReader(file)]
    print(f"\n{sum(sizes)} wrong attempts fall into {len(sizes)} groups.")
    print(f"The {LARGEST} largest groups hold {sum(sizes[:LARGEST]) / sum(sizes):.1%} of them.")


if __name__ == "__main__":
    main()
