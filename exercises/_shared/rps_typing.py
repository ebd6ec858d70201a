"""Type lines into referee.py, and judge how its output ends."""

from grader import run_script

RESULTS = ("rock wins", "paper wins", "scissors wins", "tie")


def check_referee(lines: list[str], expected: str) -> None:
    __tracebackhide__ = True
    output, exit_status = run_script("referee.py", stdin="".join(f"{line}\n" for line in lines))
    ending = next((result for result in RESULTS if output.rstrip().endswith(result)), None)
    typed = ", ".join(map(repr, lines))
    rule = f"The lines typed were {typed}.\nThe output should end with {expected!r}"
    assert not exit_status, f"{rule}, but the script stopped with an error."
    instead = f"it ends with {ending!r}" if ending else "it ends with something else"
    shown = output.rstrip()
    assert shown.endswith(expected), f"{rule}, but {instead}."
