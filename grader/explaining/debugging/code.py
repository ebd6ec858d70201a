"""One parsed piece of a student's code, and the small changes that can be made to its text."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from grader.explaining.words.syntax import Function, name_bound_by
from grader.util.syntax import Node, changeable_nodes, first_line

ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.Dict)
_TAKE_ITEMS = ("len", "enumerate", "list", "tuple", "set", "sorted", "min", "max", "sum", "zip")
_SHORT = 20


class Kind(NamedTuple):
    """What an edit is about."""

    rank: int  # edits of a lower rank are likelier to be what the student meant, and come first
    look_at: str  # completes "Look at ...", and must not give the edit away


class Edit(NamedTuple):
    """Replaces the bytes from `start` to `end` of a file with `text`."""

    file: str
    start: int
    end: int
    text: str
    line: int  # where the student should look
    kind: Kind
    # The edit can matter only to a call that runs one of these lines. Empty means any call.
    reach: range


class Code:
    """A file, or one cell of a file that was made from a notebook."""

    def __init__(self, file: str, data: bytes, tree: ast.Module, program: list[ast.Module]) -> None:
        self.file, self.tree = file, tree
        self._data, self._program = data, program
        self._lines = data.split(b"\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._parents = {
            child: parent for parent in ast.walk(tree) for child in ast.iter_child_nodes(parent)
        }
        self._variables: dict[ast.AST, list[str]] = {}
        self._expressions: dict[ast.AST, list[ast.expr]] = {}

    def nodes(self) -> Iterator[Node]:
        return changeable_nodes(self.tree, in_scripts=True)

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def function_of(self, node: ast.AST) -> Function | None:
        return next((each for each in self.ancestors(node) if isinstance(each, Function)), None)

    def block_of(self, node: ast.stmt) -> list[ast.stmt]:
        blocks = (getattr(self.parent(node), name, []) for name in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if node in block)

    def variables(self, node: ast.AST) -> list[str]:
        """Return the parameters and variables of the function around `node`."""
        scope = self.function_of(node) or self.tree
        if scope not in self._variables:
            self._variables[scope] = _bound_in(scope)
        return self._variables[scope]

    def expressions(self, node: ast.AST) -> list[ast.expr]:
        """Return the expressions of the function around `node`, if they fit on one line."""
        scope = self.function_of(node) or self.tree
        if scope not in self._expressions:
            self._expressions[scope] = [
                each
                for each in changeable_nodes(scope, in_scripts=True)
                if isinstance(each, ast.expr) and each.lineno == each.end_lineno
                if (self.function_of(each) or self.tree) is scope
            ]
        return self._expressions[scope]

    def is_defined(self, node: ast.Name) -> bool:
        scopes = (each for each in self.ancestors(node) if isinstance(each, Function))
        return (
            node.id in self.global_names
            or hasattr(builtins, node.id)
            or any(node.id in self.variables(scope.body[0]) for scope in scopes)
        )

    @cached_property
    def global_names(self) -> list[str]:
        return [name for tree in self._program for name in _bound_in(tree)]

    @cached_property
    def functions(self) -> list[Function]:
        return [part for tree in self._program for part in tree.body if isinstance(part, Function)]

    @cached_property
    def fields(self) -> list[str]:
        """The attributes that the code sets on `self`."""
        found = []
        for node in self._parents:
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    found.append(name)
        return list(dict.fromkeys(found))

    @cached_property
    def short_texts(self) -> list[str]:
        values = (node.value for node in self.nodes() if isinstance(node, ast.Constant))
        return list(dict.fromkeys(v for v in values if isinstance(v, str) and len(v) <= _SHORT))

    def is_a_collection(self, name: str, node: ast.AST) -> bool:
        """Tell whether the function around `node` measures, indexes or goes through `name`."""
        return (name, self.function_of(node)) in self._collections

    @cached_property
    def _collections(self) -> set[tuple[str, Function | None]]:
        found = set()
        for node in self._parents:
            match node:
                case (
                    ast.Subscript(ast.Name(name))
                    | ast.For(iter=ast.Name(name))
                    | ast.comprehension(iter=ast.Name(name))
                    | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[ast.Name(name)])
                ):
                    found.add((name, self.function_of(node)))
                case ast.Call(ast.Name(function), [ast.Name(name), *_]) if function in _TAKE_ITEMS:
                    found.add((name, self.function_of(node)))
        return found

    def is_in_an_f_string(self, node: ast.AST) -> bool:
        return any(isinstance(each, ast.JoinedStr) for each in self.ancestors(node))

    def text(self, node: Node) -> str:
        return self._data[self.start(node) : self.end(node)].decode()

    def operand(self, node: ast.expr) -> str:
        """Return a node's text in a form that can stand beside any operator."""
        return self.text(node) if isinstance(node, ATOMS) else f"({self.text(node)})"

    def start(self, node: Node) -> int:
        return self._starts[node.lineno - 1] + node.col_offset

    def end(self, node: Node) -> int:
        return self._starts[last_line(node) - 1] + (node.end_col_offset or 0)

    def indent(self, node: ast.stmt) -> str | None:
        """Return the white space before a statement, or None if it does not begin its line."""
        before = self._lines[node.lineno - 1][: node.col_offset]
        return None if before.strip() else before.decode()

    def lines(self, first: int, last: int) -> list[str]:
        return [line.decode() for line in self._lines[first - 1 : last]]

    def replace(self, node: Node, text: str, kind: Kind) -> Edit:
        return self.replace_each([(node, text)], kind)

    def replace_each(self, changes: list[tuple[Node, str]], kind: Kind) -> Edit:
        """Replace several nodes in one edit. None of them may contain another."""
        changes = sorted(changes, key=lambda change: self.start(change[0]))
        first, last = changes[0][0], changes[-1][0]
        text, done = "", self.start(first)
        for node, new in changes:
            text += self._data[done : self.start(node)].decode() + new
            done = self.end(node)
        reach = self._reach(first, last)
        return Edit(self.file, self.start(first), done, text, first.lineno, kind, reach)

    def replace_lines(
        self, first: int, last: int, new: list[str], about: ast.stmt, kind: Kind
    ) -> Edit:
        """Replace whole lines. This can change which lines run, so it reaches a whole function."""
        function = self.function_of(about)
        reach = range(function.lineno, last_line(function) + 1) if function else range(0)
        start, end = self._starts[first - 1], self._starts[last] - 1
        return Edit(self.file, start, end, "\n".join(new), about.lineno, kind, reach)

    def insert_above(self, node: ast.expr, line: str, kind: Kind) -> Edit:
        """Add a line above the top-level statement that holds `node`."""
        *_, holder, _ = self.ancestors(node)
        assert isinstance(holder, ast.stmt)
        start = self._starts[first_line(holder) - 1]
        return Edit(self.file, start, start, f"{line}\n", node.lineno, kind, range(0))

    def _reach(self, first: Node, last: Node) -> range:
        if not self.function_of(first):
            return range(0)
        holder = next(n for n in (first, *self.ancestors(first)) if isinstance(n, ast.stmt))
        return range(holder.lineno, last_line(last) + 1)


def last_line(node: Node) -> int:
    return node.end_lineno or node.lineno


def parameters(function: Function) -> list[str]:
    names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    return [name for name in names if name not in ("self", "cls")]


def _bound_in(scope: ast.AST) -> list[str]:
    names = []
    due = list(ast.iter_child_nodes(scope))[::-1]
    while due:
        names.append(name_bound_by(node := due.pop()))
        if not isinstance(node, Function | ast.ClassDef):
            due += list(ast.iter_child_nodes(node))[::-1]
    return list(dict.fromkeys(filter(None, names)))
