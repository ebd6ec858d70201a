"""The report that a beginner reads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from click import style, unstyle

from grader.results import CheckResult, ExerciseResult, Report, show_score
from grader.text import plural

_COLOURS = {"passed": "green", "blocked": "yellow", "fault": "magenta"}
_FAILURES_EXPLAINED = 3
_OUTPUT_LINES = 10
_WIDEST_OUTPUT = 200


def render(report: Report) -> str:
    return unstyle(render_in_colour(report))


def render_in_colour(report: Report) -> str:
    blocks = [
        render_exercise(exercise)
        for exercise in report.exercises
        if not _is_waiting(exercise) or len(report.exercises) == 1
    ]
    waiting = [exercise for exercise in report.exercises if _is_waiting(exercise)]
    if waiting and len(report.exercises) > 1:
        width = max(len(exercise.name) for exercise in waiting)
        lines = [
            f"{each.name:<{width}}  {show_score(0, each.max_score)}  not started yet"
            for each in waiting
        ]
        blocks.append("\n".join([*lines, "", _where_to_begin(waiting[0])]))
    return defuse("\n\n".join([*blocks, "\n".join(_summary(report))])) + "\n"


def render_exercise(exercise: ExerciseResult, failures: int = _FAILURES_EXPLAINED) -> str:
    """Show one exercise in colour, explaining this many different failures."""
    score = style(
        show_score(exercise.score, exercise.max_score), _colour(exercise.status), bold=True
    )
    lines = [f"{style(exercise.name, bold=True)}: {exercise.title}  {score}"]
    if _is_waiting(exercise):
        lines += [
            f"  Not started yet. {_count(exercise.checks)} will count.",
            f"  {_where_to_begin(exercise)}",
        ]
    elif exercise.status == "missing" or not exercise.checks:
        lines += [_indent(f"{exercise.status.upper()}: {note}", 2) for note in exercise.notes]
    else:
        lines += _check_lines(exercise, failures)
    lines += [f"  {name}: {value:.10g}" for name, value in exercise.metrics.items()]
    return defuse("\n".join(lines))


def defuse(text: str) -> str:
    """Break up what a GitHub runner would obey as a command, in case this is a CI log."""
    return re.sub(r"(?m)^(\s*)::", r"\1| ::", text).replace("##[", "## [")


def _check_lines(exercise: ExerciseResult, failures: int) -> Iterator[str]:
    explained: list[str] = []
    unexplained = 0
    for check in exercise.checks:
        word = check.status if check.status in ("passed", "blocked") else check.status.upper()
        line = f"  {style(f'{word:<7}', _colour(check.status))}  {check.title}"
        remarks = ["hidden"] if check.hidden else []
        if 0 < check.score < check.max_score:
            remarks.append(f"earns {show_score(check.score, check.max_score)}")
        is_new = check.message and check.message not in explained
        if check.status == "blocked" and check.message:
            remarks.append(check.message[0].lower() + check.message[1:])
        elif check.message and not is_new:
            remarks.append("same cause")
        yield line + (style(f"  ({'; '.join(remarks)})", dim=True) if remarks else "")
        if check.status in ("passed", "blocked") or not is_new:
            continue
        if len(explained) < failures or check.status == "fault" or check.advice:
            explained.append(check.message)
            yield _indent("\n".join(["", *_details(check), ""]), 6)
        else:
            unexplained += 1
    if unexplained:
        yield f"  Mend the first failures, and the next {unexplained} will be explained."
    for note in exercise.notes:
        if note not in explained:
            yield _indent(f"{style('Note:', 'yellow')} {note}", 2)


def _details(check: CheckResult) -> Iterator[str]:
    yield check.message
    if check.advice:
        yield f"{style('Advice:', 'cyan', bold=True)} {check.advice}"
    for picture in check.pictures:
        yield f"\n{picture.caption}\n{_indent(picture.text.rstrip(), 2)}"
    if lines := check.output.splitlines():
        if len(lines) > _OUTPUT_LINES:
            half = _OUTPUT_LINES // 2
            lines[half:-half] = ["..."]
        yield "It printed:"
        for line in lines:
            yield f"| {line[:_WIDEST_OUTPUT]}{'...' if line[_WIDEST_OUTPUT:] else ''}"


def _summary(report: Report) -> Iterator[str]:
    checks = [check for exercise in report.exercises for check in exercise.checks]
    failing = [check for check in checks if check.status != "passed"]
    total = f"Total: {show_score(report.score, report.max_score)}"
    if report.has_fault:
        broken = ", ".join(each.name for each in report.exercises if each.status == "fault")
        yield style(f"No total: the course is at fault in {broken}.", "magenta", bold=True)
        yield "That is not your code's doing. Tell whoever runs the course."
    elif failing:
        to_go = f"{_count(failing)} to go, of {_count(checks)}"
        yield f"{style(total, 'red', bold=True)}  Not there yet: {to_go}."
    else:
        yield f"{style(total, 'green', bold=True)}  All passed: {_count(checks)}."
    if report.scope == "visible":
        yield "These are the visible checks only. Hidden checks will count too when you hand in."
    if report.secret == "practice" and any(each.held_out for each in report.exercises):
        yield "Held-out seeds came from the public practice secret, since GRADER_SECRET is not set."
    if report.isolation == "process":
        yield "The code ran in its own process but with no sandbox, so files were not protected."


def _count(checks: list[CheckResult]) -> str:
    return f"{plural(len(checks), 'check')} ({sum(check.hidden for check in checks)} hidden)"


def _is_waiting(exercise: ExerciseResult) -> bool:
    return not exercise.started and exercise.status == "failed" and not exercise.score


def _where_to_begin(exercise: ExerciseResult) -> str:
    files = " and ".join(exercise.files)
    return f"To begin, read the lesson with `grade show {exercise.name}`, then fill in {files}."


def _colour(status: str) -> str:
    return _COLOURS.get(status, "red")


def _indent(text: str, spaces: int) -> str:
    return "\n".join(" " * spaces + line if line else "" for line in text.split("\n"))
