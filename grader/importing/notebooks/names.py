"""Find which of a notebook's global names a piece of code reads, sets and changes."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.importing.python_code import Definition, Function

_CHANGES = "append extend insert remove pop clear sort reverse update add discard popitem fit"


class Use(NamedTuple):
    """One appearance of a global name."""

    name: str
    node: ast.AST
    reads: bool
    sets: bool


def uses(node: ast.AST, local: frozenset[str] | None = None) -> Iterator[Use]:
    """Yield the uses in the order in which they run. `local` is None at the top level."""
    match node:
        case ast.Name(id=name, ctx=ctx) if name not in (local or ()):
            yield Use(name, node, not isinstance(ctx, ast.Store), not isinstance(ctx, ast.Load))
        case ast.AugAssign(target=ast.Name(id=name)) if name not in (local or ()):
            yield from uses(node.value, local)
            yield Use(name, node.target, True, True)
        case ast.Import() | ast.ImportFrom() if local is None:
            bound = ((alias.asname or alias.name).partition(".")[0] for alias in node.names)
            yield from (Use(name, node, False, True) for name in bound)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
            yield from _uses_in_scope(node, local)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            targets = (use.name for each in node.generators for use in uses(each.target))
            yield from uses(node.generators[0].iter, local)
            yield from _all(ast.iter_child_nodes(node), frozenset({*(local or ()), *targets}))
        case ast.ExceptHandler(name=str(name)) if local is None:
            yield Use(name, node, False, True)
            yield from _all(ast.iter_child_nodes(node), local)
        case _:
            children = list(ast.iter_child_nodes(node))
            first = getattr(node, "iter", None) or getattr(node, "value", None)
            yield from _all(sorted(children, key=lambda child: child is not first), local)


def _all(nodes: Iterable[ast.AST], local: frozenset[str] | None) -> Iterator[Use]:
    return (use for node in nodes for use in uses(node, local))


def _uses_in_scope(node: Definition | ast.Lambda, local: frozenset[str] | None) -> Iterator[Use]:
    body = node.body if isinstance(node.body, list) else [node.body]
    yield from _all((each for each in ast.iter_child_nodes(node) if each not in body), local)
    if local is None and not isinstance(node, ast.Lambda):
        yield Use(node.name, node, False, True)
    own = {use.name for use in _all(body, None) if use.sets} - declared_global(node)
    if not isinstance(node, ast.ClassDef):
        own |= {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    yield from _all(body, frozenset({*(local or ()), *own}))


def declared_global(node: ast.AST) -> set[str]:
    return {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}


def set_by(node: ast.AST) -> set[str]:
    return {use.name for use in uses(node) if use.sets}


def needed_by(node: ast.AST) -> set[str]:
    """Return the names that the code reads before it has set them."""
    first = {use.name: use for use in reversed(list(uses(node)))}
    return {name for name, use in first.items() if use.reads}


def read_by_functions(node: ast.AST) -> set[str]:
    functions = (each for each in ast.walk(node) if isinstance(each, Function | ast.Lambda))
    return {use.name for each in functions for use in uses(each) if use.reads} & {
        use.name for use in uses(node) if use.reads
    }


def changed_by(node: ast.AST) -> set[str]:
    """Return the names whose objects are surely changed, as in `items[0] = 1` or `items.sort()`."""
    if isinstance(node, Definition):
        return set()
    changed = {name for child in ast.iter_child_nodes(node) for name in changed_by(child)}
    match node:
        case (
            ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del())
        ):
            return changed | _owner(node)
        case ast.Call(func=ast.Attribute(attr=method), keywords=keywords):
            if method in _CHANGES.split() or any(each.arg == "inplace" for each in keywords):
                return changed | _owner(node.func)
    return changed


def given_to_calls(node: ast.AST) -> set[str]:
    """Return the names whose objects a call could change."""
    calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)]
    owners = [call.func for call in calls if isinstance(call.func, ast.Attribute)]
    arguments = [value for call in calls if not _only_looks(call) for value in call.args]
    return {name for each in (*owners, *arguments) for name in _owner(each)}


def _only_looks(call: ast.Call) -> bool:
    name = ast.unparse(call.func)
    return "assert" in name or name in (
        "len",
        "type",
        "isinstance",
        "print",
        "str",
        "abs",
        "sorted",
    )


def _owner(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
