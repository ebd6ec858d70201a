"""The functions to audit, each with the checks' own calls and with new calls near those."""

from __future__ import annotations

import ast
import marshal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, TypeVar

from grader.auditing.shapes import Departure, Shape, as_code, simple_values
from grader.explaining.tracing.calls import literal
from grader.model.probes import Heard, Order
from grader.model.sources import Sources
from grader.util.syntax import parse_or_empty

T = TypeVar("T")

_NEW_CALLS, _OWN_CALLS, _DRAWN_CALLS, _SMALLER_CALLS = 300, 40, 100, 60
_ATTEMPTS = 10  # for each new call
_MOST_CHANGES = 5
_LONGEST_CALL = 500  # in characters


@dataclass(frozen=True)
class Call:
    """A call whose arguments are plain data. The last of the `values` go by the `keywords`."""

    module: str
    text: str
    function: str = field(compare=False)
    values: tuple[Any, ...] = field(compare=False)
    keywords: tuple[str, ...] = field(compare=False)

    @classmethod
    def of(cls, module: str, function: str, values: Sequence[Any], keywords: Sequence[str]) -> Call:
        text = write_call(function, list(map(as_code, values)), keywords)
        return cls(module, text, function, tuple(values), tuple(keywords))

    def with_values(self, values: Sequence[Any]) -> Call:
        return self.of(self.module, self.function, values, self.keywords)

    def order(self, most_lines: int) -> Order:
        return Order(self.module, self.function, self._arguments, most_lines)

    @cached_property
    def size(self) -> tuple[int, int, str]:
        return len(list(simple_values(self.values))), len(self.text), self.text

    @cached_property
    def _arguments(self) -> bytes:
        return marshal.dumps(compile(as_code(_split(self.values, self.keywords)), "<call>", "eval"))


def write_call(function: str, arguments: Sequence[str], keywords: Sequence[str]) -> str:
    args, kwargs = _split(arguments, keywords)
    return f"{function}({', '.join([*args, *map('='.join, kwargs.items())])})"


def _split(values: Sequence[T], keywords: Sequence[str]) -> tuple[tuple[T, ...], dict[str, T]]:
    count = len(values) - len(keywords)
    return tuple(values[:count]), dict(zip(keywords, values[count:], strict=True))


class Subject:
    """One function. It has no `own` calls if the checks never give it small, plain data."""

    def __init__(self, heard: Sequence[Heard], constants: Sequence[Any]) -> None:
        self.module, self.name = heard[0].module, heard[0].function
        calls: dict[Call, Heard] = {}
        for each in heard:
            arguments = literal(each.arguments)
            if isinstance(arguments, tuple):
                args, kwargs = arguments
                call = Call.of(self.module, self.name, [*args, *kwargs.values()], list(kwargs))
                calls.setdefault(call, each)
        short = [call for call in calls if len(call.text) <= _LONGEST_CALL]
        short.sort(key=lambda call: call.size)
        self.own = _spread([call for call in short if not calls[call].is_new], _OWN_CALLS)
        self._drawn = _spread([call for call in short if calls[call].is_new], _DRAWN_CALLS)
        self._is_heard = calls.__contains__
        self.is_ever_refused = any(each.has_raised for each in calls.values())
        # A call that raises shows what the task rules out, and not what it allows.
        allowed: dict[object, list[Call]] = {}
        refused: dict[object, list[Call]] = {}
        for call, each in calls.items():
            (refused if each.has_raised else allowed).setdefault(_form(call), []).append(call)
        self._shapes = {
            form: Shape([call.values for call in alike], constants)
            for form, alike in (refused | allowed).items()
        }

    def departures(self, call: Call) -> set[Departure]:
        return set() if self._is_heard(call) else self._shapes[_form(call)].departures(call.values)

    def new_calls(self, *, go_outside: bool) -> list[Call]:
        """Return the same calls in every run. At least half may be just like the checks' own."""
        rng, found = Random(self.name), dict.fromkeys(self._drawn)
        room = {"like": _NEW_CALLS // 2, "unlike": _NEW_CALLS // 2}
        room["outside"] = _NEW_CALLS // 2 if go_outside or self.is_ever_refused else 0
        starts = [call for call in self.own if call.values]
        for _ in range(_NEW_CALLS * _ATTEMPTS if starts else 0):
            start = rng.choice(starts)
            shape, values = self._shapes[_form(start)], start.values
            for _ in range(rng.randint(1, _MOST_CHANGES)):
                values = shape.vary(values, rng, list(simple_values(values)))
            how = shape.departures(values)
            sort = "outside" if Departure.OUTSIDE in how else "unlike" if how else "like"
            call = start.with_values(values) if room[sort] else start
            if len(call.text) <= _LONGEST_CALL and call not in found and call not in self.own:
                found[call] = None
                room[sort] -= 1
                if sort == "like":
                    starts.append(call)
            if not any(room.values()):
                break
        return list(found)

    def smaller(self, call: Call) -> list[Call]:
        """Return simpler calls that depart from the checks' own in no further way."""
        shape, allowed = self._shapes[_form(call)], self.departures(call)
        values = (each for each in shape.smaller(call.values) if shape.departures(each) <= allowed)
        calls = dict.fromkeys(map(call.with_values, values))
        return [each for each in calls if each.size < call.size][:_SMALLER_CALLS]


def find_subjects(heard: Sequence[Heard], reference: Sources) -> list[Subject]:
    by_function: dict[tuple[str, str], list[Heard]] = {}
    for each in heard:
        by_function.setdefault((each.module, each.function), []).append(each)
    nodes = [node for tree in _trees(reference, reference.answer) for node in ast.walk(tree)]
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    constants = [each for each in values if type(each) in (int, float, str) and len(str(each)) < 20]
    return [Subject(calls, constants) for calls in by_function.values()]


def definitions(sources: Sources, files: Iterable[str]) -> Iterator[ast.FunctionDef | ast.ClassDef]:
    for tree in _trees(sources, files):
        yield from (node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef))


def _trees(sources: Sources, files: Iterable[str]) -> Iterator[ast.Module]:
    for file in files:
        if file.endswith(".py"):
            yield from map(parse_or_empty, sources.split_cells(file))


def _form(call: Call) -> object:
    return len(call.values), call.keywords


def _spread(items: list[T], most: int) -> list[T]:
    return items if len(items) <= most else [items[n * len(items) // most] for n in range(most)]
