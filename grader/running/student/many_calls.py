"""Make an audit's calls with one answer, and write down what each did.

Lines are counted, so an endless loop ends in the same way on every machine.
"""

from __future__ import annotations

import builtins
import marshal
import math
import numbers
import os
import sys
from collections.abc import ItemsView, Iterator, KeysView, Mapping, Set, ValuesView
from contextlib import suppress
from dis import opname
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from types import FrameType
from typing import Any

from grader.explaining.tracing.tracer import Endless
from grader.model.probes import Effect, Ending, MakeCalls, Order, Setting
from grader.model.sources import modules_of
from grader.running.loading.loader import Loader
from grader.running.shared.working_folder import WorkingFolder
from grader.util import chance

_MOST_PARTS, _MOST_CHARACTERS = 1000, 4000
_SIMPLE = frozenset([int, str, bool, type(None), bytes, float])
_CONTAINERS = frozenset([list, tuple, set, frozenset])
_LAZY = (Iterator, range, KeysView, ValuesView, ItemsView)
_NAMES = {"inf": math.inf}


def make_calls(
    setting: Setting, task: MakeCalls, folder: Path
) -> Iterator[list[tuple[Effect, int]]]:
    """Yield nothing once the answer is imported, and then the effects, a few at a time."""
    sources, modules = setting.sources, dict.fromkeys(order.module for order in task.orders)
    loader = Loader(str(folder), lambda *facts: None)
    loader.working_folder = WorkingFolder(os.getcwd(), loader.code, sources.files)
    loader.graded = tuple(sources.origins)
    code = [file for file in sources.files if file.endswith(".py")]
    loader.cells = {file: sources.cell_starts(file) for file in code}
    loader.install(sources.pythonpath)
    chance.seed(task.seed)
    for module in modules:
        with suppress(Exception):  # each call meets this error again
            import_module(module)
    yield []
    for start in range(0, len(task.orders), task.per_reply):
        effects = []
        for order in task.orders[start : start + task.per_reply]:
            if task.afresh:
                for module in modules_of(code, sources.pythonpath):
                    sys.modules.pop(module, None)
            effects.append(_make(order, loader.code))
        yield effects


def _make(order: Order, folder: str) -> tuple[Effect, int]:
    lines, most = count(), order.most_lines

    def on_line(frame: FrameType, event: str, value: object) -> Any:
        if next(lines) > most:
            raise Endless
        return on_line

    def on_call(frame: FrameType, event: str, value: object) -> Any:
        return on_line if frame.f_code.co_filename.startswith(folder) else None

    spelled_out = marshal.loads(order.arguments)
    args, kwargs = arguments = eval(spelled_out, _NAMES)
    try:
        function = getattr(import_module(order.module), order.function)
        sys.settrace(on_call)
        try:
            result, ending = function(*args, **kwargs), Ending.RETURNED
            if type(result) not in _SIMPLE and isinstance(result, _LAZY):
                result, ending = list(islice(result, _MOST_PARTS)), Ending.YIELDED
        finally:
            sys.settrace(None)
        is_unchanged = arguments == eval(spelled_out, _NAMES)
        text, changed = spell(result), "" if is_unchanged else spell([*args, *kwargs.values()])
        is_plain = text and (is_unchanged or changed)
        effect = Effect(ending, text, changed)
        effect = effect if is_plain else Effect(Ending.OPAQUE, type(result).__name__)
    except (Endless, MemoryError, RecursionError):
        effect = Effect(Ending.STOPPED)
    except BaseException as error:
        effect = _raising(error)
    used = next(lines)
    return Effect(Ending.STOPPED) if used > most else effect, used  # it may have caught Endless


def _raising(error: BaseException) -> Effect:
    kind = next(each for each in type(error).__mro__ if vars(builtins).get(each.__name__) is each)
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code if last else None
    is_meant = last and code and opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return Effect(Ending.REFUSED if is_meant else Ending.CRASHED, kind.__name__)


def spell(value: object, *, exactly: bool = False) -> str:
    """Write small, plain data as a literal, and anything else as "".

    Unless `exactly` is set, a value such as a Counter is written as the plain one that it equals.
    """
    parts = count()

    def plain(value: Any) -> Any:
        kind = type(value)
        if kind in _SIMPLE and value == value:  # no literal gives nan
            return value
        if kind is dict or kind in _CONTAINERS:
            if next(parts) + len(value) > _MOST_PARTS:
                raise ValueError
            return dict(map(plain, value.items())) if kind is dict else kind(map(plain, value))
        if exactly or kind is float:
            raise ValueError
        return plain(next(to(value) for family, to in _PLAIN_KINDS if isinstance(value, family)))

    with suppress(Exception):
        if len(text := repr(plain(value))) <= _MOST_CHARACTERS:
            return text
    return ""


_PLAIN_KINDS: list[tuple[type, Any]] = [
    (numbers.Integral, int),
    (numbers.Real, float),
    (str, str.__str__),
    (Mapping, dict),
    (Set, set),
    (list, list),
    (tuple, tuple),
]
