"""Find things in the syntax tree of a student's file."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeVar

from grader.util.syntax import first_line, parse  # a confined process could not import it later

Span = tuple[int, int, int, int]  # the first line and column of a node, and its last
Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Loop = ast.For | ast.While
# Methods of lists, dicts and sets that change their object, and return None.
IN_PLACE = frozenset(
    ("sort", "reverse", "append", "extend", "insert", "remove", "clear", "add", "discard", "update")
)
# What beginners write for Python's constants, in lower case.
CONSTANTS = {"true": "True", "false": "False", "none": "None", "null": "None", "nil": "None"}

_LARGEST_BYTES = 200_000  # a larger file is data, and reading it would take too long
_WIDEST_CODE = 60

Node = TypeVar("Node", bound=ast.AST)


class Tree:
    """A parsed file, in which each node knows its parent. It is empty if Python cannot read it."""

    def __init__(self, source: bytes) -> None:
        try:
            self.root = parse(source.decode())
        except (SyntaxError, UnicodeDecodeError):
            self.root = ast.Module([], [])
        self.nodes: list[ast.AST] = [self.root]  # each comes after its parent
        self.parent: dict[ast.AST, ast.AST] = {}
        for node in self.nodes:
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.expr_context):
                    self.parent[child] = node
                    self.nodes.append(child)

    def all(self, kind: type[Node]) -> list[Node]:
        return [node for node in self.nodes if isinstance(node, kind)]

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the node and those that contain it, innermost first."""
        yield node
        while node in self.parent:
            node = self.parent[node]
            yield node

    def function_of(self, node: ast.AST) -> Function | None:
        return next((each for each in self.around(node) if isinstance(each, Function)), None)

    def class_of(self, node: ast.AST) -> ast.ClassDef | None:
        return next((each for each in self.around(node) if isinstance(each, ast.ClassDef)), None)

    def functions(self, name: str) -> list[Function]:
        return [node for node in self.nodes if isinstance(node, Function) and node.name == name]

    def statement_at(self, line: int) -> ast.stmt | None:
        found = (n for n in reversed(self.all(ast.stmt)) if first_line(n) <= line <= span_of(n)[2])
        return next(found, None)

    def node_at(self, span: Span) -> ast.AST | None:
        """Return the smallest statement or expression that covers `span`."""
        covering = [
            node
            for node in self.nodes
            if isinstance(node, ast.stmt | ast.expr)
            and span_of(node)[:2] <= span[:2]
            and span[2:] <= span_of(node)[2:]
        ]
        return covering[-1] if covering else None

    def parts_of_line(self, node: ast.AST) -> list[ast.expr]:
        """Return the expressions of the statement that holds `node`, from left to right.

        Its block is left out, and so is any comprehension or lambda that `node` is not in.
        """
        around = list(self.around(node))
        pending: list[ast.AST] = [next(each for each in around if isinstance(each, ast.stmt))]
        for each in pending:
            if isinstance(each, Comprehension | ast.Lambda) and each not in around[1:]:
                pending += [first.iter for first in getattr(each, "generators", [])[:1]]
            else:
                inner = ast.iter_child_nodes(each)
                pending += [n for n in inner if not isinstance(n, ast.stmt | ast.excepthandler)]
        return sorted((n for n in pending if isinstance(n, ast.expr)), key=span_of)


@lru_cache(maxsize=8)
def tree_of(source: bytes, is_trusted: bool = False) -> Tree:
    return Tree(source if is_trusted or len(source) < _LARGEST_BYTES else b"")


def span_of(node: ast.stmt | ast.expr) -> Span:
    return node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0


def code(node: ast.AST) -> str:
    """Quote a piece of code for a sentence."""
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text if len(text) <= _WIDEST_CODE else text[: _WIDEST_CODE - 4] + ' ...'}`"


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """Yield what is in a function or a module, but not inside the functions that it defines."""
    pending = list(ast.iter_child_nodes(scope))
    for node in pending:
        yield node
        if not isinstance(node, Function | ast.ClassDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)


def name_bound_by(node: ast.AST) -> str | None:
    """Return the name to which this node gives a value, if any."""
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias(name, as_name):
            return as_name or name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
            return node.name
        case ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


def bindings(scope: ast.AST, name: str) -> list[ast.AST]:
    """Return the nodes that give `name` a value in a function or a module, in reading order."""
    found = [node for node in own_nodes(scope) if name_bound_by(node) == name]
    return sorted(found, key=line_of)


def overwritten_parameters(function: Function) -> Iterator[ast.Name]:
    """Yield each target that replaces a parameter's value before anything could have read it."""
    unread = {each.arg for each in (*function.args.posonlyargs, *function.args.args)}
    for statement in function.body:
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        unread -= {name.id for name in names if name not in targets}
        for target in targets:
            if isinstance(target, ast.Name) and target.id in unread:
                unread.remove(target.id)
                yield target


def does_nothing(statement: ast.stmt) -> bool:
    """Recognise `pass`, `...` and a docstring."""
    is_a_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_a_constant or isinstance(statement, ast.Pass)


def line_of(node: ast.AST) -> int:
    return getattr(node, "lineno", 0)


def in_place_call(tree: Tree, node: ast.AST | None) -> str | None:
    """Return the method's name if `node` calls one such as `sort`, which returns None."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("random"), "shuffle")):
            return "shuffle"
        case ast.Call(ast.Attribute(_, method)) if method in IN_PLACE:
            # A library or the student may have a method of that name which returns something.
            imported = {name.partition(".")[0] for name in _imported(tree)}
            is_plain = not imported & {"numpy", "pandas", "operator", "torch", "polars"}
            return method if is_plain and not tree.functions(method) else None
    return None


def _imported(tree: Tree) -> list[str]:
    modules = [alias.name for node in tree.all(ast.Import) for alias in node.names]
    return modules + [node.module or "" for node in tree.all(ast.ImportFrom)]
