"""Make small changes to a Python file, one at a time. Each changed file is a mutant.

No check should depend on the following, so they are never changed: docstrings, type annotations,
`raise` and `assert` statements, text given to `print` and `input`, and code under
`if __name__ == "__main__"`. In a notebook, a line that only shows something is not changed either.
"""

from __future__ import annotations

import ast
import copy
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.util.syntax import OPPOSITE_FUNCTIONS, Node, changeable_nodes

_EQUIVALENT = re.compile(r"(?i)#\s*equivalent\s*:\s*\S")
_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitOr,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_SHOWING = ("check", "check_all", "export", "head", "tail", "sample", "describe", "show", "mount")


class Mutant(NamedTuple):
    """A Python file with one small change."""

    line: int  # where the change begins
    code: str  # the whole file


def mutants(code: str, *, is_a_cell: bool = False) -> list[Mutant]:
    """Return the mutants in the file's order. Each compiles, and differs from all the others."""
    with warnings.catch_warnings(action="ignore"):  # such as "is" with a literal
        tree = ast.parse(code)
        seen, found = {ast.dump(tree)}, []
        kept = [node for node in tree.body if not (is_a_cell and _only_shows(node))]
        for node in changeable_nodes(ast.Module(kept, [])):
            for changed in _changes(node):
                mutated = _rewrite(code, node, changed)
                if (dumped := _syntax_tree(mutated)) and dumped not in seen:
                    seen.add(dumped)
                    found.append(Mutant(_first_changed_line(code, mutated), mutated))
    return sorted(found, key=lambda mutant: mutant.line)


def equivalent_lines(code: str) -> set[int]:
    """Return the lines whose comment says `# equivalent:` and gives a reason."""
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    return {
        t.start[0] for t in tokens if t.type == tokenize.COMMENT and _EQUIVALENT.search(t.string)
    }


def _only_shows(node: ast.stmt) -> bool:
    """Recognise a line such as `table.head(3)` or `check("q1")` at the top level of a cell."""
    if not isinstance(node, ast.Expr):
        return False
    called = node.value.func if isinstance(node.value, ast.Call) else None
    return not isinstance(called, ast.Attribute) or called.attr in _SHOWING


def _changes(node: Node) -> Iterator[Node]:
    """Yield each node that could replace `node`."""
    match node:
        case ast.Compare(ops=operators):
            for index, operator in enumerate(operators):
                for other in _COMPARISONS[type(operator)]:
                    yield _with(node, ops=[*operators[:index], other(), *operators[index + 1 :]])
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPERATORS:
            yield _with(node, op=_OPERATORS[type(op)]())
        case ast.UnaryOp(op=ast.Not() | ast.USub() | ast.Invert(), operand=operand):
            yield operand
        case ast.Name(id=name, ctx=ast.Load()) if name in OPPOSITE_FUNCTIONS:
            yield ast.Name(OPPOSITE_FUNCTIONS[name])
        case ast.Constant(value=bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(value=int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Constant(value=str(text)):
            yield ast.Constant(f"{text}?")
        case ast.JoinedStr(values=parts):
            yield ast.JoinedStr([*parts, ast.Constant("?")])
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(flag)) for flag in (True, False))
        case ast.While():
            yield _with(node, test=ast.Constant(False))
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.Return(value=value) if value:
            is_none = isinstance(value, ast.Constant) and value.value is None
            yield ast.Return(ast.Constant(0 if is_none else None))


def _with(node: Node, **fields: ast.AST | list[ast.AST]) -> Node:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _rewrite(code: str, old: Node, new: Node) -> str:
    """Replace only the node's own text, so that a diff shows nothing else."""
    if isinstance(old, ast.If | ast.IfExp | ast.While) and type(new) is type(old):
        old, new = old.test, new.test
    lines = code.encode().splitlines(keepends=True)  # a node's columns count bytes
    start = sum(map(len, lines[: old.lineno - 1])) + old.col_offset
    end = sum(map(len, lines[: (old.end_lineno or 0) - 1])) + (old.end_col_offset or 0)
    before, after = code.encode()[:start].decode(), code.encode()[end:].decode()
    text = ast.unparse(new)
    if isinstance(new, ast.stmt):
        return before + text + after
    bare, wrapped = before + text + after, f"{before}({text}){after}"
    return bare if _syntax_tree(bare) == _syntax_tree(wrapped) else wrapped


@lru_cache(maxsize=2)
def _syntax_tree(code: str) -> str | None:
    try:
        tree = ast.parse(code)
        compile(tree, "mutant", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError):
        return None
    return ast.dump(tree)


def _first_changed_line(code: str, mutated: str) -> int:
    pairs = zip(code.split("\n"), mutated.split("\n"), strict=False)
    return next((number for number, (a, b) in enumerate(pairs, 1) if a != b), 1)
