"""Group a class's mistakes by behaviour: the same first failing check, with the same result."""

from __future__ import annotations

import ast
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from grader.model.results import CheckResult, ExerciseResult
from grader.model.sources import Sources
from grader.model.statuses import ImportFailure, Status
from grader.reports.remarks import is_not_started
from grader.submissions.students import Student
from grader.util.digests import digest
from grader.util.spreadsheet import Cell, Verbatim, to_csv
from grader.util.syntax import parse_or_empty
from grader.util.text import shorten

FILE = "mistakes.csv"
_COLUMNS = ("exercise", "group", "count", "check", "got", "students")
_LONGEST_TEXT = 300
_EXAMPLE_LINES, _EXAMPLE_WIDTH = 20, 120


class Cause(StrEnum):
    """What kept the code from answering. The values are the words that the instructor reads."""

    SYNTAX_ERROR = "syntax error"
    STOPS_ON_IMPORT = "stops on import"
    MISSING_NAME = "missing function or name"
    TIMEOUT = "timeout"
    CRASH = "crash or broken limit"


def cause_of_failure(check: CheckResult) -> Cause | None:
    """Return None if the code answered, whether with a value or with an exception."""
    if check.status == Status.TIMEOUT:
        return Cause.TIMEOUT
    if check.status == Status.MISSING:
        return Cause.MISSING_NAME
    if check.import_failure:
        is_syntax = check.import_failure is ImportFailure.SYNTAX
        return Cause.SYNTAX_ERROR if is_syntax else Cause.STOPS_ON_IMPORT
    return Cause.CRASH if check.status == Status.ERROR and not check.got else None


class Mistake(NamedTuple):
    """How an answer first goes wrong. Its texts are cut short, so that a class's mistakes fit."""

    key: str  # the same for two answers exactly if they are in one group, in any run
    exercise: str
    check: str  # its id
    title: str
    call: str
    expected: str
    got: str  # a value, an exception, a `Cause`, or else what the check said


def mistake_of(result: ExerciseResult) -> Mistake | None:
    """Return None unless the result is a wrong attempt. Pass a result that hides nothing."""
    check = _first_failure(result)
    if check is None:
        return None
    got = str(cause_of_failure(check) or check.got or check.message or check.status)
    texts = check.call or "", check.expected or "", got
    key = digest(result.name, check.id, texts)[:16]
    call, expected, got = (shorten(text, _LONGEST_TEXT) for text in texts)
    return Mistake(key, result.name, check.id, check.title, call, expected, got)


def _first_failure(result: ExerciseResult) -> CheckResult | None:
    if result.status != Status.FAILED or is_not_started(result):
        return None
    return next(iter(result.failures), None)


class Example(NamedTuple):
    """A few lines of one student's code."""

    student: Student
    place: str
    code: str
    is_cut: bool


@dataclass(slots=True)
class Group:
    """The students who made one mistake."""

    mistake: Mistake
    students: list[Student] = field(default_factory=list)
    example: Example | None = None  # from the shortest answer
    shortest: tuple[int, str] | None = None  # that answer's size, and its student's label
    advice: Counter[str] = field(default_factory=Counter)  # how many of them were given each


class Groups:
    """A class's mistakes. The order in which the students are added changes nothing."""

    def __init__(self) -> None:
        self._groups: dict[str, Group] = {}

    def add(self, student: Student, result: ExerciseResult, sources: Sources) -> None:
        mistake, check = mistake_of(result), _first_failure(result)
        if mistake is None or check is None:
            return
        group = self._groups.setdefault(mistake.key, Group(mistake))
        group.students.append(student)
        group.advice.update(each.advice for each in result.checks if each.advice)
        size = sum(map(len, sources.answer.values())), student.label
        if group.shortest is None or size < group.shortest:
            example = example_of(student, sources, check.call or "", check.file, check.line)
            group.shortest, group.example = size, example

    def largest_first(self) -> list[Group]:
        for group in self._groups.values():
            group.students.sort(key=lambda student: student.label)
        return sorted(self._groups.values(), key=lambda g: (-len(g.students), g.mistake[1:]))


def render(groups: Sequence[Group]) -> bytes:
    """Write `mistakes.csv`. A group's number is its place in the list, as on the dashboard."""
    return to_csv([list(map(Verbatim, _COLUMNS)), *_rows(groups)])


def _rows(groups: Iterable[Group]) -> Iterator[list[Cell]]:
    for number, group in enumerate(groups, 1):
        mistake, labels = group.mistake, [student.label for student in group.students]
        yield [mistake.exercise, number, len(labels), mistake.check, mistake.got, "; ".join(labels)]


def example_of(
    student: Student, sources: Sources, call: str, path: str | None = None, line: int | None = None
) -> Example | None:
    """Quote the function that failed or was called. Without one, quote the start of the file."""
    files = [file for file in sources.origins if file in sources.files]
    blamed = [file for file in sources.files if sources.path_in_submission(file) == path]
    line = line if blamed else None
    called = call.partition("(")[0].rpartition(".")[2]
    for file in blamed or files:
        if span := _function_in(sources.files[file], called, line):
            return _quote(student, sources, file, span, line)
    for file in (blamed or files)[:1]:
        last = sources.files[file].rstrip().count(b"\n") + 1
        return _quote(student, sources, file, (1, last), line)
    return None


def _function_in(code: bytes, name: str, line: int | None) -> tuple[int, int] | None:
    """Return the first and last line of the function that holds `line`, or else has this name."""
    body = parse_or_empty(code).body
    methods = [part for each in body if isinstance(each, ast.ClassDef) for part in each.body]
    for node in reversed([*body, *methods]):  # a later definition replaces an earlier one
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first, last = node.lineno, node.end_lineno or node.lineno
            if first <= line <= last if line else node.name == name:
                return first, last
    return None


def _quote(
    student: Student, sources: Sources, file: str, span: tuple[int, int], line: int | None
) -> Example:
    first = max(span[0], min(line or 0, span[1]) - _EXAMPLE_LINES + 3)
    last = min(span[1], first + _EXAMPLE_LINES - 1)
    lines = sources.files[file].split(b"\n", last)[first - 1 : last]
    code = "\n".join(each.decode(errors="replace")[:_EXAMPLE_WIDTH].rstrip() for each in lines)
    is_cut = (first, last) != span or any(len(each) > _EXAMPLE_WIDTH for each in lines)
    return Example(student, sources.where(file, first), textwrap.dedent(code), is_cut)
