"""Write values as Python text, for use in messages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from random import Random
from types import FunctionType, MethodType
from typing import Any

from grader.explaining.words import tables
from grader.explaining.words.abort import Abort
from grader.model.stand_ins import StandInType, stand_in_type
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
    """Return what a stand-in for a namedtuple or the like holds. Other values stay as they are."""
    kind = stand_in_type(value)
    return kind.plain_value(value) if kind else value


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


def comparable(value: Any, depth: int = 0) -> str:
    """Write a result without what depends on style: a dict's order, or a float's last digits."""
    value = plain(value)
    cls = type(value)
    if cls is float:
        return f"{value + 0.0:.9g}"
    if stand_in_type(value):  # how it prints is its author's choice
        return cls.__name__
    if cls not in _BRACKETS or depth > 3:
        return show(value)
    items = value.items() if cls is dict else value
    parts = [comparable(item, depth + 1) for item in islice(items, 200)]
    name = cls.__name__.removeprefix("frozen")
    return f"{name}({', '.join(parts if cls in (list, tuple) else sorted(parts))})"


def raised(kind: str) -> str:
    """Write what came in place of a result."""
    return f"raised {kind}"


def behaviour_of(call: str | None, result: str, *, has_printed: bool = False) -> str:
    """Return an outcome's `behaviour`. Released courses store its digest, so its form must stay."""
    return f"{call} {result}{' after printing' * has_printed}"


def _pieces(value: Any, known: Mapping[int, Any], inside: tuple[int, ...]) -> Iterator[str]:
    identity, contents = id(value), known.get(id(value))
    value = plain(value)
    cls = type(value)
    if isinstance(contents, str):
        yield contents
    elif identity in inside or len(inside) > _MOST_LEVELS:
        yield "..."
    elif cls not in _BRACKETS:
        yield show_single(value)
    else:
        if contents is None:
            parts = chain.from_iterable(value.items()) if cls is dict else value
            contents = list(islice(parts, _MOST_ITEMS))
        if not contents:
            yield repr(cls())
            return
        yield _BRACKETS[cls][0]
        is_unordered = cls in (set, frozenset)
        for index, item in enumerate(
            sorted(contents, key=show_single) if is_unordered else contents
        ):
            if index:
                yield ": " if cls is dict and index % 2 else ", "
            yield from _pieces(item, known, (*inside, identity))
        yield ("," if cls is tuple and len(contents) == 1 else "") + _BRACKETS[cls][1]


def show_single(value: Any) -> str:
    """Write one value that is not a container, without any memory address."""

    cls = type(value)
    if cls is Random:
        return "rng"
    if cls is FunctionType or issubclass(cls, StandInType):
        return str(value.__name__)
    if cls is MethodType:
        return f"{variable_for(type(value.__self__))}.{value.__name__}"
    if (kind := stand_in_type(value)) and not kind.is_alive(value):
        return f"<{cls.__name__} object>"
    try:
        text = tables.on_one_line(value) if tables.kind_of(value) else repr(value)
    except (Exception, Abort):
        return "<a very long number>" if cls is int else f"<{cls.__name__} object>"
    if cls in (str, bytes):
        return text
    if cls.__name__.startswith("Approx"):
        return re.sub(
            r"(?:^approx\((.*)\)$|^(.*)$)", r"about \1\2", re.sub(r" \u00b1 [\w.+-]+", "", text)
        )
    text = re.sub(r"<(?:[\w<>]+\.)*(\w+ object) at 0x\w+>", r"<\1>", text)
    return re.sub(r" at 0x\w+>", ">", text)


def show_call(
    name: str, args: Iterable[Any], kwargs: Mapping[str, Any], known: Mapping[int, Any]
) -> str:
    """Write a call as Python. `known` is as for `show`."""
    arguments = [show(value, known) for value in args]
    arguments += [f"{key}={show(value, known)}" for key, value in kwargs.items()]
    return f"{name}({', '.join(arguments)})"


def variables_for(objects: Sequence[Any]) -> dict[int, str]:
    """Name each object, by its id. Several of one class are numbered: `stack_1`, `stack_2`."""
    names = {}
    for each in objects:
        alike = [id(other) for other in objects if type(other) is type(each)]
        number = f"_{alike.index(id(each)) + 1}" if alike[1:] else ""
        names[id(each)] = variable_for(type(each)) + number
    return names


def variable_for(cls: type) -> str:
    """Make up a variable name for an object of this class, such as `linked_list`."""

    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", cls.__name__).lower()
    return f"the_{name}" if cls.__module__ == "builtins" else name
