"""Turn the exception that ended a check into a status, and an explanation for a beginner."""

from __future__ import annotations

import os
import re
import unittest
from contextlib import suppress
from itertools import takewhile
from typing import Any

import pytest

from grader.explaining.words import differences, tables, values
from grader.explaining.words.abort import Abort
from grader.explaining.words.assertions import Assertion, expected_of, read_assertion
from grader.explaining.words.errors import describe_error, is_denial
from grader.explaining.words.evidence import NO_RESULT, Evidence, Use, UseKind
from grader.explaining.words.pitfalls import pitfalls
from grader.explaining.words.returns import why_none
from grader.model.backends import PartialCredit
from grader.model.outcomes import Outcome
from grader.model.sources import Trace
from grader.model.stand_ins import stand_in_type
from grader.model.statuses import Status
from grader.util.text import labelled, printable, shorten

_MOST_CHARACTERS = 6000
_EARLIER_CALLS = 8
_LABELS = {UseKind.CALL: "call", UseKind.READ: "name", UseKind.SCRIPT: "run"}
_EXPECTATIONS = {
    "in": "one of",
    "not in": "none of",
    "!=": "anything but",
    "is not": "anything but",
    "<": "less than",
    "<=": "at most",
    ">": "more than",
    ">=": "at least",
    "about": "about",
    "contains": "something that contains",
    "lacks": "something without",
    "startswith": "text that starts with",
    "endswith": "text that ends with",
    "has the items of": "in any order, the items of",
    "is a": "a value of the type",
}
_BEFORE_ANY_USE = "The check failed before it used the student's code, so the course is at fault."
_DENIED = "The check itself tried something that is not allowed, so the course is at fault."
# The same comparison, read from right to left.
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "in": "contains", "not in": "lacks"}


def explain(error: BaseException, evidence: Evidence) -> Outcome:
    """Return the outcome of a check that ended with `error`. All of its text is printable."""

    notes = [str(note) for note in getattr(error, "__notes__", ())]
    while isinstance(error, BaseExceptionGroup) and not evidence.raised_by_student(error):
        error = error.exceptions[0]  # Hypothesis wraps a failure that does not repeat
    explanation = _Explanation(evidence)
    try:
        outcome = explanation.of(error)
    except (Exception, Abort):  # showing a student's value can raise anything
        outcome = Outcome(error.status if isinstance(error, Abort) else Status.FAILED)
        explanation.lines = [f"The check ended with {type(error).__name__}."]
    if outcome.status == Status.FAILED and not outcome.call:
        explanation.lines += [note for note in notes if not evidence.raised_by_student(error)]
    said = "\n".join(filter(None, explanation.lines))
    outcome.behaviour = outcome.behaviour or said
    outcome.message = "\n".join([said, *explanation.pitfalls(outcome, said)])
    for field in ("message", "behaviour", "call", "expected", "got", "file", "call_output"):
        if text := getattr(outcome, field):
            setattr(outcome, field, printable(shorten(text, _MOST_CHARACTERS)))
    return outcome


class _Explanation:
    """Collects the lines of one message, and the fields of the outcome that go with them."""

    def __init__(self, evidence: Evidence) -> None:
        self.lines: list[str] = []
        self._evidence, self._calls = evidence, evidence.uses
        self._last = self._calls[-1] if self._calls else None
        self._outcome = Outcome(Status.FAILED)
        self._trace: Trace = []
        self._is_a_program = bool(self._last and self._last.kind is UseKind.SCRIPT)

    def of(self, error: BaseException) -> Outcome:
        outcome, evidence, course = self._outcome, self._evidence, self._evidence.course
        if isinstance(error, Abort):
            if error.is_about_a_call:
                self._show_unfinished_call(error)
            self._stopped(error.status, error.message, error.trace)
            outcome.import_failure, outcome.cause = error.import_failure, error.cause
            outcome.was_denied = error.was_denied
        elif raised := evidence.raised_by_student(error):
            kind = type(error).__name__
            message = describe_error(evidence.sources, kind, *raised)
            outcome.was_denied = is_denial(kind, raised.text)
            self._show_unfinished_call(error)
            self._stopped(
                Status.ERROR, f"Your code raised {message}", raised.trace, values.raised(kind)
            )
        elif isinstance(error, pytest.FixtureLookupError) or not evidence.has_used_the_code:
            outcome.status = Status.FAULT
            cause = f"{course.place_of(error) or course.folder}: {_summary(error)}"
            line = os.path.basename(course.place_of(error) or "A check")
            outcome.cause = printable(f"{line}: {_summary(error)}")
            is_denied = isinstance(error, PermissionError)
            self.lines = [_DENIED if is_denied else _BEFORE_ANY_USE, cause]
        elif isinstance(error, PartialCredit):
            outcome.credit, self.lines = error.fraction, [str(error)]
        elif isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | unittest.SkipTest):
            self.lines = [f"The check was skipped as it ran, which counts as failing: {error}"]
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            self._assertion(
                read_assertion(error, evidence.comparison, course.is_course_file, self._calls)
            )
        else:
            self._show_result(self._last)
            place = os.path.basename(course.place_of(error) or "")
            place = f" ({place})" if place else ""
            self.lines.append(f"The check could not go on with that{place}: {_summary(error)}")
        if outcome.status == Status.FAILED and evidence.script_error:
            self.lines.append(f"The program stopped with {evidence.script_error.description}")
            outcome.was_denied = evidence.script_error.was_denied
        return outcome

    def pitfalls(self, outcome: Outcome, said: str) -> list[str]:
        """Point to the doubtful lines in the code that this check has used."""
        if outcome.status not in (Status.FAILED, Status.ERROR) or not self._last:
            return []
        calls = self._calls if any(call.is_on_an_object for call in self._calls) else [self._last]
        used = {*(call.name for call in calls), *(function for _, _, function in self._trace)}
        try:
            return pitfalls(self._evidence.sources, None if self._is_a_program else used, said)
        except RecursionError:  # an expression is nested too deeply to quote
            return []

    def _show_unfinished_call(self, error: BaseException) -> None:
        if self._last and self._last.result is NO_RESULT:
            self._show_call(self._last)
            expected = expected_of(self._last, error, self._evidence.course.is_course_file)
            self._outcome.expected = expected or None
            self._row("expected", expected)

    def _stopped(self, status: Status, message: str, trace: Trace, got: str = "") -> None:
        outcome, self._trace = self._outcome, trace
        outcome.status = status
        outcome.got = got or None
        if outcome.call or got:
            outcome.behaviour = values.behaviour_of(outcome.call, got or status)
        self.lines.append(message)
        if trace:
            outcome.file, outcome.line, _ = trace[-1]

    def _assertion(self, assertion: Assertion) -> None:
        self.lines.append(assertion.message)
        if assertion.should_raise:
            kind = (
                "an exception" if assertion.should_raise == "Exception" else assertion.should_raise
            )
            self._show_result(self._last, f"it to raise {kind}")
            if not self._last:
                self.lines.append(f"Your code should have raised {kind}.")
        elif assertion.comparison:
            self._comparison(assertion)
        elif assertion.message and not assertion.source and len(self._calls) > 1:
            # `pytest.fail` after many calls judges them all, not the last.
            self._outcome.behaviour = assertion.message
        else:
            self._show_result(self._last)
            if not assertion.message:
                self._row("not true", assertion.source)
            self.lines.append(assertion.details)
        if self._is_a_program and assertion.message:
            # A script's prompts are its author's own, so its output does not identify the mistake.
            self._outcome.behaviour = values.behaviour_of(self._outcome.call, assertion.message)

    def _comparison(self, assertion: Assertion) -> None:
        assert assertion.comparison
        operator, *sides = assertion.comparison
        is_in_a_text = operator in ("in", "not in") and type(sides[1]) is str
        call, got_side = self._source_of(sides, assertion.expected_side)
        if call:
            self._show_call(call)
        else:
            self._show_related_use(assertion)
            if not (assertion.message and self._is_a_program):
                self._row("not true", assertion.source)
            if is_in_a_text and assertion.expected_side is None:
                got_side = 1
            elif assertion.expected_side is None and operator in _REVERSED and assertion.source:
                # Either side may be the student's.
                self._row("that is", f"{values.show(sides[0])} {operator} {values.show(sides[1])}")
                return
        got, expected = sides[got_side], sides[1 - got_side]
        operator = _REVERSED.get(operator, operator) if got_side else operator
        if operator == "in" and type(expected) in (list, tuple, set) and len(expected) == 1:
            (expected,), operator = expected, "=="
        self._show_both(operator, expected, got)
        if call:
            self._note_result(call)
            if expected is not None or operator not in ("==", "is"):
                self._explain_none(call, expected)
        self.lines.append(_difference(operator, expected, got, assertion))

    def _show_both(self, operator: str, expected: Any, got: Any) -> None:
        outcome, column = self._outcome, None
        output = self._last.result if self._last and self._is_a_program else NO_RESULT
        is_shown = (
            outcome.got
            and output is not NO_RESULT
            and type(got) is str
            and got.strip() == output[0].strip()
        )
        if operator in ("==", "is"):
            outcome.expected, outcome.got, column = differences.aligned(expected, got)
        elif operator == "is not" and not isinstance(expected, type(None) | bool):
            outcome.expected = "two separate objects"
            outcome.got = f"the very same object twice: {values.show(got)}"
        else:
            wanted = _type_names(expected) if operator == "is a" else values.show(expected)
            outcome.expected, outcome.got = f"{_EXPECTATIONS[operator]} {wanted}", values.show(got)
        self._row("expected", outcome.expected)
        if column is not None or not is_shown:
            self._row("got", outcome.got)
        if column is not None:
            self._row("", " " * column + "^")

    def _show_related_use(self, assertion: Assertion) -> None:
        """Show the last use, from which a compared value probably comes."""
        last, count = self._last, len(self.lines)
        self._show_result(last)
        is_a_read = last and last.kind is UseKind.READ and assertion.source
        if last and is_a_read and last.name not in re.findall(r"\w+", assertion.source):
            del self.lines[count:]  # it would suggest that this attribute is wrong
            self._outcome.call = None

    def _source_of(self, sides: list[Any], expected_side: int | None) -> tuple[Use | None, int]:
        """Find which side of a comparison is the student's answer, and to which call."""
        candidates = (0, 1) if expected_side is None else (1 - expected_side,)
        for call in reversed(self._calls):
            for side in candidates:
                if sides[side] is call.result:
                    return call, side
            candidates = candidates[:1]
            if call.result is NO_RESULT:
                break
        return None, candidates[0]

    def _show_result(self, call: Use | None, expected: str | None = None) -> None:
        if call is None:
            return
        outcome = self._outcome
        self._show_call(call)
        if expected:
            outcome.expected = expected
            self._row("expected", expected)
        if call.result is NO_RESULT:
            return
        if call.kind is UseKind.SCRIPT:
            outcome.got = values.show(call.result[0])
            self._row("output", outcome.got)
        else:
            outcome.got = values.show(call.result)
            self._row("returned" if call.kind is UseKind.CALL else "was", outcome.got)
        if expected and stand_in_type(call.result):  # all that matters is that it did not raise
            outcome.behaviour = values.behaviour_of(outcome.call, "object")
        else:
            self._note_result(call)
        if not call.is_on_an_object and not expected:
            self._explain_printing(call)

    def _note_result(self, call: Use, *, has_printed: bool = False) -> None:
        outcome, result = self._outcome, values.comparable(call.result)
        outcome.behaviour = values.behaviour_of(outcome.call, result, has_printed=has_printed)

    def _show_call(self, call: Use) -> None:
        if call.is_on_an_object:
            before = takewhile(lambda each: each is not call, self._calls)
            calls = [each for each in before if each.kind is UseKind.CALL]
            for index, earlier in enumerate(calls[-_EARLIER_CALLS:]):
                self._row("" if index else "after", shorten(earlier.statement(), 200))
        self._outcome.call = call.expression()
        self._row(_LABELS[call.kind], self._outcome.call)
        if call.kind is UseKind.CALL and call.have_others_printed:
            self._outcome.call_output = call.printed

    def _explain_none(self, call: Use, expected: Any) -> None:
        if call.result is not None or call.kind is not UseKind.CALL:
            return
        printed = call.printed.strip()
        self._note_result(call, has_printed=bool(printed))
        forms = (expected if type(expected) is str else "", values.show(expected))
        has_printed_it = bool(printed) and printed.splitlines()[-1].strip() in forms
        self.lines.append(
            why_none(self._evidence.sources, call.name, has_printed_it, bool(printed))
        )

    def _explain_printing(self, call: Use) -> None:
        """The check may not be about the result, so None may be right."""
        if call.result is None and call.kind is UseKind.CALL and call.printed.strip():
            self._note_result(call, has_printed=True)
            self.lines.append(
                "It printed something but returned None. If it should give an answer, use "
                "`return` instead of `print`."
            )

    def _row(self, label: str, text: str) -> None:
        if text:
            self.lines.append(labelled(label, text))


def _difference(operator: str, expected: Any, got: Any, assertion: Assertion) -> str:
    if operator == "==" and (assertion.options or assertion.details):
        with suppress(TypeError, ValueError):  # the values are too unlike to compare item by item
            if said := tables.difference(expected, got, assertion.options):
                return said
        return "" if got is None else assertion.details
    if operator in ("==", "is"):
        return differences.difference(expected, got)
    if operator in ("contains", "startswith", "endswith") and type(expected) is type(got) is str:
        return differences.near_miss(expected, got)
    return ""


def _type_names(kinds: Any) -> str:
    each = kinds if type(kinds) is tuple else [kinds]
    return " or ".join(getattr(kind, "__name__", None) or values.show(kind) for kind in each)


def _summary(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture called {error.argname!r}"
    summary = f"{type(error).__name__}: {shorten(str(error), 1000)}"
    is_unfilled = isinstance(error, AttributeError | TypeError) and "'ellipsis'" in summary
    return f"{summary}\n{tables.UNFILLED}" if is_unfilled else summary
