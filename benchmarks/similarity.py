"""Compare `grade similar` with copydetect and compare50, on classes with planted copies.

    python benchmarks/similarity.py ATTEMPTS.json.gz... [--peers PYTHON] [--classes N]

Each file holds attempts at one task, as a JSON object whose `correct` and `wrong` map names to
source text. The Refactory data set has such attempts (Hu, Ahmed, Mechtaev, Leong and Roychoudhury,
ASE 2019). `--peers` names a Python that has copydetect and compare50 installed.

A class has 140 attempts chosen at random, and disguised copies of ten of them. A copy has other
names, another order of functions, no comments, and useless statements. The ten originals have at
least eight statements, since a copy of a shorter answer cannot be told from chance.

The data holds several attempts by each student, and does not say whose they are. Such attempts are
true near copies, which push the planted ones down. So classes are drawn in two ways: from "all"
attempts, and from "one each", which leaves out an attempt whose text is mostly that of another.
"""

import argparse
import ast
import builtins
import csv
import gzip
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PLANTED, LOOKED_AT, FEWEST_STATEMENTS = 10, 15, 8
PADDING = ("pass", "unused_{n} = {n}", "spare_{n} = [0] * {n}", "if False:\n    print({n})")
Pairs = list[frozenset[str]]

COPYDETECT = """
import json, sys, copydetect
detector = copydetect.CopyDetector(test_dirs=[sys.argv[1]], extensions=["py"], silent=True)
detector.run()
files, scores = detector.test_files, detector.similarity_matrix
pairs = [(sum(scores[a, b]), files[a], files[b]) for a in range(len(files)) for b in range(a)]
print(json.dumps([pair[1:] for pair in sorted(pairs, reverse=True)[:100]]))
"""
COMPARE50 = """
import json, pathlib, sys, compare50
from compare50 import _api, _data, passes
_api.Executor = _api.FauxExecutor
prepare = _data.Preprocessor(passes.structure.preprocessors)
folders = sorted(pathlib.Path(sys.argv[1]).iterdir())
submissions = [_data.Submission(folder, ["work.py"], preprocessor=prepare) for folder in folders]
scores = _api.rank(submissions, [], set(), passes.structure, n=100)
print(json.dumps([[str(sub.path / "work.py") for sub in (s.sub_a, s.sub_b)] for s in scores]))
"""


def disguised(source: str, rng: random.Random) -> str:
    tree = ast.parse(source)
    names: dict[str, str] = {}
    for node in list(ast.walk(tree)):
        for field in ("id", "arg", "name"):
            name = getattr(node, field, None)
            if name and not hasattr(builtins, name) and not isinstance(node, ast.keyword):
                setattr(node, field, names.setdefault(name, f"v{rng.randrange(10**6)}"))
        if isinstance(node, ast.FunctionDef | ast.For | ast.While):
            padding = ast.parse(rng.choice(PADDING).format(n=rng.randrange(100))).body
            at = rng.randrange(len(node.body))
            node.body[at:at] = padding
    rng.shuffle(tree.body)
    return ast.unparse(tree)


def statements(source: str) -> int:
    try:
        return sum(isinstance(node, ast.stmt) for node in ast.walk(ast.parse(source)))
    except SyntaxError:
        return 0


def without_resubmissions(attempts: list[str]) -> list[str]:
    """Keep one of each family of attempts whose texts, names included, are mostly the same."""
    kept: dict[str, set[tuple[str, ...]]] = {}
    for source in attempts:
        words = re.findall(r"\w+|\S", source)
        runs = set(zip(words, words[1:], words[2:], words[3:], strict=False))
        if runs and all(len(runs & other) < 0.6 * len(runs | other) for other in kept.values()):
            kept[source] = runs
    return list(kept)


def plant(attempts: list[str], size: int, seed: int) -> tuple[dict[str, str], Pairs]:
    rng = random.Random(seed)
    chosen = rng.sample(attempts, size - PLANTED)
    work = {f"s{number:04}": source for number, source in enumerate(chosen)}
    long_enough = [name for name in work if statements(work[name]) >= FEWEST_STATEMENTS]
    originals = rng.sample(long_enough, PLANTED)
    work |= {f"copy-{name}": disguised(work[name], rng) for name in originals}
    return work, [frozenset((name, f"copy-{name}")) for name in originals]


def write_class(top: Path, work: dict[str, str]) -> None:
    files = {f"class/{name}/work.py": source for name, source in work.items()}
    files["exercises/course.toml"] = 'format = 1\ntitle = "Attempts"\n'
    files["exercises/task/exercise.toml"] = 'title = "Task"\nfiles = ["work.py"]\n'
    files["exercises/task/work.py"] = "# Write your answer here.\n"
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, "utf-8")


def ours(top: Path) -> Pairs:
    command = [sys.executable, "-m", "grader", "similar", "class", "--out", "out"]
    subprocess.run(command, cwd=top, check=True, capture_output=True)
    with open(top / "out" / "similar.csv", encoding="utf-8-sig") as file:
        return [frozenset((row["student_a"], row["student_b"])) for row in csv.DictReader(file)]


def peer(python: str, program: str) -> Callable[[Path], Pairs]:
    def rank(top: Path) -> Pairs:
        printed = subprocess.check_output([python, "-c", program, top / "class"], text=True)
        pairs = json.loads(printed.splitlines()[-1])
        return [frozenset(Path(file).parent.name for file in pair) for pair in pairs]

    return rank


def measure(
    tools: dict[str, Callable[[Path], Pairs]],
    attempts: list[str],
    size: int,
    classes: int,
    drawn: str,
) -> None:
    found: dict[str, list[int]] = {name: [] for name in tools}
    seconds: dict[str, list[float]] = {name: [] for name in tools}
    for seed in range(classes):
        work, planted = plant(attempts, size, seed)
        with tempfile.TemporaryDirectory() as folder:
            write_class(Path(folder), work)
            for name, rank in tools.items():
                began = time.perf_counter()
                found[name].append(len(set(rank(Path(folder))[:LOOKED_AT]) & set(planted)))
                seconds[name].append(time.perf_counter() - began)
    for name in tools:
        mean, took = statistics.fmean(found[name]), statistics.median(seconds[name])
        print(f"| {size:,} | {drawn} | {name} | {mean:.1f} | {min(found[name])} | {took:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--classes", type=int, default=10)
    options = parser.parse_args()
    tools = {"grade similar": ours}
    if options.peers:
        tools["copydetect"] = peer(options.peers, COPYDETECT)
        tools["compare50"] = peer(options.peers, COMPARE50)
    for file in options.files:
        data = json.loads(gzip.decompress(file.read_bytes()))
        attempts = [*data["correct"].values(), *data["wrong"].values()]
        print(f"\n{file.name}: of {PLANTED} planted pairs, those in the first {LOOKED_AT}\n")
        print("| Students | Attempts | Tool | Mean | Fewest | Seconds |")
        print("|---:|---|---|---:|---:|---:|")
        measure(tools, without_resubmissions(attempts), 150, options.classes, "one each")
        measure(tools, attempts, 150, options.classes, "all")
        if len(attempts) >= 1000:
            measure({"grade similar": ours}, attempts, 1000, 1, "all")


if __name__ == "__main__":
    main()
