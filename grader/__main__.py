"""The entry point of `grade` and `python -m grader`."""

import atexit
import gc
import os
import sys

# The process that runs checks is started early, except for these options and commands, which do
# not need it at once. A wrong guess here costs only time.
_OPTIONS_WITHOUT_CHECKS = {"--help", "-h", "--version"}
_STUDENTS_COMMANDS = {"start", "list", "show", "hint", "play", "reset", "solution", "update"}
_COMMANDS_WITHOUT_CHECKS = {*_STUDENTS_COMMANDS, "help", "new", "release", "arena"}
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's own 700 would slow the imports down


def main() -> None:
    atexit.register(gc.freeze)  # or Python would search every object for garbage as it exits
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    words = sys.argv[1:]
    will_grade = _OPTIONS_WITHOUT_CHECKS.isdisjoint(words) and _COMMANDS_WITHOUT_CHECKS.isdisjoint(
        words[:1]
    )
    if will_grade and "_GRADE_COMPLETE" not in os.environ:
        from grader.grading.headstart import start_early

        start_early(for_a_class=words[:1] == ["class"])
    from grader.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
