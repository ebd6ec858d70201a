"""Where `grade` and `python -m grader` begin."""

import os
import sys

# These run no checks, or not at once. A wrong guess here costs only time.
_NO_CHECKS = {"--help", "-h", "--version"}
_STUDENTS_COMMANDS = {"start", "list", "show", "hint", "play", "reset", "solution"}
_OTHER_COMMANDS = {*_STUDENTS_COMMANDS, "new", "release", "arena"}


def main() -> None:
    words = sys.argv[1:]
    will_grade = _NO_CHECKS.isdisjoint(words) and _OTHER_COMMANDS.isdisjoint(words[:1])
    if will_grade and "_GRADE_COMPLETE" not in os.environ:
        from grader.grading.headstart import start_early

        start_early()
    from grader.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
