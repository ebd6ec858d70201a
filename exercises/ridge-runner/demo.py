"""Watch your policy run. `grade play ridge-runner 7` shows course 7."""

import os
import sys
import time

import ridge_report as report
from policy import policy
from ridge import LENGTH, Run, speed_at, trace_course

SECONDS_PER_STEP = 0.04


def frame(run: Run, step: int) -> str:
    position, pose = run.steps[step]
    runner = (position, pose, "o" if pose == "duck" else "@")
    left = min(max(0, int(position) // 5 * 5 - 10), LENGTH - 30)
    view = report.scene(run.course, run.steps[:step], left, runner)
    return f"position {position:4.0f}   speed {speed_at(position):.2f}   {pose}\n{view}"


def animate(run: Run) -> None:
    if sys.platform == "win32":
        os.system("")  # makes an older Windows console obey the cursor codes below
    for step in range(len(run.steps)):
        lines = frame(run, step).split("\n")
        if step:
            print(f"\x1b[{len(lines)}A", end="")  # back up, to draw over the last frame
        print("\n".join(line.ljust(70) for line in lines), flush=True)
        time.sleep(SECONDS_PER_STEP)
    print(f"\x1b[{len(lines)}A\x1b[J", end="")


def main() -> None:
    try:
        seed = int(" ".join(sys.argv[1:]) or 1)
    except ValueError:
        sys.exit("Choose a course by its number, for example: grade play ridge-runner 7")
    run = trace_course(policy, seed)
    print(f"Course {seed} has {len(run.course)} obstacles.\n")
    if sys.stdout.isatty():
        animate(run)
    if run.hit:
        print(report.as_text(run), report.describe(run), sep="\n\n")
    else:
        print(frame(run, len(run.steps) - 1))
        print(f"\nFinished: all {LENGTH}!")
        if sys.stdout.isatty():  # the course's web site has no commands
            print(f"Try another: grade play ridge-runner {seed + 1}")


if __name__ == "__main__":
    main()
