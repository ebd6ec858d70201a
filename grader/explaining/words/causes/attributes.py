"""Explain an attribute that is not there, or that cannot be set."""

from __future__ import annotations

import ast
import sys

from grader.explaining.words import structure, syntax
from grader.explaining.words.causes.crash import FUNCTIONS, Crash, a, sentences
from grader.explaining.words.look_alikes import tell_apart
from grader.util.errors import nearest

_CHANGES = (*syntax.IN_PLACE, "pop")
_BUILT_IN = {kind.__name__: kind for kind in (list, tuple, str, dict, set, int, float)}
_OTHER_WORDS = {
    ("list", "add"): "append",
    ("list", "push"): "append",
    ("list", "find"): "index",
    ("list", "indexOf"): "index",
    ("list", "delete"): "remove",
    ("set", "append"): "add",
    ("dict", "iteritems"): "items",
}


def attribute_error(crash: Crash) -> str:
    if found := crash.says(r"property '(\w+)' .* has no setter"):
        name = found[1]
        return (
            f"`{name}` is a property, so it can be read but not assigned to. Keep the value under "
            f"another name, such as `self._{name}`, and let the property return that."
        )
    if crash.says(r"can't set attribute|is read-only"):
        return frozen(crash)
    if found := crash.says(r"module '([\w.]+)' has no attribute '(\w+)'"):
        return _in_a_module(crash, *found.groups())
    found = crash.says(r"(type object )?'(\w+)'(?: object)? has no attribute '(\w+)'")
    if not found:
        return ""
    is_a_class, kind, name = found.groups()
    reads = [part for part in crash.parts if isinstance(part, ast.Attribute) and part.attr == name]
    reads = [read for read in reads if read is crash.node] or reads
    owner = None if crash.scene.is_from_inside else crash.culprit(kind, *(r.value for r in reads))
    if is_a_class:
        advice = _near(crash, name) or f"If objects have it, make one first with `{kind}(...)`."
        return f"The class `{kind}` itself has no `{name}`. {advice}"
    if kind in ("NoneType", *FUNCTIONS):
        fact = f"{crash.is_(owner, kind)}, so it has no `{name}`."
        return sentences(fact, crash.why_it_is(owner, kind))
    if kind in _BUILT_IN:
        fact = f"{crash.is_(owner, kind)}, which has no `{name}`."
        is_set = isinstance(getattr(crash.node, "ctx", None), ast.Store)
        if kind == "dict" and (is_set or repr(name) in crash.scene.choices):
            item = f"{ast.unparse(owner) if owner else '...'}[{name!r}]"
            return f"{fact} A key goes in square brackets, so write `{item}`."
        return sentences(fact, _instead(kind, name))
    return _on_an_object(crash, kind, name)


def frozen(crash: Crash) -> str:
    return "This object cannot be changed. Make a new one with the values that you want."


def _instead(kind: str, name: str) -> str:
    if other := _OTHER_WORDS.get((kind, name)):
        return f"Use `{other}` instead."
    if name in ("length", "len", "size"):
        return "To count items, write `len(...)`."
    if name in ("sorted", "sum", "min", "max", "abs", "round"):
        return f"`{name}` is a function, so the value goes in its brackets: `{name}(...)`."
    if name == "join":
        return "`join` is a method of the separator, as in `', '.join(words)`."
    if kind == "tuple" and name in (*_CHANGES, "copy"):
        return "A tuple cannot be changed. `list(...)` makes a list with the same items."
    if kind == "str" and name in _CHANGES:
        return "A string cannot be changed. Build a new one, or work with a list."
    if near := nearest(name, [each for each in dir(_BUILT_IN[kind]) if each[0] != "_"], 0.75):
        return f"Did you mean `{near}`?"
    others = [a(other) for other, cls in _BUILT_IN.items() if hasattr(cls, name)]
    return f"Did you expect {' or '.join(others[:2])} here?" if others else ""


def _in_a_module(crash: Crash, module: str, name: str) -> str:
    fact = f"The module `{module}` has nothing called `{name}`."
    if f"{module}.py" in crash.sources.files and module in sys.stdlib_module_names:
        return f"{fact} Your own {module}.py hides Python's module of that name. Rename your file."
    return sentences(fact, _near(crash, name))


def _near(crash: Crash, name: str) -> str:
    near = nearest(name, crash.scene.choices, 0.75)
    guess = f"Did you mean `{near}`?" if near and near != name else ""
    return tell_apart(name, crash.scene.choices) or guess


def _on_an_object(crash: Crash, kind: str, name: str) -> str:
    fact = f"This {kind} object has no `{name}`."
    for file in [crash.file] if crash.file else crash.sources.origins:
        tree = syntax.tree_of(crash.sources.files.get(file, b""))
        for cls in (each for each in tree.all(ast.ClassDef) if each.name == kind):
            methods = {each.name: each for each in cls.body if isinstance(each, syntax.Function)}
            start = methods.get("__init__")
            if not start and (near := nearest("__init__", methods, 0.65)):
                return f"{fact} Python never calls `{near}`. Did you mean `__init__`?"
            misplaced = structure.misplaced_method(crash.sources, file, cls, name)
            if advice := misplaced or _near(crash, name):
                return f"{fact} {advice}"
            if start and any(isinstance(n, ast.Name) for n in syntax.bindings(start, name)):
                return f"{fact} In `__init__`, `{name}` is only a variable. Write `self.{name}`."
            if start and cls.bases and ".__init__(" not in ast.unparse(start):
                return f"{fact} If the parent class sets it, call `super().__init__(...)`."
            return f"{fact} Set `self.{name}` in `__init__`, or define it in the class."
    return sentences(fact, _near(crash, name))
