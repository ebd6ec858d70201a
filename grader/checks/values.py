"""Write values and calls as Python, and say how two values differ."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import islice
from random import Random
from types import FunctionType
from typing import Any

from grader.boundary.outcomes import Abort, Call
from grader.boundary.proxies import Mirror, is_remote, is_view, plain_value, ref_of
from grader.text import plural, shorten

_MOST_CHARACTERS = 2000
_BRACKETS: dict[type, Any] = {
    list: "[]",
    tuple: "()",
    set: "{}",
    dict: "{}",
    frozenset: ("frozenset({", "})"),
}


def plain(value: Any) -> Any:
    return plain_value(value) if is_view(value) else value


def show(value: Any, originals: Mapping[int, Any] | None = None) -> str:
    """Like `repr`, but bounded, the same on every run, and safe when the student's process is gone.

    `originals` has the earlier contents of containers that a call has changed since.
    """
    text, size = [], 0
    for piece in _pieces(value, originals or {}, ()):
        text.append(piece)
        size += len(piece)
        if size > _MOST_CHARACTERS:
            return (
                shorten("".join(text), _MOST_CHARACTERS)
                if len(text) == 1
                else "".join(text)[:_MOST_CHARACTERS] + " ..."
            )
    return "".join(text)


def _pieces(value: Any, originals: Mapping[int, Any], inside: tuple[int, ...]) -> Iterator[str]:
    if id(value) in inside or len(inside) > 30:
        yield "..."
        return
    inside = (*inside, id(value))
    contents, value = originals.get(id(value)), plain(value)
    cls = type(value)
    if cls not in _BRACKETS:
        yield _single(value)
        return
    if contents is None:
        contents = (
            [part for pair in islice(value.items(), 999) for part in pair]
            if cls is dict
            else list(islice(value, 999))
        )
    if not contents:
        yield repr(cls())
        return
    if cls in (set, frozenset):
        contents = sorted(contents, key=_single)
    yield _BRACKETS[cls][0]
    for index, item in enumerate(contents):
        if index:
            yield ": " if cls is dict and index % 2 else ", "
        yield from _pieces(item, originals, inside)
    yield ("," if cls is tuple and len(contents) == 1 else "") + _BRACKETS[cls][1]


def _single(value: Any) -> str:
    cls = type(value)
    if cls is Random:
        return "rng"
    if cls is FunctionType or cls is Mirror:
        return str(value.__name__)
    if is_remote(value) and not ref_of(value).peer.alive:
        return f"<{cls.__name__} object>"
    try:
        text = repr(value)
    except (Exception, Abort):
        return "<a very long number>" if cls is int else f"<{cls.__name__} object>"
    if cls in (str, bytes):
        return text
    return re.sub(r"<(?:[\w<>]+\.)*(\w+ object) at 0x\w+>", r"<\1>", text)


def show_call(call: Call) -> str:
    if isinstance(call.callee, str):
        return call.callee
    if call.args is None:
        return _name(call.callee)
    parcel = call.parcel
    originals = dict(zip(map(id, parcel.mutables), parcel.originals, strict=True)) if parcel else {}
    arguments = [show(value, originals) for value in call.args]
    arguments += [f"{name}={show(v, originals)}" for name, v in (call.kwargs or {}).items()]
    label = ref_of(call.callee).label
    name = _name(label) if label else _unlabelled(call.callee)
    return f"{name}({', '.join(arguments)})"


def is_on_an_object(call: Call) -> bool:
    """Tell a method or attribute of an instance from a function of a module."""
    if isinstance(call.callee, str):
        return False
    label = call.callee if call.args is None else ref_of(call.callee).label
    return bool(label) and label[0].label != ""


def variable_for(cls: type) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", cls.__name__).lower()


def _unlabelled(callee: Any) -> str:
    return str(callee.__name__) if type(callee) is Mirror else variable_for(type(callee))


def _name(label: Any, depth: int = 0) -> str:
    owner, owner_type, attribute = label
    if owner.label == "":  # a module
        return str(attribute)
    has_a_name = owner.label and depth < 3
    return (
        f"{_name(owner.label, depth + 1) if has_a_name else variable_for(owner_type)}.{attribute}"
    )


def aligned(expected: Any, got: Any) -> tuple[str, str, int | None]:
    """Show two values, long ones cut around where they part; and the column where they do."""
    expected, got = plain(expected), plain(got)
    if not (type(expected) is type(got) and type(got) in (str, bytes)):
        return show(expected), show(got), None
    index = _first_difference(expected, got)
    start = index - 30 if max(len(expected), len(got)) > 70 and index > 30 else 0

    def window(text: Any) -> str:
        part = repr(text[start : start + 70])
        return ("..." if start else "") + part + ("..." if len(text) > start + 70 else "")

    return window(expected), window(got), _first_difference(window(expected), window(got))


def difference(expected: Any, got: Any, depth: int = 0) -> str:
    """Return a sentence on how `got` differs, or "" if showing both says it all."""
    expected, got = plain(expected), plain(got)
    wanted, found = type(expected), type(got)
    if is_remote(got) and not is_remote(expected) and not isinstance(got, wanted):
        return f"That is an object of the class {found.__name__}, not a plain {wanted.__name__}."
    if is_remote(got) or is_remote(expected):
        return ""
    if wanted is not found:
        return _wrong_type(expected, got)
    if wanted is str:
        return _text_difference(expected, got)
    if wanted in (set, frozenset, dict):
        lacking, extra = set(expected) - set(got), set(got) - set(expected)
        parts = [
            f"{label}: {show(items)[1:-1]}."
            for label, items in (("Missing", lacking), ("Not expected", extra))
            if items
        ]
        if parts or wanted is not dict:
            return " ".join(parts)
        places: Any = expected
    elif wanted in (list, tuple):
        places = range(min(len(expected), len(got)))
    else:
        return ""
    for place in places:
        if expected[place] != got[place]:
            inner = difference(expected[place], got[place], depth + 1) if depth < 5 else ""
            shown = aligned(expected[place], got[place])
            return f"At [{show(place)}] it should have {shown[0]}, not {shown[1]}. {inner}".strip()
    return f"It has {plural(len(got), 'item')}, and should have {len(expected):,}."


def _wrong_type(expected: Any, got: Any) -> str:
    wanted, found = type(expected), type(got)
    if got is None or expected is None or wanted.__module__ != "builtins":
        return ""
    if isinstance(expected, int | float) and isinstance(got, int | float):
        return ""
    containers = (list, tuple, set, frozenset)
    if wanted in containers and found in containers:
        same = sorted(map(show, expected)) == sorted(map(show, got))
    else:
        same = show(expected).strip("'").lower() == show(got).strip("'").lower()
    start = "That is the right value in the wrong type:" if same else "The type is wrong:"
    advice = " Leave out the quotes." if same and found is str else ""
    return f"{start} {found.__name__} instead of {wanted.__name__}.{advice}"


def _text_difference(expected: str, got: str) -> str:
    if expected == got:
        return ""
    if expected.lower() == got.lower():
        return "They differ only in upper and lower case."
    index = _first_difference(expected, got)
    if index == len(expected):
        return f"It has {_characters(got[index:])} too many at the end."
    if index == len(got):
        return f"It lacks {_characters(expected[index:])} at the end."
    pair = expected[index], got[index]
    if all(c.isascii() and c.isprintable() and c != " " for c in pair) and len(expected) < 30:
        return ""
    return f"At position {index:,} it should have {_character(pair[0])}, not {_character(pair[1])}."


def _characters(text: str) -> str:
    return f"one {_character(text)}" if len(text) == 1 else plural(len(text), "character")


def _character(character: str) -> str:
    if character.isascii() and character.isprintable() and character != " ":
        return repr(character)
    common = {"\n": "newline", "\t": "tab", "\r": "carriage return"}
    name = common.get(character) or unicodedata.name(character, "control character").lower()
    return f"{name} ({character!a})"


def _first_difference(first: Any, second: Any) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))
