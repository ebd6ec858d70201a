"""Notice a check that passes only because it cannot see what the student's code has changed.

`assert Item.comparisons < 20` reads a counter that only the other process raises, and
`assert TABLE == before` reads a table that only the other process could have spoilt.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType

from grader.check_process.callers import names_in, nodes_of, parts_of
from grader.check_process.names import StudentNames
from grader.remote import library_state

_READERS = frozenset({"getcwd", "cwd", "getcontext", "getstate", "environ", "getenv"})
_SET_BY_THE_GRADER = frozenset({"HOME", "TMPDIR", "TEMP", "TMP"})
_ASSERT_EQUALITY = ("assertEqual", "assertListEqual", "assertDictEqual", "assertSetEqual")
_ADDRESS = re.compile(r" at 0x\w+")


class UnseenChanges:
    """Create this right after collection, so that it sees the given files' first values."""

    def __init__(self, names: StudentNames) -> None:
        self._names, self._given = names, tuple(names.given_modules)
        data = library_state.given_data(self._given)
        self._at_first = {word: _without_addresses(repr(each)) for word, each in data.items()}

    def missed_by(self, check: CodeType) -> str | None:
        """Return the name by which a check has read something that differs in the other process."""
        student, data = self._names.student, library_state.given_data(self._given)
        assert student
        words = {word for word in names_in(check) if word in data or word in _READERS}
        if not (words and student.log.used and student.is_running):
            return None
        counters = {word for word in words & data.keys() if not (data[word] or word[:2] == "__")}
        assertions = list(_assertions_of(check))
        tables = self._at_first.keys() & {name for each in assertions for name in _compared(each)}
        read = {word for each in assertions for word in _state_read_by(each)} - data.keys()
        if not (suspects := sorted(counters | tables | read)):
            return None
        here = library_state.describe(self._given)
        with suppress(Exception):
            there = student.run("library state", self._given)
            for word in (word for word in suspects if word in there):
                expected = _without_addresses(here.get(word, "")), self._at_first.get(word)
                if _without_addresses(there[word]) not in expected:
                    return word
        return None


def _without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text)


def _assertions_of(check: CodeType) -> Iterator[ast.Assert | ast.Call]:
    lines = {line for part in parts_of(check) for _, _, line in part.co_lines()}
    for node in nodes_of(check.co_filename):
        if not isinstance(node, ast.Assert | ast.Call) or node.lineno not in lines:
            continue
        if isinstance(node, ast.Assert) or _name_of(node.func).startswith("assert"):
            yield node


def _compared(assertion: ast.Assert | ast.Call) -> Iterator[str]:
    """Yield the names whose whole value must equal something, so that any change would matter."""
    for node in ast.walk(assertion):
        match node:
            case ast.Compare(left, [ast.Eq()], [right]):
                yield from map(_name_of, (left, right))
            case ast.Call(method, arguments) if _name_of(method) in _ASSERT_EQUALITY:
                yield from map(_name_of, arguments[:2])


def _state_read_by(assertion: ast.Assert | ast.Call) -> set[str]:
    """Return the words, as `library_state.describe` has them, for what an assertion reads."""
    nodes = list(ast.walk(assertion))
    words = set(map(_name_of, nodes)) & _READERS
    if "random.getstate()" not in ast.unparse(assertion):  # the check's own `Random` is shared
        words.discard("getstate")
    if words & {"environ", "getenv"}:
        texts = (node.value for node in nodes if isinstance(node, ast.Constant))
        words |= {text for text in texts if type(text) is str} - _SET_BY_THE_GRADER
    return words


def _name_of(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")
