"""Keep only some tests of a file, and nothing that only the other tests use."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable

from grader.importing.python_code import Definition, Editor
from grader.importing.suites.gradescope import tests_in

_USED_BY_THE_RUNNER = (
    "setup",
    "teardown",
    "asyncsetup",
    "asyncteardown",
    "pytest",
    "maxdiff",
    "__",
)


def without_tests(code: str, unwanted: Collection[str], place: str) -> str:
    editor = Editor(code, place)
    tests = {node: name for name, node in tests_in(editor.tree)}
    classes = [
        node
        for node in editor.tree.body
        if isinstance(node, ast.ClassDef) and any(each in tests for each in node.body)
    ]
    owners = {node: owner for owner in classes for node in owner.body}
    parts = [*(node for node in editor.tree.body if node not in classes), *owners]
    kept: set[ast.stmt] = {node for node, name in tests.items() if name not in unwanted}
    size = -1
    while size < (size := len(kept)):
        used = _uses(node for node in kept if node not in classes)
        used |= _uses(p for c in classes if c in kept for p in (*c.bases, *c.decorator_list))
        kept |= {c for c in classes if c.name in used or not kept.isdisjoint(c.body)}
        kept |= {c for c in classes if _uses(c.bases) & {k.name for k in classes if k in kept}}
        kept |= {
            node
            for node in parts
            if node not in tests and owners.get(node) in (None, *kept) and _is_needed(node, used)
        }
    for node in (*classes, *parts):
        if node not in kept:
            editor.remove(node)
        elif isinstance(node, ast.ClassDef) and node in classes and kept.isdisjoint(node.body):
            editor.insert_line((node.end_lineno or 0) + 1, "    pass")
    return editor.result().strip("\n") + "\n"


def _uses(nodes: Iterable[ast.AST]) -> set[str]:
    """Arguments and strings count too, since that is how a test names a fixture."""
    inside = (each for node in nodes for each in ast.walk(node))
    values = (getattr(e, field, None) for e in inside for field in ("id", "attr", "arg", "value"))
    return {value for value in values if isinstance(value, str)}


def _is_needed(node: ast.stmt, used: set[str]) -> bool:
    if isinstance(node, Definition):
        names = {node.name}
        if "autouse" in _uses(node.decorator_list):
            return True
    elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        names = _uses(targets)
    elif isinstance(node, ast.Import | ast.ImportFrom):
        names = {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
        if names & {"*", "annotations"}:
            return True
    else:
        return True
    is_for_the_runner = any(name.lower().startswith(_USED_BY_THE_RUNNER) for name in names)
    return is_for_the_runner or not names.isdisjoint(used)
