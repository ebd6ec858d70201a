"""Count how many real attempts that raise get an explanation beyond Python's own words.

    python benchmarks/explained_errors.py TASK... [--direct] [--read 30]

`real_attempts.py` says what a task is. Each wrong attempt is graded as a student's would be. An
attempt counts as explained only if every exception that it raises is. The call, Python's words, the
quoted lines, the values and the "Look at" lines do not count as an explanation.
"""

from __future__ import annotations

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from real_attempts import build_course, read_task

from grader.grading.engine import Engine
from grader.model.course import load_course

_RAISED = re.compile(r"(?m)^(?:Your code raised |.* raises |(?=\w+Error: ))(\w+)(?::| on import|$)")
_NOT_AN_EXPLANATION = re.compile(
    r"\s|call:|expected:|values:|Your code raised|Look at \S+ line|\S+ line \d+|"
    r"Python cannot read|\w+Error: "
)


def explanation(message: str) -> str:
    return " ".join(line for line in message.splitlines() if not _NOT_AN_EXPLANATION.match(line))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--direct", action="store_true", help="run the checks as direct checks")
    parser.add_argument("--read", type=int, default=0, metavar="N", help="print N of the messages")
    options = parser.parse_args()
    messages, unexplained = [], []
    for task in map(read_task, options.tasks):
        counts, kinds = Counter[str](), Counter[str]()
        with tempfile.TemporaryDirectory() as folder:
            settings = f"direct = {str(options.direct).lower()}\n[limits]\ncpu_seconds = 0.2"
            exercise = build_course(task, Path(folder), settings)
            with Engine(load_course(Path(folder)), jobs=1) as engine:
                for attempt in task.wrong.values():
                    outcomes = engine.grade(exercise, task.sources(attempt)).outcomes.values()
                    raised = [each.message for each in outcomes if _RAISED.search(each.message)]
                    if not raised:
                        continue
                    lacking = [message for message in raised if not explanation(message)]
                    counts["raise"] += 1
                    counts["are explained"] += not lacking
                    counts["show values"] += "\nvalues:" in raised[0]
                    kinds.update(_RAISED.findall(raised[0])[:1])
                    messages.append(raised[0])
                    unexplained += lacking[:1]
        print(f"{task.name}: {len(task.wrong)} wrong attempts")
        for label, count in counts.items():
            print(f"  {count:4} {label} ({count / counts['raise']:.1%})")
        print("  " + ", ".join(f"{kind} {count}" for kind, count in kinds.most_common()))
    for message in unexplained:
        print(f"\nNOT EXPLAINED\n{message}")
    for message in random.Random(0).sample(messages, min(options.read, len(messages))):
        print(f"\n{message}")


if __name__ == "__main__":
    main()
