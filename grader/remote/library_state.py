"""The state of libraries, of which each process has its own."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Iterable

_DATA = (type(None), bool, int, float, str, list, dict, set, tuple)


def keep_builtin(name: str) -> None:
    """Let the grader's modules go on using a built-in, such as `max`, that a check will patch."""
    if name in vars(builtins):
        for title, module in sys.modules.copy().items():
            if title.startswith("grader."):
                vars(module).setdefault(name, vars(builtins)[name])


def describe(given_modules: Iterable[str]) -> dict[str, str]:
    """Map a word that a check would write to read some state, to a text for that state."""
    state = dict(os.environ)
    state["getcwd"] = state["cwd"] = os.getcwd()
    state["getrecursionlimit"] = str(sys.getrecursionlimit())
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
        state["pyplot"] = str(os.getpid())  # no figure is shared
    if matplotlib := sys.modules.get("matplotlib"):
        state["rcParams"] = repr(
            [each for each in dict.items(matplotlib.rcParams) if "." in each[0]]
        )
    if decimal := sys.modules.get("decimal"):
        state["getcontext"] = f"{decimal.getcontext().prec} {decimal.getcontext().rounding}"
    if random := sys.modules.get("random"):
        state["getstate"] = str(hash(random.getstate()[1]))
    if csv := sys.modules.get("csv"):
        state["list_dialects"] = state["get_dialect"] = repr(csv.list_dialects())
    if logging := sys.modules.get("logging"):
        loggers = (logging.root, *logging.root.manager.loggerDict.values())
        state["handlers"] = repr([each.name for each in loggers if getattr(each, "handlers", ())])
    return state | {name: repr(each) for name, each in given_data(given_modules).items()}


def given_data(given_modules: Iterable[str]) -> dict[str, object]:
    """Return, by name, the plain variables of the given modules and of their classes."""
    data: dict[str, object] = {}
    for module in filter(None, map(sys.modules.get, given_modules)):
        classes = (each for each in vars(module).values() if type(each) is type)
        for owner in (*(each for each in classes if each.__module__ == module.__name__), module):
            data |= {name: each for name, each in vars(owner).items() if type(each) in _DATA}
    return data
