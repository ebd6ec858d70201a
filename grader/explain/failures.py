"""Turn the exception that ended a check into a status, and an explanation for a beginner."""

from __future__ import annotations

import os
import unittest
from itertools import takewhile
from typing import Any

import pytest

from grader.explain import differences, values
from grader.explain.abort import Abort
from grader.explain.assertions import Assertion, read_assertion
from grader.explain.errors import describe_error
from grader.explain.evidence import NO_RESULT, Evidence, Use, UseKind
from grader.model.backends import PartialCredit
from grader.model.outcomes import Outcome
from grader.model.sources import Trace
from grader.model.stand_ins import stand_in_type
from grader.model.statuses import Status
from grader.util.text import printable, shorten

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
}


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
    outcome.message = "\n".join(filter(None, explanation.lines))
    outcome.behaviour = outcome.behaviour or outcome.message
    for field in ("message", "behaviour", "call", "expected", "got", "file"):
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

    def of(self, error: BaseException) -> Outcome:
        outcome, evidence, course = self._outcome, self._evidence, self._evidence.course
        if isinstance(error, Abort):
            self._stopped(error.status, error.message, error.trace, error.is_about_a_call)
        elif raised := evidence.raised_by_student(error):
            kind = type(error).__name__
            message = describe_error(evidence.sources, kind, raised.text, raised.trace)
            self._stopped(
                Status.ERROR, f"Your code raised {message}", raised.trace, True, f"raised {kind}"
            )
        elif isinstance(error, pytest.FixtureLookupError) or not evidence.has_used_the_code:
            outcome.status = Status.FAULT
            self.lines = [
                "The check failed before it used the student's code, so the course is at fault.",
                f"{course.place_of(error) or course.folder}: {_summary(error)}",
            ]
        elif isinstance(error, PartialCredit):
            outcome.credit, self.lines = error.fraction, [str(error)]
        elif isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | unittest.SkipTest):
            self.lines = [f"The check was skipped as it ran, which counts as failing: {error}"]
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            self._assertion(read_assertion(error, evidence.comparison, course.is_course_file))
        else:
            self._show_result(self._last)
            place = os.path.basename(course.place_of(error) or "the check")
            self.lines.append(f"The check could not go on with that ({place}): {_summary(error)}")
        if outcome.status == Status.FAILED and evidence.script_error:
            self.lines.append(f"The program stopped with {evidence.script_error}")
        return outcome

    def _stopped(
        self, status: Status, message: str, trace: Trace, is_about_a_call: bool, got: str = ""
    ) -> None:
        outcome = self._outcome
        outcome.status = status
        if is_about_a_call and self._last and self._last.result is NO_RESULT:
            self._show_call(self._last)
        outcome.got = got or None
        outcome.behaviour = f"{outcome.call} {got or status}" if outcome.call or got else ""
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
        if self._last and self._last.kind is UseKind.SCRIPT and assertion.message:
            # A script's prompts are its author's own, so its output does not identify the mistake.
            self._outcome.behaviour = f"{self._outcome.call} {assertion.message}"

    def _comparison(self, assertion: Assertion) -> None:
        assert assertion.comparison
        operator, *sides = assertion.comparison
        call, got_side = self._source_of(sides, assertion.expected_side)
        is_equality = operator in ("==", "is")
        if call is None or not (is_equality or got_side == 0):
            self._show_result(call or self._last)
            if assertion.message:
                return
            self._row("not true", assertion.source)
            if not is_equality:
                self._row("that is", f"{values.show(sides[0])} {operator} {values.show(sides[1])}")
                return
        else:
            self._show_call(call)
        got, expected = sides[got_side], sides[1 - got_side]
        if operator == "in" and type(expected) in (list, tuple, set) and len(expected) == 1:
            (expected,), is_equality = expected, True
        outcome = self._outcome
        outcome.expected, outcome.got, column = differences.aligned(expected, got)
        if not is_equality:
            outcome.expected = f"{_EXPECTATIONS[operator]} {values.show(expected)}"
            outcome.got, column = values.show(got), None
        self._row("expected", outcome.expected)
        self._row("got", outcome.got)
        if column is not None:
            self._row("", " " * column + "^")
        if call:
            outcome.behaviour = f"{outcome.call} {values.comparable(call.result)}"
            self._explain_none(call)
        if is_equality:
            self.lines.append(differences.difference(expected, got))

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
        is_object = expected and stand_in_type(call.result)  # all that matters is: it did not raise
        outcome.behaviour = (
            f"{outcome.call} {'object' if is_object else values.comparable(call.result)}"
        )
        if not call.is_on_an_object and not expected:
            self._explain_none(call, is_certain=False)

    def _show_call(self, call: Use) -> None:
        if call.is_on_an_object:
            before = takewhile(lambda each: each is not call, self._calls)
            calls = [each for each in before if each.kind is UseKind.CALL]
            for index, earlier in enumerate(calls[-_EARLIER_CALLS:]):
                self._row("" if index else "after", shorten(earlier.statement(), 200))
        self._outcome.call = call.expression()
        self._row(_LABELS[call.kind], self._outcome.call)

    def _explain_none(self, call: Use, is_certain: bool = True) -> None:
        if call.result is not None or call.kind is not UseKind.CALL:
            return
        if call.printed.strip():
            self._outcome.behaviour += " after printing"
            self.lines.append(
                "It printed something but returned None. Use `return` instead of `print`: a check "
                "sees only what is returned."
            )
        elif is_certain:
            self.lines.append(
                "A function returns None when it ends without reaching a `return`. Follow the path "
                "that this call takes."
            )

    def _row(self, label: str, text: str) -> None:
        if text:
            self.lines.append(f"{label + ':' if label else '':<10}{text}")


def _summary(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture called {error.argname!r}"
    return f"{type(error).__name__}: {shorten(str(error), 1000)}"
