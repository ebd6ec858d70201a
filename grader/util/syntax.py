"""Parse Python code, and find the parts of it that a tool may change."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator

Node = ast.expr | ast.stmt

OPPOSITE_FUNCTIONS = {"min": "max", "max": "min", "any": "all", "all": "any"}

_MAIN = ("__name__ == '__main__'", "'__main__' == __name__")


def parse(code: str | bytes) -> ast.Module:
    """Parse without showing warnings. Raises SyntaxError, whatever is wrong with the code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("it has a strange character, or is nested too deeply") from error


def parse_or_empty(code: str | bytes) -> ast.Module:
    """Code that Python cannot read counts as empty."""
    try:
        return parse(code)
    except SyntaxError:
        return ast.Module([], [])


def first_line(node: ast.stmt) -> int:
    """Count a definition's decorators as a part of it."""
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def changeable_nodes(node: ast.AST, *, in_scripts: bool = False) -> Iterator[Node]:
    """Yield the nodes on which a check may depend, in the file's order.

    These are left out: docstrings, type annotations, `raise` and `assert` statements, and text
    given to `print` and `input`. So is code under `if __name__ == "__main__"`, unless `in_scripts`.
    """
    if _is_left_alone(node, in_scripts):
        return
    if isinstance(node, Node):
        yield node
    if isinstance(node, ast.JoinedStr):  # before Python 3.12 its parts have no reliable position
        return
    is_console_call = isinstance(node, ast.Call) and ast.unparse(node.func) in ("print", "input")
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "type_params", "pattern"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not (is_console_call and _is_text(child)):
                    yield from changeable_nodes(child, in_scripts=in_scripts)


def _is_left_alone(node: ast.AST, in_scripts: bool) -> bool:
    match node:
        case ast.Raise() | ast.Assert() | ast.Expr(value=ast.Constant()):
            return True
        case ast.If(test=test):
            condition = ast.unparse(test).removeprefix("typing.")
            return condition == "TYPE_CHECKING" or (condition in _MAIN and not in_scripts)
        case ast.Assign(value=value, targets=[ast.Name(id=name)]) if _names_a_type(name, value):
            return True
    return type(node).__name__ == "TypeAlias"


def _names_a_type(name: str, value: ast.expr) -> bool:
    """Recognise `Board = tuple[str, ...]` and `T = TypeVar("T")`, which only name types."""
    if isinstance(value, ast.Call):
        return ast.unparse(value.func).rpartition(".")[2] in ("TypeVar", "NewType", "ParamSpec")
    is_camel_case = name[0].isupper() and not name.isupper()
    return is_camel_case and isinstance(value, ast.Subscript | ast.BinOp)


def _is_text(node: ast.AST) -> bool:
    node = node.value if isinstance(node, ast.keyword) else node
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
