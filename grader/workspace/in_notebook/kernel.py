"""Read a running IPython, and leave it as it was."""

from __future__ import annotations

import builtins
import linecache
import os
import random
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

from grader.model import backends
from grader.model.notebooks.shell import silence_check
from grader.util import chance

_CELL_PATH = re.compile(r"ipykernel_|ipython-input")


class RunCell(NamedTuple):
    """A cell that the kernel has run."""

    path: str  # the file name that its code has in a traceback
    label: str  # such as "Cell In[3]"
    code: str


def running_shell() -> Any:
    """Return IPython's shell, or None in any other Python."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def cells_run(shell: Any) -> list[RunCell]:
    cells = []
    name_of = getattr(shell.compile, "format_code_name", lambda path: None)  # IPython 8.5 or later
    for path in [path for path in linecache.cache if _CELL_PATH.search(path)]:
        label = " ".join(name_of(path) or ["Cell", os.path.basename(path).removesuffix(".py")])
        cells.append(RunCell(path, label, "".join(linecache.getlines(path))))
    return cells


@contextmanager
def known_as(module: ModuleType, name: str, path: str) -> Iterator[None]:
    """Let the notebook's own module be imported. It is no copy, so a check can patch it."""
    names = vars(module)
    before: dict[str, Any] = {key: names[key] for key in ("__name__", "__file__") if key in names}
    with _restored(sys.modules, name):
        sys.modules[name] = module
        names.update(__name__=name, __file__=path)
        try:
            yield
        finally:
            names.pop("__file__", None)
            names.update(before)


@contextmanager
def left_as_it_was(temporary: str, modules: list[str]) -> Iterator[None]:
    """Undo what running checks does to a process. Their files are in `temporary`.

    The checks import `modules` afresh, so that they see what the student has saved since.
    """
    with ExitStack() as stack:
        stack.enter_context(chdir(os.curdir))
        stack.enter_context(patch.dict(os.environ))
        stack.enter_context(_restored(vars(builtins), "display", "get_ipython", "_"))
        stack.enter_context(_restored(vars(sys), "stdin", "stdout", "stderr"))
        stack.enter_context(_restored(vars(backends), "current"))
        stack.enter_context(_restored(vars(sys.modules["grader"]), "check"))
        stack.enter_context(_restored(sys.modules, *modules))
        stack.enter_context(patch.object(sys, "path", list(sys.path)))
        stack.enter_context(patch.object(sys, "meta_path", list(sys.meta_path)))
        stack.enter_context(_same_chance())
        stack.callback(_forget_modules_in, temporary)
        for name in modules:
            sys.modules.pop(name, None)
        silence_check()  # another notebook of the exercise may call it as it is imported
        yield


@contextmanager
def _restored(names: dict[str, Any], *keys: str) -> Iterator[None]:
    before = {key: names[key] for key in keys if key in names}
    try:
        yield
    finally:
        for key in keys:
            names.pop(key, None)
        names.update(before)


@contextmanager
def _same_chance() -> Iterator[None]:
    """The checks seed the generators. The student's next cell must not notice that."""
    numpy: Any = sys.modules.get("numpy.random")
    state, numpy_state = random.getstate(), numpy and numpy.get_state()
    try:
        yield
    finally:
        chance.seed(secrets.randbits(32))  # for a NumPy that the checks were the first to import
        random.setstate(state)
        if numpy:
            numpy.set_state(numpy_state)


def _forget_modules_in(folder: str) -> None:
    for name, module in list(sys.modules.items()):
        # A library's lazy module may do work for any attribute that is read in the usual way.
        spec = vars(module).get("__spec__") if type(module) is ModuleType else None
        if str(getattr(spec, "origin", "")).startswith(folder):
            del sys.modules[name]
