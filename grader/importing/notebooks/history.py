"""What ran in the notebook before a test, and what runs after it.

A test in a notebook may use any name from the cells above it. A check is a function, so it must get
each name in one of three ways: from the student's notebook, from a copy of the author's import or
helper function, or by repeating the lines of an earlier test.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from grader.importing import python_code
from grader.importing.notebooks import names
from grader.importing.notebooks.notebook import without_magics
from grader.importing.python_code import Editor, Function

_CHANCE = re.compile(r"random|seed|rng|\.(sample|shuffle|rvs)|train_test_split")
_OTHER_TOOLS = ("otter", "grader", "google", "__future__")


class Owner(Enum):
    """Whose statement it is."""

    STUDENT = auto()  # its names come from the student's notebook
    AUTHOR = auto()  # an import or a function, which a file of checks can have a copy of
    TEST = auto()  # any other statement of a test
    ECHO = auto()  # the copy of a test that is in the student's notebook


@dataclass(eq=False)
class Statement:
    """One top-level statement of the notebook or of a test."""

    node: ast.stmt
    text: str
    owner: Owner
    place: str
    sets: set[str]
    reads: set[str] = field(default_factory=set)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def of_cell(solved: str, stub: str, place: str, *, is_locked: bool = False) -> list[Statement]:
    """Read a cell that is no test. An import that the `stub` lacks is the student's work."""
    if not python_code.try_parse(code := without_magics(solved)):
        return []
    editor, found = Editor(code, place), []
    for node in editor.tree.body:
        text = editor.text_of(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = {name.partition(".")[0] for name in python_code.imported_modules(node)}
            is_copied = text in stub and modules.isdisjoint(_OTHER_TOOLS) and "*" not in text
        else:
            is_copied = is_locked and isinstance(node, Function) and not names.declared_global(node)
        owner = Owner.AUTHOR if is_copied else Owner.STUDENT
        found.append(Statement(node, text, owner, place, names.set_by(node), names.needed_by(node)))
    return found


def of_test(code: str, place: str, patched: set[str]) -> list[Statement]:
    """The names that are `patched` belong to the notebook, although the test sets them."""
    editor, found = Editor(code, place), []
    for node in editor.tree.body:
        is_copied = isinstance(node, ast.Import | ast.ImportFrom | Function)
        owner, sets = Owner.AUTHOR if is_copied else Owner.TEST, names.set_by(node) - patched
        found.append(
            Statement(node, editor.text_of(node), owner, place, sets, names.needed_by(node))
        )
    return found


def of_visible_test(code: str, place: str) -> list[Statement]:
    """Read a test that also runs in the student's notebook. It may put a saved name back."""
    found, body = of_cell(code, "", place), python_code.parse(code, place).body
    saved = {
        n.value.id for n in body if isinstance(n, ast.Assign) and isinstance(n.value, ast.Name)
    }
    return [replace(each, owner=Owner.ECHO, sets=each.sets - saved) for each in found]


def to_repeat(wanted: set[str], before: Sequence[Statement]) -> list[Statement]:
    """Return the statements that give the `wanted` names their values, apart from the student's."""
    wanted, found = set(wanted), []
    for index, statement in reversed(list(enumerate(before))):
        if statement.owner is Owner.STUDENT:
            wanted -= statement.sets
        elif statement.sets & wanted:
            wanted = wanted - statement.sets | statement.reads
            found.append(statement)
        elif statement.owner is Owner.TEST:
            touched = wanted & (
                names.changed_by(statement.node) | names.given_to_calls(statement.node)
            )
            if any(_is_a_tests_variable(name, before[:index]) for name in touched):
                wanted |= statement.reads
                found.append(statement)
    return found[::-1]


def _is_a_tests_variable(name: str, before: Sequence[Statement]) -> bool:
    latest = next((each for each in reversed(before) if name in each.sets), None)
    return latest is not None and latest.owner is Owner.TEST


def without_its_verdict(statement: Statement) -> str:
    """A repeated `assert next(numbers) == 1` must still make its call, but must not fail again."""
    if isinstance(statement.node, ast.Assert):
        return f"_ = {ast.unparse(statement.node.test)}"
    return statement.text


def changed_later(
    wanted: set[str], before: Sequence[Statement], after: Sequence[Statement]
) -> bool:
    """Tell whether the notebook's last state differs from what a test saw at its own place."""
    wanted = set(wanted)
    for statement in reversed(before):
        if statement.sets & wanted:
            wanted |= names.read_by_functions(statement.node)
    own = {n for s in before if s.owner is Owner.STUDENT and not s.is_import for n in s.sets}
    made = {
        name
        for statement in before
        if isinstance(statement.node, ast.Assign) and _makes_an_object(statement.node.value, before)
        for name in statement.sets
    }
    return any(
        wanted & own & (each.sets | names.changed_by(each.node) | made & _called_on(each.node))
        for each in after
    )


def depends_on_chance(case: str, wanted: set[str], before: Sequence[Statement]) -> bool:
    """Tell whether a test, or any statement behind the names that it uses, seems to be random."""
    wanted, texts = set(wanted), [case]
    for statement in reversed(before):
        if wanted & (statement.sets | names.changed_by(statement.node)):
            wanted |= statement.reads
            texts.append(statement.text)
    return any(map(_CHANCE.search, texts))


def _makes_an_object(value: ast.expr, before: Sequence[Statement]) -> bool:
    """The notebook's own classes and generators make objects that any call may change."""
    called = ast.unparse(value.func) if isinstance(value, ast.Call) else ""
    return any(
        called in each.sets and (isinstance(each.node, ast.ClassDef) or "yield" in each.text)
        for each in before
    )


def _called_on(node: ast.stmt) -> set[str]:
    return set() if isinstance(node, python_code.Definition) else names.given_to_calls(node)
