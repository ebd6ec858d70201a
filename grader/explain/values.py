"""Write values and calls as Python."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from random import Random
from types import FunctionType, MethodType
from typing import Any

from grader.check_process.connection.log import NO_RESULT, Abort, Call
from grader.remote.proxies import Mirror, Ref, is_remote, is_view, ref_of
from grader.remote.views import plain_value
from grader.util.text import shorten

_MOST_CHARACTERS = 2000
_MOST_ITEMS = 1000
_MOST_LEVELS = 30
_BRACKETS: dict[type, Sequence[str]] = {
    list: "[]",
    tuple: "()",
    set: "{}",
    dict: "{}",
    frozenset: ("frozenset({", "})"),
}


def plain(value: Any) -> Any:
    return plain_value(value) if is_view(value) else value


def show(value: Any, known: Mapping[int, Any] | None = None) -> str:
    """Like `repr`, but bounded, the same on every run, and safe once the student's process is gone.

    `known` has, by id, an object's name or what a container held before a call changed it.
    """
    text = ""
    for piece in _pieces(value, known or {}, ()):
        text += shorten(piece, _MOST_CHARACTERS)
        if len(text) > _MOST_CHARACTERS + 100:
            return f"{text[:_MOST_CHARACTERS]} ..."
    return text


def essence(value: Any, depth: int = 0) -> str:
    """Write a result without what depends on style: a dict's order, or a float's last digits."""
    value = plain(value)
    cls = type(value)
    if cls is float:
        return f"{value + 0.0:.9g}"
    if is_remote(value):  # how it prints is its author's choice
        return cls.__name__
    if cls not in _BRACKETS or depth > 3:
        return show(value)
    items = value.items() if cls is dict else value
    parts = [essence(item, depth + 1) for item in islice(items, 200)]
    name = cls.__name__.removeprefix("frozen")
    return f"{name}({', '.join(parts if cls in (list, tuple) else sorted(parts))})"


def _pieces(value: Any, known: Mapping[int, Any], inside: tuple[int, ...]) -> Iterator[str]:
    identity, contents = id(value), known.get(id(value))
    value = plain(value)
    cls = type(value)
    if isinstance(contents, str):
        yield contents
    elif identity in inside or len(inside) > _MOST_LEVELS:
        yield "..."
    elif cls not in _BRACKETS:
        yield _single(value)
    else:
        if contents is None:
            parts = chain.from_iterable(value.items()) if cls is dict else value
            contents = list(islice(parts, _MOST_ITEMS))
        if not contents:
            yield repr(cls())
            return
        yield _BRACKETS[cls][0]
        is_unordered = cls in (set, frozenset)
        for index, item in enumerate(sorted(contents, key=_single) if is_unordered else contents):
            if index:
                yield ": " if cls is dict and index % 2 else ", "
            yield from _pieces(item, known, (*inside, identity))
        yield ("," if cls is tuple and len(contents) == 1 else "") + _BRACKETS[cls][1]


def _single(value: Any) -> str:
    cls = type(value)
    if cls is Random:
        return "rng"
    if cls is FunctionType or cls is Mirror:
        return str(value.__name__)
    if cls is MethodType:
        return f"{_variable_for(type(value.__self__))}.{value.__name__}"
    if is_remote(value) and not ref_of(value).peer.alive:
        return f"<{cls.__name__} object>"
    try:
        text = repr(value)
    except (Exception, Abort):
        return "<a very long number>" if cls is int else f"<{cls.__name__} object>"
    if cls in (str, bytes):
        return text
    if cls.__name__.startswith("Approx"):
        return re.sub(
            r"(?:^approx\((.*)\)$|^(.*)$)", r"about \1\2", re.sub(r" \u00b1 [\w.+-]+", "", text)
        )
    return re.sub(r"<(?:[\w<>]+\.)*(\w+ object) at 0x\w+>", r"<\1>", text)


class Transcript:
    """Writes a check's calls as lines of Python, with a variable for each object that they made."""

    def __init__(self, calls: Sequence[Call]) -> None:
        made = [call.result for call in calls if _makes_an_object(call)]
        totals, seen = Counter(map(type, made)), Counter[type]()
        self._names: dict[int, str] = {}  # by the id of the proxy, and of its Ref
        for each in made:
            seen[type(each)] += 1
            number = f"_{seen[type(each)]}" if totals[type(each)] > 1 else ""
            name = _variable_for(type(each)) + number
            self._names[id(each)] = self._names[id(ref_of(each))] = name

    def statement(self, call: Call) -> str:
        target = f"{self._names[id(call.result)]} = " if _makes_an_object(call) else ""
        return target + self.expression(call) + ("  # raised" if call.result is NO_RESULT else "")

    def expression(self, call: Call) -> str:
        if isinstance(call.callee, str):
            return call.callee
        if call.args is None:
            return self._dotted(call.callee)
        args, known = call.original_arguments()
        objects = [a for a in args if is_remote(a) and not callable(a) and not is_view(a)]
        unnamed = (a for a in objects if _single(a) == f"<{type(a).__name__} object>")
        known |= {id(a): _variable_for(type(a)) for a in unnamed} | self._names
        arguments = [show(value, known) for value in args]
        arguments += [f"{name}={show(v, known)}" for name, v in (call.kwargs or {}).items()]
        callee, label = call.callee, ref_of(call.callee).label
        if label:
            name = self._dotted(label)
        elif type(callee) is Mirror:
            name = callee.__name__
        else:
            name = self._names.get(id(callee)) or _variable_for(type(callee))
        return f"{name}({', '.join(arguments)})"

    def _dotted(self, label: tuple[Ref, type, str], depth: int = 0) -> str:
        owner, owner_type, attribute = label
        if owner.label == "":  # a module
            return attribute
        if id(owner) in self._names:
            return f"{self._names[id(owner)]}.{attribute}"
        if owner.label and depth < 3:
            return f"{self._dotted(owner.label, depth + 1)}.{attribute}"
        return f"{_variable_for(owner_type)}.{attribute}"


def is_on_an_object(call: Call) -> bool:
    """Tell a method or attribute of an instance from a function of a module."""
    if isinstance(call.callee, str):
        return False
    label = call.callee if call.args is None else ref_of(call.callee).label
    return bool(label) and label[0].label != ""


def _makes_an_object(call: Call) -> bool:
    return type(call.callee) is Mirror and is_remote(call.result)


def _variable_for(cls: type) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", cls.__name__).lower()
    return f"the_{name}" if cls.__module__ == "builtins" else name
