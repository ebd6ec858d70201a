"""Recover from a failed assertion what was compared, and the author's own message."""

from __future__ import annotations

import ast
import linecache
import re
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import pytest

from grader.explain.evidence import Comparison

_UNITTEST_OPERATORS = {
    "assertEqual": ("==", "first", "second"),
    "assertIs": ("is", "expr1", "expr2"),
    "assertIn": ("in", "member", "container"),
    "assertNotEqual": ("!=", "first", "second"),
}
_NAMES_AN_EXPECTATION = re.compile(r"expect|want|correct|oracle", re.IGNORECASE)


class Assertion(NamedTuple):
    """The parts of a failed assertion that help to explain it."""

    message: str = ""  # the author's own words
    source: str = ""  # the condition that did not hold
    comparison: Comparison | None = None
    expected_side: int | None = None  # 0 or 1, where the source makes it plain
    should_raise: str = ""
    details: str = ""  # the test framework's words, for when there is nothing better


def read_assertion(
    error: BaseException,
    comparison: Comparison | None,
    is_course_file: Callable[[str], bool],
) -> Assertion:
    """Take a failed assertion apart.

    `comparison` is the last one that pytest reported, and may belong to an earlier assert.
    """
    text = str(error)
    frames = list(traceback.walk_tb(error.__traceback__))
    if isinstance(error, pytest.fail.Exception):
        if text.startswith("DID NOT RAISE"):
            names = re.findall(r"(\w+)(?:'>|,|\)|$)", text.removeprefix("DID NOT RAISE"))
            return Assertion(should_raise=" or ".join(names) or "an exception")
        return Assertion(message=text)
    for frame, _ in frames:
        name = frame.f_code.co_name
        if frame.f_globals.get("__name__") == "unittest.case" and name.startswith(("assert", "__")):
            return _from_unittest(name, frame.f_locals, text)
    frame, line = frames[-1]
    file = frame.f_code.co_filename
    statement = _assert_at(file, line) if is_course_file(file) else None
    if statement is None:
        return Assertion(message=text)
    message = text.rpartition("\nassert ")[0].replace("\n  ", "\n") if statement.msg else ""
    test = statement.test
    if not (isinstance(test, ast.Compare) and len(test.ops) == 1):
        return Assertion(message, ast.unparse(test))
    sides = [_looks_expected(side) for side in (test.left, test.comparators[0])]
    side = sides.index(True) if sides.count(True) == 1 else None
    return Assertion(message, ast.unparse(test), comparison, side)


def _from_unittest(method: str, names: dict[str, Any], text: str) -> Assertion:
    if found := re.match(r"(.+?) not raised", text):
        return Assertion(should_raise=found[1])
    message = str(names.get("msg") or "")
    if method in _UNITTEST_OPERATORS:
        operator, left, right = _UNITTEST_OPERATORS[method]
        return Assertion(message, comparison=(operator, names[left], names[right]))
    return Assertion(details=text)


def _assert_at(file: str, line: int) -> ast.Assert | None:
    for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
            return node
    return None


def _looks_expected(node: ast.expr) -> bool:
    if isinstance(node, ast.Name):
        return bool(_NAMES_AN_EXPECTATION.search(node.id))
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))
