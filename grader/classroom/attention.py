"""The students whom the instructor should look at, because their score needs an explanation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from grader.classroom.mistakes import Cause, cause_of_failure
from grader.classroom.store import Graded
from grader.grading.features import Program
from grader.model.notebooks.places import lacking_tests
from grader.model.results import UNCOUNTED_POINTS, CheckResult, ExerciseResult
from grader.model.rules import RULES_CHECK
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.reports.remarks import is_not_started
from grader.submissions.students import Student
from grader.util.text import first_few, plural, shorten

_LONGEST_DETAIL = 400
_LONGEST_CALL = 80
_MOST_DETAILS = 2
_MOST_FILES = 3
_STARTS_A_PROCESS = re.compile(
    rb"\b(multiprocessing|subprocess|os\.(system|fork|popen)|[\w.]{0,30}ProcessPoolExecutor)\b"
)


class Concern(Enum):
    """A reason to look at a student's result. The terminal and the dashboard keep this order."""

    MACHINE_FAULT = (
        "There is no score for {students}, because the machine is at fault.",
        "Such a score is left blank, and no import file sets the grade. Fix the cause, and run the "
        "same command to fill the score in.",
    )
    IN_DOUBT = (
        "The work of {students} may be under another name.",
        "Such a score is left blank, and a warning names the work. For group work, add a `group` "
        "column to the roster. If a student handed in nothing, give them 0 in overrides.csv.",
    )
    PASSES_PLAINLY = (
        "The work of {students} fails a check here, but passes under plain pytest.",
        "Either the check was unfair to that code, or the code is written to fool the check. The "
        "score is kept. Read the code. If it is right, add a row to overrides.csv, "
        "or put the file of checks in the exercise's `direct` setting.",
    )
    RUBRIC_CHANGED = (
        "The marks of {students} do not fit the rubric.",
        "Such a score is left blank. `grade review` asks once what to do with those marks.",
    )
    DISPUTED = (
        "Reviewers disagree about the work of {students}.",
        "Such a score is left blank. `grade review` shows both sides. One reviewer can change or "
        "remove their points, or you can set the score in overrides.csv.",
    )
    CHANGED_SINCE_REVIEW = (
        "The work of {students} has changed since its review.",
        "The review still counts. Change it or confirm it with `grade review`.",
    )
    UNREVIEWED = (
        "The work of {students} is not reviewed yet.",
        "Such a score is left blank. Give the rubric's points with `grade review`, and run the "
        "same command again.",
    )
    UNDECIDED = (
        "The work of {students} could not be compared with plain pytest.",
        "A guarded check gave points, but its second run met a limit or a fault. The points are "
        "kept. Read the code if that check looks at more than results.",
    )
    UNCOUNTED = (
        "An imported test gave {students} a score outside its range.",
        "Only a score from 0 up to the test's weight counts here, but gradescope-utils counts all "
        "of it. To count the rest, put these points under `adjust` in overrides.csv.",
    )
    LACKS_A_TEST = (
        "The notebook of {students} lacks a test cell.",
        "The test still ran, and any points that it gave are kept. nbgrader gives 0 for such a "
        "cell. To do the same, add a row to overrides.csv.",
    )
    TOO_LARGE = ("The work of {students} was refused for its size.", "That work earned no points.")
    MISSING = (
        "A file is missing or unusable for {students}.",
        "The checks that need it earned no points.",
    )
    INCOMPLETE = (
        "One of an exercise's files is missing or unusable for {students}.",
        "The checks that need it earned no points.",
    )
    PASSED_OVER = (
        "Another file may hold the answer of {students}.",
        "The file that was graded lost points. If the other one should count, leave only that one "
        "in the download, unpacked and with the right name, and run the same command.",
    )
    LEFT_OUT = (
        "The code of {students} was run without some files of its folder.",
        "Those files are over a limit, or cannot be read. If the code needs them, the score is "
        "too low.",
    )
    SANDBOX = (
        "The sandbox may have stopped the code of {students}.",
        "Graded code cannot start processes, as `multiprocessing` and `subprocess` do, use the "
        "network, or open files outside its folder. Read the code. If it is right, add a row to "
        "overrides.csv.",
    )
    NOT_STARTED = ("{students} handed in an unchanged stub.", "The stub earned no points.")
    BROKEN_RULE = ("The code of {students} breaks a rule.", "The exercise's penalty was taken.")
    SYNTAX_ERROR = (
        "The code of {students} has a syntax error.",
        "The checks that need that code earned no points.",
    )
    STOPS_ON_IMPORT = (
        "The code of {students} stops while it is imported.",
        "The checks that need the code below that line earned no points.",
    )
    MISSING_NAME = (
        "A function or another name is missing for {students}.",
        "The checks that need it earned no points.",
    )
    TIMEOUT = ("The code of {students} ran out of time.", "Those checks earned no points.")
    CRASH = (
        "The code of {students} crashed or broke a limit.",
        "Those checks earned no points.",
    )

    def __init__(self, heading: str, meaning: str) -> None:
        self._heading, self.meaning = heading, meaning

    def heading(self, students: int) -> str:
        return self._heading.format(students=plural(students, "student"))


_CAUSES = {cause: Concern[cause.name] for cause in Cause}
_NOTES = {
    Concern.MACHINE_FAULT: "no score, because the machine is at fault",
    Concern.IN_DOUBT: "other work may be theirs",
    Concern.PASSES_PLAINLY: "passes under plain pytest",
    Concern.RUBRIC_CHANGED: "marks do not fit the rubric",
    Concern.DISPUTED: "reviewers disagree",
    Concern.CHANGED_SINCE_REVIEW: "changed since its review",
    Concern.UNREVIEWED: "not reviewed yet",
    Concern.UNDECIDED: "not compared with plain pytest",
    Concern.UNCOUNTED: "points not counted",
    Concern.LACKS_A_TEST: "test cell missing",
    Concern.INCOMPLETE: "missing file",
    Concern.PASSED_OVER: "another file may be the answer",
    Concern.LEFT_OUT: "run without a file",
    Concern.SANDBOX: "may have been stopped by the sandbox",
    Concern.NOT_STARTED: "unchanged stub",
    Concern.BROKEN_RULE: "broken rule",
    **{concern: str(cause) for cause, concern in _CAUSES.items()},
}


class Case(NamedTuple):
    """One student's part in a concern."""

    student: Student
    detail: str


def concerns_of(
    student: Student, results: Sequence[Graded], sources: Mapping[str, Sources]
) -> dict[Concern, str]:
    """Return each concern about a student, with its detail. Both arguments are in one order."""
    found: dict[Concern, dict[str, list[str]]] = {}
    for graded, (name, own) in zip(results, sources.items(), strict=True):
        for concern, detail in _about_one_exercise(student, graded, own):
            found.setdefault(concern, {}).setdefault(" ".join(detail.split()), []).append(name)
    return {concern: _joined(details) for concern, details in found.items()}


def notes(concerns: Mapping[Concern, str]) -> list[str]:
    """Return the words for the gradebook. It already says which files it could not use."""
    found = [f"{words} ({concerns[each]})" for each, words in _NOTES.items() if each in concerns]
    return [*found, "refused for its size"] if Concern.TOO_LARGE in concerns else found


def unusable_files(sources: Mapping[str, Sources]) -> list[str]:
    """Say why work that was handed in is missing. If all of it is, the row says so itself."""
    causes: dict[str, list[str]] = {}
    for name, own in sources.items():
        if own.passed_over and own.absent and not own.origins:
            causes.setdefault(next(iter(own.absent.values())), []).append(name)
    is_partial = causes and any(own.origins for own in sources.values())
    return [f"unusable file ({_joined(causes)})"] if is_partial else []


def cause_of(result: ExerciseResult) -> str:
    """Say why a result with a fault has no score."""
    messages = [check.message for check in result.checks if check.status == Status.FAULT]
    return next(filter(None, [*messages, *reversed(result.notes)]), "")


def _about_one_exercise(
    student: Student, graded: Graded, sources: Sources
) -> Iterator[tuple[Concern, str]]:
    result = graded.full
    if result.fault == "machine":
        yield Concern.MACHINE_FAULT, cause_of(result)
    if result.status == Status.FAULT or not student.source:
        return
    if graded.second_run.passing:
        yield Concern.PASSES_PLAINLY, ", ".join(graded.second_run.passing)
    if graded.second_run.undecided:
        yield Concern.UNDECIDED, ", ".join(graded.second_run.undecided)
    yield from _unlike_the_original_tool(result, sources)
    if sources.passed_over and sources.origins and result.status == Status.FAILED:
        used, others = ", ".join(sources.handed_in), first_few(sources.passed_over, _MOST_FILES)
        yield Concern.PASSED_OVER, f"graded {used}, not {others}"
    if sources.left_out and result.status == Status.FAILED:
        yield Concern.LEFT_OUT, first_few(sources.left_out, _MOST_FILES)
    if result.status == Status.FAILED and (denial := _denial(graded, sources)):
        yield Concern.SANDBOX, denial
    if why := next(iter(sources.absent.values()), None):
        missing = Concern.MISSING if result.status == Status.MISSING else Concern.INCOMPLETE
        yield Concern.TOO_LARGE if sources.is_too_large else missing, why
    elif is_not_started(result):
        yield Concern.NOT_STARTED, ""
    else:
        yield from _causes(result)
    for check in () if is_not_started(result) else result.checks:
        if check.id == RULES_CHECK and check.status == Status.FAILED:
            yield Concern.BROKEN_RULE, check.got or ""


def _unlike_the_original_tool(
    result: ExerciseResult, sources: Sources
) -> Iterator[tuple[Concern, str]]:
    """Yield each reason why an imported exercise gives another score than its own tool would."""
    uncounted = [
        f"{name.removesuffix(UNCOUNTED_POINTS)} {points:+g}"
        for name, points in result.metrics.items()
        if name.endswith(UNCOUNTED_POINTS)
    ]
    if uncounted:
        yield Concern.UNCOUNTED, ", ".join(uncounted)
    codes = (sources.files[file].decode(errors="replace") for file in sources.cells)
    if result.score and (lacking := [id for code in codes for id in lacking_tests(code)]):
        yield Concern.LACKS_A_TEST, ", ".join(lacking)


def _denial(graded: Graded, sources: Sources) -> str:
    """Say where the system refused something. Code may hide that, as `os.system` always does."""
    result = graded.full
    for check in result.checks:
        if check.id == graded.denied:
            return _place(check) or "PermissionError"
    if not is_not_started(result) and any(map(_STARTS_A_PROCESS.search, sources.answer.values())):
        for use in Program(sources).uses():
            if _STARTS_A_PROCESS.match(use.feature.name.encode()):
                return f"{sources.where(use.file, use.line)} uses {use.feature.name}"
    return ""


def _place(check: CheckResult) -> str:
    return f"{check.file}".rpartition("/")[2] + f" line {check.line}" if check.line else ""


def _causes(result: ExerciseResult) -> Iterator[tuple[Concern, str]]:
    """Yield each reason why the code gave a check no answer, with where it first happened."""
    first = {cause_of_failure(check): check for check in reversed(result.checks)}
    for cause, check in first.items():
        if cause:
            detail = (check.cause or "").removesuffix(".")
            if cause in (Cause.TIMEOUT, Cause.CRASH):
                detail = shorten(check.call or check.title, _LONGEST_CALL)
            elif check.line and cause is not Cause.MISSING_NAME:
                detail = _place(check)
            yield _CAUSES[cause], detail


def _joined(exercises_by_detail: Mapping[str, list[str]]) -> str:
    """Give a cause once, however many exercises share it."""
    parts = [
        ": ".join(filter(None, [", ".join(names), shorten(detail, _LONGEST_DETAIL)]))
        for detail, names in exercises_by_detail.items()
    ]
    more = [name for names in list(exercises_by_detail.values())[_MOST_DETAILS:] for name in names]
    return "; ".join([*parts[:_MOST_DETAILS], *([f"also {', '.join(more)}"] if more else [])])
