"""Read Python code, and change parts of it while its comments and layout stay as they are."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from itertools import accumulate

from grader.importing.draft import BadSource
from grader.util import syntax

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Function = ast.FunctionDef | ast.AsyncFunctionDef


def try_parse(text: str) -> ast.Module | None:
    try:
        return parse(text, "")
    except BadSource:
        return None


def parse(text: str, place: object) -> ast.Module:
    try:
        return syntax.parse(text)
    except SyntaxError as error:
        where = f"{place}, line {error.lineno or 1}"
        raise BadSource(where, f"this is not valid Python ({error.msg}). Fix it.") from None


def literal(node: ast.expr, names: Mapping[str, ast.expr] | None = None) -> object:
    """Return a literal's value, with arithmetic and `names` worked out. Raises ValueError."""
    match node:
        case ast.Name(id=name) if names and name in names:
            return literal(names[name], {n: value for n, value in names.items() if n != name})
        case ast.BinOp(left=left, op=op, right=right):
            a, b = literal(left, names), literal(right, names)
            if isinstance(a, int | float) and isinstance(b, int | float):
                known = {ast.Add: a + b, ast.Sub: a - b, ast.Mult: a * b}
                if type(op) in known or (isinstance(op, ast.Div) and b):
                    return known[type(op)] if type(op) in known else a / b
        case ast.Dict(keys=keys, values=values):
            return {k and str(literal(k)): literal(v) for k, v in zip(keys, values, strict=True)}
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [literal(item) for item in items]
    try:
        return ast.literal_eval(node)
    except TypeError:
        raise ValueError from None


def assignments(tree: ast.Module) -> dict[str, ast.expr]:
    """Return the value of each top-level assignment, by its target as written."""
    found = (node for node in tree.body if isinstance(node, ast.Assign))
    return {ast.unparse(target): node.value for node in found for target in node.targets}


def imported_modules(tree: ast.AST) -> Iterator[str]:
    """Yield the dotted name of each module that is imported by an absolute name."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


def indent(code: str, margin: str = "    ") -> str:
    """Indent code, but not the inside of a string that has several lines."""
    inside = _inside_strings(parse(code, ""))
    lines = enumerate(code.split("\n"), 1)
    return "\n".join(
        line if n in inside or not line.strip() else margin + line for n, line in lines
    )


def _inside_strings(tree: ast.AST) -> set[int]:
    strings = (each for each in ast.walk(tree) if isinstance(each, ast.Constant | ast.JoinedStr))
    return {n for each in strings for n in range(each.lineno + 1, (each.end_lineno or 0) + 1)}


class Editor:
    """Collects changes to a piece of code. A change inside a part that is replaced is dropped."""

    def __init__(self, text: str, place: object) -> None:
        self.tree = parse(text, place)
        self._data = text.encode()  # the parser counts columns in bytes
        self._starts = [0, *accumulate(len(line) + 1 for line in self._data.split(b"\n"))]
        self._changes: list[tuple[int, int, str]] = []

    def text_of(self, node: ast.stmt | ast.expr) -> str:
        start, end = self._span(node)
        if isinstance(node, Definition):
            start = self._starts[syntax.first_line(node) - 1]
        return self._data[start:end].decode()

    def replace(self, node: ast.stmt | ast.expr, text: str) -> None:
        self._changes.append((*self._span(node), text))

    def replace_lines(self, first: int, last: int | None, text: str = "") -> None:
        self._changes.append((self._starts[first - 1], self._starts[last or first], text))

    def remove(self, node: ast.stmt) -> None:
        """Remove a statement's lines, with the comments and empty lines just above it."""
        lines, first = self._data.split(b"\n"), syntax.first_line(node)
        while first > 1 and lines[first - 2].lstrip().startswith(b"#"):
            first -= 1
        while first > 1 and not lines[first - 2].strip():
            first -= 1
        self.replace_lines(first, node.end_lineno)

    def result(self) -> str:
        parts, done = [], 0
        in_order = sorted(self._changes, key=lambda c: (c[0], c[0] != c[1], -c[1]))
        for start, end, text in in_order:
            if start >= done:
                parts += [self._data[done:start].decode(), text]
                done = end
        return "".join([*parts, self._data[done:].decode()])

    def _span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        end = self._starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return self._starts[node.lineno - 1] + node.col_offset, end
