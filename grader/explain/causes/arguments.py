"""Explain a call whose arguments do not fit the function."""

from __future__ import annotations

import ast

from grader.explain import syntax
from grader.explain.causes.crash import Crash

_MISMATCH = r"([\w.<>]+)\(\) (takes|missing|got an unexpected|got multiple)"


def wrong_arguments(crash: Crash) -> str:
    if crash.says(r"sort\(\) takes no positional|sorted expected 1 argument"):
        return "Give each option its name, as in `key=...` and `reverse=True`."
    if crash.says(r"(append|add)\(\) takes exactly one argument \([2-9]"):
        return "That method takes one item. To add a pair, put it in brackets of its own: `(a, b)`."
    found = crash.says(_MISMATCH) or crash.says(r"(\w+) expected .*argument")
    if not found:
        return ""
    *owners, name = found[1].split(".")
    for file, source in crash.sources.files.items():
        tree = syntax.tree_of(source if file.endswith(".py") else b"")
        for function in tree.functions(name):
            cls = tree.parent[function]
            is_a_method = isinstance(cls, ast.ClassDef)
            if ([cls.name] if isinstance(cls, ast.ClassDef) else []) == [
                owner for owner in owners[-1:] if owner != "<locals>"
            ]:
                return _own_function(crash, file, function, is_a_method)
        if crash.says("takes no arguments") and name in (c.name for c in tree.all(ast.ClassDef)):
            return f"`{name}` has no `__init__`. That name needs two underscores on each side."
    return f"This call does not give `{name}` the arguments that it takes."


def lacks_self(function: syntax.Function) -> bool:
    """Tell whether a method's first parameter is not meant for the object."""
    first = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][:1]
    is_ordinary = not any("method" in ast.unparse(each) for each in function.decorator_list)
    return is_ordinary and not function.args.vararg and first not in (["self"], ["cls"])


def _own_function(crash: Crash, file: str, function: syntax.Function, is_a_method: bool) -> str:
    name, parameters = function.name, ast.unparse(function.args)[:100]
    where = crash.sources.where(file, function.lineno)
    counts = crash.says(r"takes (?:from \d+ to )?(\d+) positional arguments? but (\d+)")
    if is_a_method and counts and int(counts[2]) == int(counts[1]) + 1 and lacks_self(function):
        return (
            "Python passes the object itself as a method's first argument. Add `self` on "
            f"{where}: `def {name}({', '.join(filter(None, ['self', parameters]))})`."
        )
    if is_a_method and crash.says("missing .*'self'"):
        return f"`{name}` was called on the class. Make an object first, and call it on that."
    caller = "the call on this line" if crash.trace else "the check's call"
    advice = "" if crash.trace else " Compare it with the task."
    counted = " Python counts `self` as an argument too." if is_a_method and counts else ""
    return f"`def {name}({parameters})` on {where} does not fit {caller}.{counted}{advice}"
