"""Draw the screen of `grade watch` from a `ScreenState`."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import dataclass, field

import click
from msgspec.structs import replace

from grader.model.course import Exercise
from grader.model.explanations import Explanation, Search
from grader.model.results import ExerciseResult
from grader.model.statuses import Status
from grader.reports.remarks import after_a_fault, notes_beside, still_hidden, who_is_at_fault
from grader.reports.text import render_exercise
from grader.util import terminal
from grader.util.terminal import style
from grader.util.text import plural
from grader.workspace import listing
from grader.workspace.hints import render_hints
from grader.workspace.progress import ExerciseProgress, next_up
from grader.workspace.watch.layout import Fitted, Page, fit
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
    scroll: int = 0  # how many rows of a tall page are above the screen
    # `draw` sets these two.
    size: os.terminal_size | None = None
    fitted: Fitted = field(default_factory=lambda: Fitted([]))


def draw(screen: ScreenState) -> None:
    screen.size = size = shutil.get_terminal_size()
    page = _exercise_page(screen) if screen.cursor is None else _list_page(screen)
    if not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        terminal.say("", wrap(page.text))
        return
    height = max(size.lines - 1, 1)  # the last row holds the cursor
    screen.fitted = fit(page, size.columns, height, screen.scroll)
    screen.scroll = screen.fitted.scroll
    click.clear()
    terminal.say(*screen.fitted.rows)


def _exercise_page(screen: ScreenState) -> Page:
    top, middle, bottom = _main_blocks(screen)
    hints = "" if screen.hints is None else render_hints(screen.exercise, screen.hints)
    graded = f", graded at {screen.graded_at}" if screen.result else ""
    status = f"Watching {screen.files}{graded}. {listing.tally(screen.progress)}."
    e = "back" if screen.is_explaining else "explain"
    s = "back" if screen.lesson else "show the lesson"
    return Page(
        top,
        "\n\n".join(filter(None, [middle, hints])),
        "\n".join(filter(None, [bottom, *_notes(screen.notes)])),
        f"{style(status, dim=True)}\n{_keys(e=e, h='hint', s=s, n='next', l='list', q='quit')}",
    )


def _main_blocks(screen: ScreenState) -> tuple[str, str, str]:
    """Return the top, the middle and the bottom of the page. Only the middle may scroll."""
    result = screen.result
    if screen.lesson:
        return "", screen.lesson, ""
    if result is None:
        heading = f"{style(screen.exercise.name, bold=True)}: {screen.exercise.title}"
        return heading, "Grading...", ""
    if screen.is_explaining and result.status == Status.FAILED:
        return _explanation_blocks(screen.explanation, result)
    if result.status == Status.PASSED:
        return *_split(render_exercise(replace(result, notes=[])), 1), _solved(screen, result)
    if result.status == Status.FAILED and (result.started or result.score):
        return _failure_blocks(result)
    blame = ""
    if result.status == Status.FAULT:
        blame = f"{who_is_at_fault([result]).capitalize()} here. {after_a_fault([result])}"
    return *_split(render_exercise(result, failures=1), 1), blame


def _solved(screen: ScreenState, result: ExerciseResult) -> str:
    verdict = f"Solved! All {plural(len(result.checks), 'check')} passed."
    if any(check.status != Status.PASSED for check in result.checks):
        verdict = f"{_tally(result)} The rest is only for a bonus."
    elif result.hidden_share is not None:
        verdict = f"The {plural(len(result.checks), 'visible check')} passed."
    lines = [style(verdict, "green", bold=True)]
    if screen.scope == "visible":
        lines.append(still_hidden([result]))
    if upcoming := next_up(screen.progress, screen.exercise):
        lines.append(f"Press n for {upcoming.name}: {upcoming.title}")
    else:
        lines.append("That was the last one. Well done! To hand in, quit and run `grade submit`.")
    return "\n".join([*lines, *_notes(result.notes)])


def _failure_blocks(result: ExerciseResult) -> tuple[str, str, str]:
    failing = [check for check in result.checks if check.status != Status.PASSED]
    first = (result.failures or failing)[0]
    shown = render_exercise(replace(result, checks=[first], notes=[]))
    notes = _notes(notes_beside([first], result.notes))
    return *_split(shown, 2), "\n".join([_tally(result), *notes])


def _tally(result: ExerciseResult) -> str:
    passed = sum(check.status == Status.PASSED for check in result.checks)
    return f"{passed} of {plural(len(result.checks), 'check')} passed."


def _explanation_blocks(
    explanation: Explanation | None, result: ExerciseResult
) -> tuple[str, str, str]:
    verdict, _ = _split(render_exercise(result), 1)
    if explanation is None:
        return verdict, "Stepping through your code...", ""
    from grader.reports.explanation import render_explanation

    most_steps = max(shutil.get_terminal_size().lines - _ROWS_AROUND_THE_STEPS, _FEWEST_STEPS)
    steps = replace(explanation, suspects=[], clues=[], notes=[], search=Search.NOT_RUN)
    finding = render_explanation(replace(explanation, check=None, steps=[]), result)
    check, table = _split(render_explanation(steps, result, most_steps), 1)
    return f"{verdict}\n{check}", table, finding.replace("\n\n", "\n")


def _split(text: str, top_lines: int) -> tuple[str, str]:
    lines = text.split("\n")
    return "\n".join(lines[:top_lines]), "\n".join(lines[top_lines:]).strip("\n")


def _notes(notes: list[str]) -> list[str]:
    return [f"{style('Note:', 'yellow')} {note}" for note in notes]


def _list_page(screen: ScreenState) -> Page:
    cursor = screen.cursor or 0
    rows = listing.rows(screen.progress, screen.progress[cursor].exercise)
    size = shutil.get_terminal_size()
    room = max(size.lines - _ROWS_AROUND_THE_LIST, 3) if sys.stdout.isatty() else len(rows)
    top = max(min(cursor - room // 2, len(rows) - room), 0)
    keys = _keys(**{"up/down": "move", "Enter": "choose", "l": "back", "q": "quit"})
    tally = style(listing.tally(screen.progress), bold=True)
    return Page(tally, "\n".join(rows[top : top + room]), "", keys)


def _keys(**meanings: str) -> str:
    return "   ".join(f"{style(key, 'cyan', bold=True)} {does}" for key, does in meanings.items())
