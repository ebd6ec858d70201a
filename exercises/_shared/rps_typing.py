"""Type lines into referee.py, and judge how its output ends."""

import pytest

from grader import attach_picture, run_script

RESULTS = ("rock wins", "paper wins", "scissors wins", "tie")


def check_referee(lines: list[str], expected: str) -> None:
    __tracebackhide__ = True
    output, exit_status = run_script("referee.py", stdin="".join(f"{line}\n" for line in lines))
    ending = next((result for result in RESULTS if output.rstrip().endswith(result)), None)
    if exit_status != 0:
        problem = "the script stopped with an error"
    elif ending is None:
        problem = "it does not end with a result"
    elif ending != expected:
        problem = f"it ends with {ending!r}"
    else:
        return
    if output.strip():
        last_lines = (ascii(line)[1:-1][-72:] for line in output.splitlines()[-5:])
        attach_picture("The end of the output (typing is not shown)", "\n".join(last_lines))
    typed = ", ".join(map(repr, lines))
    pytest.fail(
        f"The lines typed were {typed}.\nThe output should end with {expected!r}, but {problem}."
    )
