"""Read from a stub's text, without running it, the names that the student is to define."""

from __future__ import annotations

import ast
from contextlib import suppress
from pathlib import Path

from grader.model.course import Exercise
from grader.model.notebooks import is_notebook
from grader.model.sources import StubNames
from grader.util.syntax import parse_or_empty
from grader.util.text import decode


def read_stubs(exercise: Exercise) -> dict[str, StubNames]:
    """Return the names by Python file."""
    found = {}
    for file, stub in exercise.python_files.items():
        statements = _statements(stub)
        kinds = _kinds(statements)
        found[file] = StubNames(kinds, _exported(statements, kinds))
    return found


def _statements(stub: Path) -> list[ast.stmt]:
    if is_notebook(stub.name):
        from grader.model.notebooks.program import statements_of

        return statements_of(stub.read_bytes())
    return parse_or_empty(decode(stub.read_bytes())).body  # the task may be to fix a syntax error


def _kinds(statements: list[ast.stmt]) -> dict[str, str]:
    names = {}
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            names[node.name] = "function"
        elif isinstance(node, ast.ClassDef):
            names[node.name] = "class"
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            names |= {each.asname or each.name: "name" for each in node.names if each.name != "*"}
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for part in ast.walk(
                node.target if isinstance(node, ast.AnnAssign) else ast.Tuple(node.targets)
            ):
                if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    names[part.id] = "name"
    return names


def _exported(statements: list[ast.stmt], kinds: dict[str, str]) -> list[str]:
    for node in statements:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            with suppress(ValueError, TypeError):  # it is computed
                return list(map(str, ast.literal_eval(node.value)))
    return [name for name in kinds if not name.startswith("_")]
