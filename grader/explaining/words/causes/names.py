"""Explain a name that Python does not know, and a variable that has no value yet."""

from __future__ import annotations

import ast
import builtins
import sys

from grader.explaining.words import syntax
from grader.explaining.words.causes.crash import Crash, sentences
from grader.explaining.words.look_alikes import tell_apart
from grader.explaining.words.returns import changes_in_place
from grader.explaining.words.syntax import code
from grader.util.errors import nearest

_SHORT_NAMES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "sns": "seaborn"}
_LIBRARIES = ("numpy", "pandas", "matplotlib", "scipy", "sklearn")
_OLD_NAMES = {"raw_input": "input", "xrange": "range", "length": "len", "unicode": "str"}
_MEMBERS = {
    "math": "sqrt floor ceil pi inf log sin cos tan gcd factorial isclose",
    "random": "randint randrange choice shuffle sample Random",
    "collections": "Counter defaultdict deque namedtuple OrderedDict",
    "functools": "cache lru_cache reduce partial wraps",
    "itertools": "permutations combinations product groupby",
    "dataclasses": "dataclass field",
    "copy": "deepcopy",
    "enum": "Enum",
    "pathlib": "Path",
    "heapq": "heappush heappop heapify",
    "typing": "Any Optional List Dict Tuple Callable NamedTuple",
}
_BUILT_IN = [name for name in vars(builtins) if name[0].isalpha()]


def unknown_name(crash: Crash) -> str:
    found = crash.says(r"name '(\w+)' is not defined")
    if not found:
        return unbound_variable(crash)
    name, tree = found[1], crash.tree
    if constant := syntax.CONSTANTS.get(name.lower()):
        return f"Write `{constant}`, with a capital {constant[0]} and no quotes."
    if name == "self" and crash.function and tree.class_of(crash.function):
        return f"Make `self` the first parameter, as in `def {crash.function.name}(self, ...)`."
    uses = [n for n in ast.walk(crash.statement or tree.root) if getattr(n, "id", "") == name]
    parents = [tree.parent[node] for node in uses]
    has_a_dot = any(isinstance(parent, ast.Attribute) for parent in parents)
    is_called = any(isinstance(parent, ast.Call) and parent.func in uses for parent in parents)
    return (
        tell_apart(name, [*_own_names(crash), *_BUILT_IN])
        or _member(crash, name)
        or _defined_later(crash, name)
        or _import_for(crash, name, has_a_dot)
        or _method(name, is_called)
        or _elsewhere(crash, name)
        or _misspelt(crash, name, is_called, parents)
    )


def _member(crash: Crash, name: str) -> str:
    owner = crash.function and crash.tree.class_of(crash.function)
    if not owner:
        return ""
    fields = {n.attr for n in ast.walk(owner) if isinstance(n, ast.Attribute) and _is_set(n)}
    if name in fields or syntax.bindings(owner, name):
        return f"`{name}` belongs to the object, so write `self.{name}`."
    return ""


def _is_set(node: ast.Attribute) -> bool:
    return isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"


def _defined_later(crash: Crash, name: str) -> str:
    if found := syntax.bindings(crash.tree.root, name):
        cell = crash.sources.cell_at(crash.file, crash.line)
        if syntax.line_of(found[0]) < cell.start:
            return (
                f"`{name}` should get its value on {crash.line_name(found[0])}, but that line "
                "failed or did not run. Fix that cell first."
            )
        return f"`{name}` gets its value on {crash.line_name(found[0])}, which had not run yet."
    return ""


def _import_for(crash: Crash, name: str, has_a_dot: bool) -> str:
    imported = {alias.name for node in crash.tree.all(ast.Import) for alias in node.names}
    is_a_module = name in (*sys.stdlib_module_names, *_LIBRARIES)
    is_a_module |= f"{name}.py" in crash.sources.files
    if has_a_dot and name in _SHORT_NAMES:
        return f"Add `import {_SHORT_NAMES[name]} as {name}` at the top of the file."
    if has_a_dot and is_a_module and not nearest(name, _own_names(crash), 0.8):
        return f"`{name}` is a module. Add `import {name}` at the top of the file."
    for module, members in _MEMBERS.items():
        if name in members.split() and not nearest(name, _own_names(crash), 0.8):
            if module in imported:
                return f"`{name}` is in the module `{module}`, so write `{module}.{name}`."
            return f"If you mean the one in Python's library, add `from {module} import {name}`."
    return ""


def _method(name: str, is_called: bool) -> str:
    if is_called and name in _OLD_NAMES:
        return f"In Python, that function is called `{_OLD_NAMES[name]}`."
    for kind in (list, str, dict) if is_called else ():
        if hasattr(kind, name):
            fact = f"`{name}` is a method, so it comes after a value and a dot: `x.{name}(...)`."
            return sentences(fact, changes_in_place(name) if name in syntax.IN_PLACE else "")
    return ""


def _elsewhere(crash: Crash, name: str) -> str:
    for node in crash.tree.nodes:
        if syntax.name_bound_by(node) == name:
            function = crash.tree.function_of(crash.tree.parent[node])
            if function and function is not crash.function:
                near = nearest(name, _own_names(crash), 0.7)
                advice = f"Did you mean `{near}`?" if near else "Pass it in, or return it."
                if isinstance(node, syntax.Function | ast.ClassDef):
                    advice = f"To use it here, move it out of `{function.name}`."
                elif not crash.function and function.lineno < crash.line:
                    advice = "This line is outside it. If the line belongs there, indent it."
                return f"`{name}` exists only inside `{function.name}`. {advice}"
    return ""


def _misspelt(crash: Crash, name: str, is_called: bool, parents: list[ast.AST]) -> str:
    own, fact = _own_names(crash), f"Nothing is called `{name}`."
    built_in = _BUILT_IN if is_called or name[0].isupper() else []
    near = nearest(name, own, 0.8) or nearest(name, built_in, 0.8) or nearest(name, own)
    if near and near != name:
        return f"{fact} Did you mean `{near}`?"
    if is_called:
        return f"No function is called `{name}`. Check its spelling, or define or import it."
    if any(getattr(parent, "attr", "") in ("append", "extend", "insert") for parent in parents):
        return f"{fact} Make the list before you add to it: `{name} = []`."
    variables = ", ".join(f"`{each}`" for each in _names_in(crash.function)[:8])
    known = (
        f"The names in `{crash.function.name}` are: {variables}."
        if crash.function and variables
        else ""
    )
    could_be_text = not any(isinstance(p, ast.Attribute | ast.For | ast.Call) for p in parents)
    advice = "If you meant text, put it in quotes." if could_be_text else ""
    return sentences(fact, known or "Check its spelling.", advice)


def _names_in(scope: ast.AST | None) -> list[str]:
    nodes = sorted(syntax.own_nodes(scope), key=syntax.line_of) if scope else []
    return list(dict.fromkeys(filter(None, map(syntax.name_bound_by, nodes))))


def _own_names(crash: Crash) -> list[str]:
    return (_names_in(crash.function) + _names_in(crash.tree.root))[:1000]


def unbound_variable(crash: Crash) -> str:
    found, tree, function = crash.says(r"variable '(\w+)'"), crash.tree, crash.function
    places = syntax.bindings(function, found[1]) if found and function else []
    if not (found and function and places):
        return "The variable is read before any line has given it a value."
    name = found[1]
    start = f"`{name}` has no value yet."
    if tree.functions(name) and isinstance(tree.parent.get(crash.node or function), ast.Call):
        return (
            f"Your variable `{name}` on {crash.line_name(places[0])} hides your function "
            f"`{name}`. Give the variable another name."
        )
    if syntax.bindings(tree.root, name):
        return (
            f"Because {crash.line_name(places[0])} assigns to `{name}`, `{function.name}` has a "
            f"`{name}` of its own, which has no value yet. To use the one outside, pass it in or "
            f"write `global {name}`."
        )
    if name in _BUILT_IN and isinstance(tree.parent.get(crash.node or function), ast.Call):
        return (
            f"Your variable `{name}` on {crash.line_name(places[0])} hides Python's own `{name}` "
            f"in all of `{function.name}`. Give the variable another name."
        )
    earlier = [place for place in places if syntax.line_of(place) < crash.line]
    if not earlier:
        if all(syntax.line_of(place) == crash.line for place in places):
            return f"{start} This line needs its old value, so give it a first value above."
        later = next(place for place in places if syntax.line_of(place) > crash.line)
        return f"{start} This line ran before {crash.line_name(later)}, which gives it one."
    if any(isinstance(n, ast.Delete | ast.ExceptHandler) for n in syntax.own_nodes(function)):
        return f"`{name}` has no value here. It is set on {crash.line_name(earlier[0])}."
    parent = next(n for n in tree.around(earlier[0]) if isinstance(n, ast.stmt))
    if isinstance(parent, ast.For) and all(n is not crash.statement for n in ast.walk(parent)):
        if tree.parent[parent] is function:
            return (
                f"{start} The loop on {crash.line_name(parent)} never ran, because "
                f"{code(parent.iter)} was empty. What should happen in that case?"
            )
        return (
            f"{start} The loop on {crash.line_name(parent)} gives it one, but that loop never "
            "ran. What should happen in that case?"
        )
    lines = list(dict.fromkeys(map(crash.line_name, earlier)))
    return (
        f"{start} It gets one on {' or '.join(lines[:4])}, but this call did not run "
        f"{'those lines' if lines[1:] else 'that line'}. What should `{name}` be in that case?"
    )
