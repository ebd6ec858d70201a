"""Say how the value that came back differs from the one expected."""

from __future__ import annotations

import unicodedata
from typing import Any

from grader.explain.values import plain, show
from grader.model.stand_ins import stand_in_type
from grader.util.text import plural


def aligned(expected: Any, got: Any) -> tuple[str, str, int | None]:
    """Return the two values as text, and the column in which they first differ.

    A long text is cut to the part around that difference.
    """
    expected, got = plain(expected), plain(got)
    if not (type(expected) is type(got) and type(got) in (str, bytes)):
        return show(expected), show(got), None
    index = _first_difference(expected, got)
    start = index - 30 if max(len(expected), len(got)) > 70 and index > 30 else 0

    def window(text: str | bytes) -> str:
        part = repr(text[start : start + 70])
        return ("..." if start else "") + part + ("..." if len(text) > start + 70 else "")

    shown = window(expected), window(got)
    is_obvious = index == 0 and all(text.isascii() and len(text) < 30 for text in shown)
    return *shown, None if is_obvious else _first_difference(*shown)


def difference(expected: Any, got: Any, depth: int = 0) -> str:
    """Return a sentence on how `got` differs, or "" if showing both says it all."""
    expected, got = plain(expected), plain(got)
    wanted, found = type(expected), type(got)
    if stand_in_type(got) and not stand_in_type(expected) and not isinstance(got, wanted):
        return f"That is an object of the class {found.__name__}, not a plain {wanted.__name__}."
    if stand_in_type(got) or stand_in_type(expected):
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
            item = f"The value for the key {show(place)}" if wanted is dict else _item_at(place)
            return f"{item} should be {shown[0]}, but it is {shown[1]}. {inner}".strip()
    if len(got) == len(expected):
        return "They are equal, but they are not the same object."
    return f"It has {plural(len(got), 'item')}, and should have {len(expected):,}."


def _item_at(index: int) -> str:
    return f"The item at index {index}" if index else "The first item"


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
    wanted, found = map(_character, pair)
    return f"The character at index {index:,} should be {wanted}, but it is {found}."


def _characters(text: str) -> str:
    return f"one {_character(text)}" if len(text) == 1 else plural(len(text), "character")


def _character(character: str) -> str:
    if character.isascii() and character.isprintable() and character != " ":
        return repr(character)
    common = {"\n": "newline", "\t": "tab", "\r": "carriage return"}
    name = common.get(character) or unicodedata.name(character, "control character").lower()
    return f"{name} ({character!a})"


def _first_difference(first: str | bytes, second: str | bytes) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))
