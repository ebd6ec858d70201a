"""Find the built-ins, methods, modules and keywords that a student's code uses, and recursion.

Only the syntax tree is read, so comments and strings never count. Names are resolved as Python
would resolve them, so the student's own `max` is not the built-in one.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.rules import Feature, Kind
from grader.model.sources import Sources, modules_of
from grader.util.syntax import parse_or_empty

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MOST_ALIASES = 30  # followed from one name, so that odd code cannot take long to read
_KEYWORDS_OF = {
    **{name: name.lower() for name in ("For", "While", "If", "With", "Try", "Match", "Lambda")},
    **{name: name.lower() for name in ("Return", "Raise", "Assert", "Global", "Nonlocal", "Pass")},
    **{name: name.lower() for name in ("Break", "Continue", "Yield", "Await", "And", "Or", "Not")},
    **{"In": "in", "NotIn": "not in", "Is": "is", "IsNot": "is not", "IfExp": "if else"},
    **{"FunctionDef": "def", "AsyncFunctionDef": "async def", "ClassDef": "class", "Delete": "del"},
    **{"AsyncFor": "async for", "AsyncWith": "async with", "YieldFrom": "yield", "TryStar": "try"},
    **{"comprehension": "for", "ExceptHandler": "except"},
}


class Use(NamedTuple):
    """One place where a feature is used."""

    feature: Feature
    file: str
    line: int
    is_certain: bool = True  # False if only running the code could tell


@dataclass(eq=False)
class _Scope:
    """A module, class, function or comprehension, with what each of its names is bound to."""

    node: ast.AST
    parent: _Scope | None = None
    bindings: dict[str, list[ast.AST]] = field(default_factory=lambda: defaultdict(list))
    outer_names: set[str] = field(default_factory=set)  # declared global or nonlocal

    def function(self) -> ast.AST | None:
        scope: _Scope | None = self
        while scope and not isinstance(scope.node, _FUNCTIONS):
            scope = scope.parent
        return scope.node if scope else None

    def look_up(self, name: ast.Name) -> list[ast.AST]:
        """Return what the name may be bound to. Nothing means that it is a built-in."""
        scope: _Scope | None = self
        while scope:
            found = scope.bindings.get(name.id, [])
            if not self.function() and not isinstance(scope.node, _COMPREHENSIONS):
                # This code runs from top to bottom, so `sorted = sorted` reads the built-in.
                found = [each for each in found if _ends_before(each, name)]
            if found and (scope is self or not isinstance(scope.node, ast.ClassDef)):
                return found
            scope = scope.parent
        return []


class _Node(NamedTuple):
    node: ast.AST
    scope: _Scope
    file: str
    line: int


class Program:
    """All the Python files of one answer. A file or a cell that does not parse cannot run."""

    def __init__(self, sources: Sources) -> None:
        self._nodes: list[_Node] = []
        self._scope_of: dict[ast.AST, _Scope] = {}
        self._imported: dict[ast.AST, str] = {}  # the dotted name that each import stands for
        self._methods: dict[str, list[ast.AST]] = defaultdict(list)
        tops: dict[str, _Scope] = {}
        for file in sources.answer:
            if file.endswith(".py"):
                tops[file] = self._read(file, _parse(sources, file))
        self._modules = {name: tops[f] for name, f in modules_of(tops, sources.pythonpath).items()}
        self.is_empty = not any(isinstance(each.node, ast.stmt) for each in self._nodes)

    def uses(self) -> Iterator[Use]:
        for node, _, file, line in self._nodes:
            for feature in self._features_of(node):
                yield Use(feature, file, line)
        yield from self.recursion()

    def _read(self, file: str, tree: ast.Module) -> _Scope:
        module = _Scope(tree)
        pending: list[tuple[ast.AST, _Scope, int]] = [(tree, module, 1)]
        values: dict[ast.AST, ast.AST] = {}  # what is assigned to each plain name
        while pending:
            node, scope, line = pending.pop()
            line = getattr(node, "lineno", line)
            self._nodes.append(_Node(node, scope, file, line))
            self._scope_of[node] = scope
            if isinstance(node, ast.Assign):
                values |= dict.fromkeys(node.targets, node.value)
            if name := self._name_bound_by(node, scope):
                owner = module if name in scope.outer_names else scope
                if len(owner.bindings[name]) < _MOST_ALIASES:
                    owner.bindings[name].append(values.get(node, node))
            pending += ((child, inner, line) for child, inner in _children(node, scope)[::-1])
        return module

    def _name_bound_by(self, node: ast.AST, scope: _Scope) -> str | None:
        match node:
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                scope.outer_names.update(names)
            case ast.Import():
                self._imported |= {
                    a: a.name if a.asname else a.name.split(".")[0] for a in node.names
                }
            case ast.ImportFrom():
                self._imported |= {
                    a: f"{node.module or ''}.{a.name}".strip(".") for a in node.names
                }
            case ast.alias():
                return (node.asname or node.name).split(".")[0]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                if isinstance(scope.node, ast.ClassDef):
                    self._methods[node.name].append(node)
                return node.name
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                self._methods[node.attr].append(node)
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                return name
            case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
                return node.name
        return None

    def _features_of(self, node: ast.AST) -> Iterator[Feature]:
        yield from (Feature(Kind.KEYWORD, word) for word in _keywords_of(node))
        match node:
            case ast.Import():
                yield from (Feature(Kind.MODULE, alias.name) for alias in node.names)
            case ast.ImportFrom(level=0, module=str(module)):
                yield from (Feature(Kind.MODULE, f"{module}.{alias.name}") for alias in node.names)
            case ast.Call(args=[ast.Constant(value=str(module)), *_]):
                if {"builtins.__import__", "importlib.import_module"} & self._meanings(node.func):
                    yield Feature(Kind.MODULE, module)
        if (attribute := _attribute_read_by(node)) and not self._is_own(*attribute):
            yield Feature(Kind.METHOD, attribute[1])
        for meaning in self._meanings(node, follow_aliases=False):
            if isinstance(meaning, str):
                name = meaning.removeprefix("builtins.")
                yield Feature(Kind.MODULE_NAME if name == meaning else Kind.BUILT_IN, name)

    def _meanings(
        self, node: ast.AST, seen: set[ast.AST] | None = None, follow_aliases: bool = True
    ) -> set[str | ast.AST]:
        """Say what an expression may stand for: a dotted name, or a node of the student's."""
        seen = set() if seen is None else seen
        if node in seen or len(seen) > _MOST_ALIASES:
            return set()
        seen.add(node)
        if node in self._imported:
            module, _, name = self._imported[node].rpartition(".")
            return self._member(module, name, seen) if module else {name}
        if attribute := _attribute_read_by(node):
            owners = [m for m in self._meanings(attribute[0], seen) if isinstance(m, str)]
            return {each for owner in owners for each in self._member(owner, attribute[1], seen)}
        if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)):
            return {node}
        scope = self._scope_of[node]
        if bound := scope.look_up(node):
            chosen = (each for each in bound if follow_aliases or each in self._imported)
            return {meaning for each in chosen for meaning in self._meanings(each, seen)}
        while scope.parent:
            scope = scope.parent
        stars = [self._imported[each].removesuffix(".*") for each in scope.bindings.get("*", [])]
        found = {meaning for star in stars for meaning in self._member(star, node.id, seen)}
        if any(isinstance(meaning, ast.AST) for meaning in found):
            return found
        return found | {"builtins" if node.id == "__builtins__" else f"builtins.{node.id}"}

    def _member(self, module: str, name: str, seen: set[ast.AST]) -> set[str | ast.AST]:
        own = self._modules.get(module)
        if own and (bound := own.bindings.get(name)):
            return {meaning for each in bound for meaning in self._meanings(each, seen)}
        return {f"{module}.{name}"}

    def _is_own(self, owner: ast.AST, name: str) -> bool:
        """Tell whether `owner.name` is plainly something that the student has defined."""
        for meaning in self._meanings(owner):
            if isinstance(meaning, ast.Call):  # an object that one of their classes made
                is_own = any(isinstance(m, ast.ClassDef) for m in self._meanings(meaning.func))
            else:
                is_own = isinstance(meaning, ast.ClassDef) or _is_self(meaning)
            if (is_own and name in self._methods) or meaning in self._modules:
                return True
        return False

    def recursion(self) -> Iterator[Use]:
        """Yield each mention of a function that leads back to the function that mentions it."""
        mentions: list[tuple[ast.AST, ast.AST, Use]] = []
        calls: dict[ast.AST, set[ast.AST]] = defaultdict(set)
        # One node stands for all the methods of a name, so that the graph grows with the source.
        any_method = {name: ast.Name(name) for name in self._methods}
        for name, methods in self._methods.items():
            calls[any_method[name]] = {each for each in methods if isinstance(each, _FUNCTIONS)}
        for node, scope, file, line in self._nodes:
            if (caller := scope.function()) and isinstance(node, ast.Name | ast.Attribute):
                callees: set[ast.AST] = {
                    m for m in self._meanings(node) if isinstance(m, _FUNCTIONS)
                }
                is_certain = True
                if isinstance(node, ast.Attribute) and node.attr in self._methods:
                    # `self.left.size()` is recursion, but `self.items.append(x)` is not.
                    callees.add(any_method[node.attr])
                    is_certain = self._is_own(node.value, node.attr)
                use = Use(Feature(Kind.RECURSION), file, line, is_certain)
                mentions += [(caller, callee, use) for callee in callees]
                calls[caller] |= callees
        circle = _circles(calls)
        yield from (use for caller, callee, use in mentions if circle[caller] is circle[callee])


def _parse(sources: Sources, file: str) -> ast.Module:
    cells = map(parse_or_empty, sources.split_cells(file))
    return ast.Module([statement for cell in cells for statement in cell.body], [])


def _children(node: ast.AST, scope: _Scope) -> list[tuple[ast.AST, _Scope]]:
    """Return each child with the scope in which it runs. Type annotations are left out."""
    opens_a_scope = isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef))
    inner = _Scope(node, scope) if opens_a_scope else scope
    outer = scope.parent if isinstance(node, ast.arguments) and scope.parent else scope
    children = []
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns"):
            is_outside = name in ("decorator_list", "bases", "defaults", "kw_defaults")
            items = value if isinstance(value, list) else [value]
            children += [
                (i, outer if is_outside else inner) for i in items if isinstance(i, ast.AST)
            ]
    return children


def _keywords_of(node: ast.AST) -> Iterator[str]:
    yield from _KEYWORDS_OF.get(type(node).__name__, "").split()
    match node:
        case ast.comprehension(ifs=[_, *_]) | ast.match_case(guard=ast.expr()):
            yield "if"
        case ast.Constant(value=True | False | None) | ast.MatchSingleton():
            yield str(node.value)
        case ast.If(orelse=[ast.If() as other]) if other.col_offset == node.col_offset:
            pass  # `elif` is not `else`, under which the next `if` would be indented
        case ast.stmt() if getattr(node, "orelse", None):
            yield "else"
    if getattr(node, "finalbody", None):
        yield "finally"


def _attribute_read_by(node: ast.AST) -> tuple[ast.AST, str] | None:
    """Read `x.name`, `getattr(x, "name")` and `__builtins__["name"]`."""
    match node:
        case ast.Attribute(value=owner, attr=name, ctx=ast.Load()):
            return owner, name
        case ast.Call(func=ast.Name(id="getattr"), args=[owner, ast.Constant(value=str(name)), *_]):
            return owner, name
        case ast.Subscript(value=ast.Name(id="__builtins__"), slice=ast.Constant(value=str(name))):
            return node.value, name
    return None


def _is_self(meaning: object) -> bool:
    return isinstance(meaning, ast.arg) and meaning.arg in ("self", "cls")


def _ends_before(binding: ast.AST, name: ast.Name) -> bool:
    end = (getattr(binding, "end_lineno", 0), getattr(binding, "end_col_offset", 0))
    return end <= (name.lineno, name.col_offset)


def _circles(calls: dict[ast.AST, set[ast.AST]]) -> dict[ast.AST, ast.AST]:
    """Map functions that lead to each other to one of them, by Kosaraju's algorithm."""
    callers: dict[ast.AST, list[ast.AST]] = defaultdict(list)
    finished, seen = [], set()
    pending = [(function, False) for function in calls]
    while pending:
        function, is_finished = pending.pop()
        if is_finished:
            finished.append(function)
        elif function not in seen:
            seen.add(function)
            pending.append((function, True))
            for callee in calls.get(function, ()):
                callers[callee].append(function)
                pending.append((callee, False))
    circle: dict[ast.AST, ast.AST] = {}
    for first in reversed(finished):
        members = [first]
        while members:
            if (function := members.pop()) not in circle:
                circle[function] = first
                members += callers[function]
    return circle
