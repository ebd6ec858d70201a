"""Count the secrets under which each answer to the three game exercises gets full marks.

    python benchmarks/game_thresholds.py [--secrets 100] [EXERCISE ...]

The exercises' own checks are called in this process. A check that asks for no held-out seed cannot
depend on the secret, so it runs once for each answer. Exits 1 unless every honest answer passes,
and every wrong one fails, under 99% of the secrets.
"""

import argparse
import importlib.util
import inspect
import sys
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from types import ModuleType
from unittest import mock

import pytest

from grader.model import backends

ROOT = Path(__file__).resolve().parent.parent
EXERCISES = ["connect-four", "mcts", "q-learning"]

Check = Callable[..., None]
Metrics = defaultdict[str, list[float]]


class Secret(backends.Backend):
    """Supplies one secret, notes whether it was asked for, and drops pictures."""

    def __init__(self, value: str) -> None:
        self.value = value
        self.used = False

    def secret(self) -> str:
        self.used = True
        return self.value

    def attach_picture(self, caption: str, text: str, svg: str | None) -> None:
        pass


def load(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def answers(exercise: str) -> list[Path]:
    folder = ROOT / "solutions" / exercise
    return [
        path for kind in ("", "right", "wrong") for path in sorted((folder / kind).glob("*.py"))
    ]


@contextmanager
def checks_of(exercise: str, answer: Path) -> Iterator[dict[str, Check]]:
    """Import the exercise's checks with `answer` as the student's file."""
    folder = ROOT / "exercises" / exercise
    (file,) = tomllib.loads((folder / "exercise.toml").read_text("utf-8"))["files"]
    places = [str(folder), str(folder / "hidden"), str(folder.parent / "_shared")]
    with mock.patch.object(sys, "path", places + sys.path), mock.patch.dict(sys.modules):
        load(Path(file).stem, answer)
        yield {
            name: check
            for path in sorted(folder.rglob("test_*.py"))
            for name, check in vars(load(path.stem, path)).items()
            if name.startswith("test_")
        }


def passes(check: Check, metrics: Metrics) -> bool:
    fixtures = {"record_property": lambda name, value: metrics[name].append(value)}
    try:
        check(*(fixtures[name] for name in inspect.signature(check).parameters))
    except (Exception, pytest.fail.Exception):
        return False
    return True


def failed_checks(
    checks: dict[str, Check], secret: str, settled: dict[str, bool], metrics: Metrics
) -> list[str]:
    """Return the checks that fail, leaving out blocked ones. `settled` keeps fixed verdicts."""
    verdicts: dict[str, bool | None] = dict(settled)

    def verdict(name: str) -> bool | None:
        if name not in verdicts:
            marks = getattr(checks[name], "pytestmark", [])
            if not all(verdict(n) for mark in marks if mark.name == "requires" for n in mark.args):
                return None
            with mock.patch.object(backends, "current", Secret(secret)) as backend:
                verdicts[name] = passed = passes(checks[name], metrics)
            if not backend.used:
                settled[name] = passed
        return verdicts[name]

    return [name for name in checks if verdict(name) is False]


def measure(exercise: str, answer: Path, secrets: int) -> tuple[list[list[str]], Metrics]:
    """Return the failed checks under each secret, and every metric that was recorded."""
    metrics: Metrics = defaultdict(list)
    settled: dict[str, bool] = {}
    with checks_of(exercise, answer) as checks:
        runs = [failed_checks(checks, f"secret {n}", settled, metrics) for n in range(secrets)]
    return runs, metrics


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("exercises", nargs="*", default=EXERCISES, metavar="EXERCISE")
    parser.add_argument("--secrets", type=int, default=100)
    options = parser.parse_args()
    if options.secrets < 1 or set(options.exercises) - set(EXERCISES):
        parser.error(f"give at least one secret, and exercises from {', '.join(EXERCISES)}")

    sound = True
    for exercise in options.exercises:
        for answer in answers(exercise):
            started = time.process_time()
            runs, metrics = measure(exercise, answer, options.secrets)
            full = runs.count([])
            surprises = full if answer.parent.name == "wrong" else len(runs) - full
            sound &= surprises <= len(runs) / 100
            failures = Counter(name for run in runs for name in run)
            print(
                f"{answer.relative_to(ROOT / 'solutions').as_posix():50}",
                f"full marks {full:3}/{len(runs)}",
                f"{time.process_time() - started:6.1f} s CPU",
                *(f" {name} x{count}" for name, count in failures.items()),
                flush=True,
            )
            for name, values in metrics.items():
                print(f"    {name}: mean {mean(values):.2f}, {min(values)} to {max(values)}")
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
