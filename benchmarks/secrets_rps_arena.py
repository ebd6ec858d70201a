"""Measure the rps-arena answers under many secrets, to set and confirm the thresholds.

    python benchmarks/secrets_rps_arena.py [--secrets N] [ANSWER.py ...]

It plays the hidden check's own matches, in this process, and ignores prerequisites.
"""

import argparse
import os
import runpy
import sys
from pathlib import Path
from statistics import fmean, stdev

ROOT = Path(__file__).resolve().parent.parent
EXERCISE = ROOT / "exercises/rps-arena"
SOLUTIONS = ROOT / "solutions/rps-arena"
# The other wrong answers break a rule that a visible check tests, whatever the secret.
WEAK = ("remembers_one_throw", "ignores_own_move", "frequency_counter")
ANSWERS = [
    SOLUTIONS / "bot.py",
    *sorted(SOLUTIONS.glob("right/*.py")),
    *(SOLUTIONS / f"wrong/{name}.py" for name in WEAK),
    EXERCISE / "bot.py",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("answers", nargs="*", type=Path, default=ANSWERS)
    parser.add_argument("--secrets", type=int, default=100)
    options = parser.parse_args()
    if options.secrets < 2:
        parser.error("a standard deviation needs --secrets 2 or more")

    sys.path[:0] = [str(EXERCISE), str(EXERCISE / "hidden")]
    from population import FULL_POINTS, POINTS_START, held_out_returns

    print(
        f"Mean return under {options.secrets} secrets; marks from {POINTS_START} to {FULL_POINTS}"
    )
    print(f"{'answer':50} {'mean':>5} {'sd':>5} {'min':>5} {'max':>5} {'some':>5} {'full':>5}")
    for path in options.answers:
        bot_class = runpy.run_path(str(path))["Bot"]
        means = []
        for number in range(options.secrets):
            os.environ["GRADER_SECRET"] = f"measurement {number}"
            means.append(fmean(held_out_returns(bot_class).values()))
        figures = [fmean(means), stdev(means), min(means), max(means)]
        figures.append(sum(mean > POINTS_START for mean in means))
        figures.append(sum(mean >= FULL_POINTS for mean in means))
        name = str(path).removeprefix(f"{ROOT}{os.sep}")
        print(f"{name:50}", *(f"{figure:5.0f}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
