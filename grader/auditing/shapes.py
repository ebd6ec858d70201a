"""Learn what the checks' arguments have in common, and make other values like them.

A *place* is an argument, a field of a record, or the items of a collection. A `Shape` holds the
values that the checks put in one place. A *departure* is a way in which a value is unlike those.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from itertools import permutations
from random import Random
from typing import Any

_GROUPS = (list, tuple, set, frozenset, dict)
_COLLECTIONS = (*_GROUPS, str)
_FORMS: dict[type, str] = {list: "[%s]", tuple: "(%s)", set: "{%s}", frozenset: "frozenset({%s})"}
_NUMBERS = (int, float)
_LARGEST = 1e300  # arithmetic with floats overflows for a larger number
_EVIDENCE = 3  # fewer values than this may be in order, or of one length, by chance
_MARKS, _MANY = 3, 8  # so many values, made of so few marks, show how the marks are balanced


class Departure(Enum):
    """Each value ends the sentence "No check has ..."."""

    REPEATS = "equal values like these"
    EMPTY = "an empty value there"
    LARGER = "so large a number"
    RELATION = "arguments that are related in this way"
    LENGTH = "a value of this length"
    OUTSIDE = "input of this kind"  # such as an unsorted list. The task probably rules it out.


class Shape:
    """The values of one place. `constants` are the numbers and texts in the reference's code."""

    def __init__(self, seen: Sequence[Any], constants: Sequence[Any], depth: int = 0) -> None:
        """Depth 0 is the tuple of all the arguments of a call."""
        self.seen = seen = list({as_code(each): each for each in seen}.values())
        if not depth:  # a text that is also inside another argument is a name, as in a lookup
            inner = (simple_values(each) for call in seen for each in call if type(each) is not str)
            names = (each for values in inner for each in values if type(each) is str)
            constants = [*constants, *dict.fromkeys(names)]
        self._depth, self._constants = depth, constants
        self._kinds = {type(each) for each in seen}
        self._numbers = [each for each in seen if type(each) in _NUMBERS]
        texts = [each for each in seen if type(each) is str]
        # A name, such as "rock" or "X", is one of a few choices. Other text may be edited.
        self._has_names = (
            depth > 1
            or all(len(each) == 1 for each in texts)
            or any(each in constants for each in texts if each[1:])
        )
        self._patterns = {_pattern(each) for each in texts if each}
        groups = [each for each in seen if self._is_a_collection(each)]
        rows = list(map(_items, groups))
        self._lengths = {len(row) for row in rows}
        self._fields: list[Shape] = []
        self._item: Shape | None = None
        if not depth or (len(self._lengths) == 1 and _are_records(groups, depth)):
            self._fields = [Shape(each, constants, depth + 1) for each in zip(*rows, strict=True)]
        elif any(rows):
            self._item = Shape([item for row in rows for item in row], constants, depth + 1)
        self._broken = {rule for each in groups for rule, _ in self._breaks(each)}
        self._has_order = (
            max(self._lengths, default=0) >= _EVIDENCE
            or sum(len(row) > 1 for row in rows) >= _EVIDENCE
        )

    def departures(self, value: Any) -> set[Departure]:
        kind = type(value)
        if kind not in self._kinds:
            return {Departure.OUTSIDE}
        if kind in _NUMBERS:
            if value < min(self._numbers):
                return {Departure.OUTSIDE}
            return {Departure.LARGER} if value > max(self._numbers) else set()
        if not self._is_a_collection(value):
            return set() if kind is bool or value in self.seen else {Departure.OUTSIDE}
        items = _items(value)
        found = {why for rule, why in self._breaks(value) if self._is_kept(rule)}
        if len(self._lengths) == 1 and len(items) not in self._lengths:
            is_fixed = self._fields or len(self.seen) + (max(self._lengths) > 4) >= _EVIDENCE
            found.add(Departure.OUTSIDE if is_fixed else Departure.LENGTH)
        if kind is str and value and len(self._patterns) == 1:
            found |= set() if _pattern(value) in self._patterns else {Departure.OUTSIDE}
        shapes = self._shapes_of(items)
        return found.union(*(shape.departures(items[at]) for at, shape in enumerate(shapes)))

    def vary(self, value: Any, rng: Random, nearby: Sequence[Any]) -> Any:
        """Make one small change. `nearby` are the simple values of the whole call."""
        kind = type(value)
        if kind not in self._kinds or (self._depth and rng.random() < 0.1):
            return rng.choice(self.seen)
        if kind is bool:
            return not value
        if kind in _NUMBERS:
            return self._other_number(value, rng, nearby)
        if not self._is_a_collection(value):
            others = [each for each in (*nearby, *self._constants) if type(each) is kind]
            return rng.choice(others if others and rng.random() < 0.3 else self.seen)
        items = _items(value)
        shapes, at = self._shapes_of(items), rng.randrange(len(items) or 1)
        step = "change" if self._fields else rng.choice(_STEPS) if items else "add"
        if step == "change" and shapes[at:]:
            items[at] = shapes[at].vary(items[at], rng, nearby)
        elif step == "add" and self._item:
            items.insert(rng.randint(0, len(items)), rng.choice(self._item.seen))
        elif step == "drop":
            del items[at]
        elif step == "cut":
            items = items[at : rng.randint(at, len(items))]
        elif step == "repeat":
            items.insert(rng.choice([at, rng.randint(0, len(items))]), items[at])
        elif step == "swap":
            items.insert(rng.randrange(len(items)), items.pop(at))
        if self._item and kind in (list, tuple) and rng.random() < 0.8:
            items = self._in_order(items)
        return _like(value, items)

    def smaller(self, value: Any) -> Iterator[Any]:
        """Yield values that are one step simpler, the boldest first."""
        if _is_ordinary(value) and self._numbers:
            others = (
                0,
                1,
                min(self._numbers, key=abs),
                value // 2,
                value - (value > 0),
                int(value),
            )
            yield from (type(value)(each) for each in others if abs(each) < abs(value))
        elif self._is_a_collection(value):
            items = _items(value)
            size = 0 if self._fields else len(items)
            while size:
                for at in range(0, len(items), size):
                    yield _like(value, items[:at] + items[at + size :])
                size //= 2
            for at, shape in enumerate(self._shapes_of(items)):
                for item in shape.smaller(items[at]):
                    yield _like(value, [*items[:at], item, *items[at + 1 :]])

    def _is_a_collection(self, value: Any) -> bool:
        return type(value) in _COLLECTIONS and not (type(value) is str and self._has_names)

    def _shapes_of(self, items: list[Any]) -> list[Shape]:
        return [self._item] * len(items) if self._item else self._fields[: len(items)]

    def _other_number(self, value: Any, rng: Random, nearby: Sequence[Any]) -> Any:
        """Mistakes gather where a number meets another of the call, or one of the code."""
        if not _is_ordinary(value):
            return value
        source = rng.choice([[value], [0, value * 2], self._numbers, nearby, self._constants])
        number = rng.choice(list(filter(_is_ordinary, source)) or [value])
        if rng.random() < 0.3 and _is_ordinary(other := rng.choice(self._numbers)):
            number += (other - number) * rng.random()
        number += rng.choice([-1, 0, 0, 1])
        return round(number) if type(value) is int else round(float(number), 2)

    def _in_order(self, items: list[Any]) -> list[Any]:
        for rule, is_reversed in (("rising", False), ("falling", True)):
            if self._is_kept((rule, None)):
                with suppress(TypeError):
                    return sorted(items, reverse=is_reversed)
        return items

    def _is_kept(self, rule: tuple[object, ...]) -> bool:
        is_by_chance = rule[0] in ("rising", "falling") and not self._has_order
        return rule not in self._broken and not is_by_chance

    def _breaks(self, value: Any) -> Iterator[tuple[tuple[object, ...], Departure]]:
        """Yield each rule that a collection breaks. A rule counts if no check breaks it."""
        items = _items(value)
        if not self._depth:
            yield from _relations(items)
            return
        if not items:
            yield ("filled",), Departure.EMPTY
        if self._item and len(self._item.seen) <= _MARKS and len(self.seen) >= _MANY:
            for a, b in permutations(self._item.seen, 2):  # such as two players who take turns
                for lead in range(min(items.count(a) - items.count(b), 2)):
                    yield ("leads", as_code(a), as_code(b), lead), Departure.OUTSIDE
        if type(value) is str:
            return
        if type(value) is dict:  # in a graph, every neighbour is a key too
            inner = (_items(v) if type(v) in _GROUPS else [v] for v in value.values())
            if any(each not in list(value) for group in inner for each in group):
                yield ("closed",), Departure.OUTSIDE
        columns: dict[int | None, Sequence[Any]] = {None: items}
        if self._item and self._item._fields:
            with suppress(TypeError):
                columns |= dict(enumerate(zip(*map(_items, items), strict=False)))
        for name, column in columns.items():
            if len(set(map(repr, column))) < len(column):
                yield ("distinct", name), Departure.REPEATS
            for rule, is_reversed in (("rising", False), ("falling", True)):
                with suppress(TypeError):
                    is_sorted = list(column) == sorted(column, reverse=is_reversed)
                    if type(value) in (list, tuple) and not is_sorted:
                        yield (rule, name), Departure.OUTSIDE
        widths = {len(item) for item in items if type(item) in (list, tuple)}
        if len(widths) > 1:
            yield ("rectangular",), Departure.OUTSIDE
        if widths - {len(items)} and not (self._item and self._item._fields):
            yield ("square",), Departure.OUTSIDE


_STEPS = ("change", "change", "change", "add", "add", "drop", "cut", "repeat", "swap")


def as_code(value: Any) -> str:
    """Like `repr`, but a set's items are in the same order in every run."""
    kind = type(value)
    if kind not in _GROUPS or not value:
        return repr(value)
    if kind is dict:
        return f"{{{', '.join(f'{as_code(k)}: {as_code(v)}' for k, v in value.items())}}}"
    items = ", ".join(map(as_code, _items(value))) + "," * (kind is tuple and len(value) == 1)
    return _FORMS[kind] % items


def simple_values(value: Any) -> Iterator[Any]:
    """Yield the numbers and texts in a value, and the length of each collection."""
    if type(value) in _GROUPS:
        yield len(value)
        for item in _items(value):
            yield from simple_values(item)
    else:
        yield value


def _is_ordinary(value: Any) -> bool:
    return type(value) in _NUMBERS and abs(value) < _LARGEST


def _relations(arguments: list[Any]) -> Iterator[tuple[tuple[object, ...], Departure]]:
    for (first, a), (second, b) in permutations(enumerate(arguments), 2):
        holds = {}
        if type(a) in _NUMBERS and type(b) in _NUMBERS:
            holds = {"at most": a <= b}
        elif type(b) in _COLLECTIONS and type(a) is int:
            holds = {"index": a < len(b), "count": a <= len(b), "in": a in _items(b)}
        elif type(b) in _COLLECTIONS and type(a) in _COLLECTIONS:
            holds = {"as long": len(a) == len(b), "in": a in _items(b)}
        yield from (
            ((rule, first, second), Departure.RELATION) for rule in holds if not holds[rule]
        )
        if a == b:
            yield ("different", first, second), Departure.REPEATS


def _are_records(groups: Sequence[Any], depth: int) -> bool:
    """Tell whether each position has its own meaning, as in `("Ada", 36)`."""
    if all(type(each) is dict for each in groups):
        return len(groups) > 1 and len({tuple(each) for each in groups}) == 1
    return all(
        (type(each) is tuple and depth > 1)
        or (type(each) in (list, tuple) and len({type(item) for item in each} - {float}) > 1)
        for each in groups
    )


def _items(value: Any) -> list[Any]:
    if type(value) in (set, frozenset):
        return sorted(value, key=as_code)  # a set's own order differs from run to run
    return list(value.items() if type(value) is dict else value)


def _like(value: Any, items: list[Any]) -> Any:
    with suppress(TypeError, ValueError):  # such as a list for a set's item
        return "".join(items) if type(value) is str else type(value)(items)
    return value


def _pattern(text: str) -> str:
    """Describe a format: "2026-10-01" gives "9-9-9". Words and spaces all count as one "a"."""
    return re.sub(r"(?:[^\W\d]|\s)+", "a", re.sub(r"\d+", "9", text))
