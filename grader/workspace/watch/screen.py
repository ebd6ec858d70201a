"""Draw the screen of `grade watch` from a `ScreenState`."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

import click
from msgspec.structs import replace

from grader.model.course import Exercise
from grader.model.explanations import Explanation
from grader.model.results import ExerciseResult
from grader.model.statuses import Status
from grader.reports.remarks import after_a_fault, who_is_at_fault
from grader.reports.text import render_exercise
from grader.util import terminal
from grader.util.terminal import style
from grader.util.text import plural
from grader.workspace import listing
from grader.workspace.hints import render_hints
from grader.workspace.progress import ExerciseProgress, next_up
from grader.workspace.wrapping import wrap

_ROWS_AROUND_THE_LIST = 5
_ROWS_AROUND_THE_STEPS, _FEWEST_STEPS = 20, 6


@dataclass
class ScreenState:
    """Everything that `grade watch` shows, as plain data."""

    exercise: Exercise
    files: str  # the student's files, as paths from the current folder
    progress: list[ExerciseProgress]
    scope: str
    result: ExerciseResult | None = None  # None while the newest save is being graded
    graded_at: str = ""
    lesson: str = ""  # shown instead of the result, until the next save
    is_explaining: bool = False  # is the explanation shown instead of the result?
    explanation: Explanation | None = None  # None until it is ready
    hints: int | None = None  # how many to show
    cursor: int | None = None  # the chosen row, while the list is open
    notes: list[str] = field(default_factory=list)


def draw(screen: ScreenState) -> None:
    text = "\n\n".join(_exercise_page(screen) if screen.cursor is None else _list_page(screen))
    if sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
        click.clear()
    else:
        text = f"\n{text}"
    terminal.say(wrap(text))


def _exercise_page(screen: ScreenState) -> Iterator[str]:
    result = screen.result
    if screen.lesson:
        yield screen.lesson
    elif result is None:
        yield f"{style(screen.exercise.name, bold=True)}: {screen.exercise.title}"
        yield "Grading..."
    elif screen.is_explaining and result.status == Status.FAILED:
        yield _explanation_block(screen.explanation, result)
    else:
        yield from _result_blocks(screen, result)
    if screen.hints is not None:
        yield render_hints(screen.exercise, screen.hints)
    yield from (f"{style('Note:', 'yellow')} {note}" for note in screen.notes)
    e = "back" if screen.is_explaining else "explain"
    graded = f", graded at {screen.graded_at}" if result else ""
    yield (
        style(f"Watching {screen.files}{graded}. {listing.tally(screen.progress)}.", dim=True)
        + f"\n{_keys(e=e, h='hint', s='show the lesson', n='next', l='list', q='quit')}"
    )


def _result_blocks(screen: ScreenState, result: ExerciseResult) -> Iterator[str]:
    failing = [check for check in result.checks if check.status != Status.PASSED]
    checks = plural(len(result.checks), "check")
    if result.status == Status.PASSED:
        yield render_exercise(result)
        solved = style(f"Solved! All {checks} passed.", "green", bold=True)
        if screen.scope == "visible":
            solved += "\nHidden checks will count too when you hand in."
        if upcoming := next_up(screen.progress, screen.exercise):
            yield f"{solved}\nPress n for {upcoming.name}: {upcoming.title}"
        else:
            yield f"{solved}\nThat was the last one. Well done!"
    elif result.status == Status.FAILED and (result.started or result.score):
        first = next((check for check in failing if check.status != Status.BLOCKED), failing[0])
        yield render_exercise(replace(result, checks=[first])).rstrip()
        yield f"{len(result.checks) - len(failing)} of {checks} passed."
    else:
        yield render_exercise(result, failures=1).rstrip()
        if result.status == Status.FAULT:
            yield f"{who_is_at_fault([result]).capitalize()} here. {after_a_fault([result])}"


def _explanation_block(explanation: Explanation | None, result: ExerciseResult) -> str:
    if explanation is None:
        return "Stepping through your code..."
    from grader.reports.explanation import render_explanation

    rows = shutil.get_terminal_size().lines - _ROWS_AROUND_THE_STEPS
    return render_explanation(explanation, result, most_steps=max(rows, _FEWEST_STEPS))


def _list_page(screen: ScreenState) -> Iterator[str]:
    cursor = screen.cursor or 0
    rows = listing.rows(screen.progress, screen.progress[cursor].exercise)
    size = shutil.get_terminal_size()
    room = max(size.lines - _ROWS_AROUND_THE_LIST, 3) if sys.stdout.isatty() else len(rows)
    top = max(min(cursor - room // 2, len(rows) - room), 0)
    yield style(listing.tally(screen.progress), bold=True)
    yield "\n".join(rows[top : top + room])
    yield _keys(**{"up/down": "move", "Enter": "choose", "l": "back", "q": "quit"})


def _keys(**meanings: str) -> str:
    return "   ".join(f"{style(key, 'cyan', bold=True)} {does}" for key, does in meanings.items())
