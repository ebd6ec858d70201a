"""Turn pytest's items into a plan: each check's title, weight, limit, prerequisites and place."""

from __future__ import annotations

import inspect
import math
import os
import platform
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pytest
from msgspec.structs import replace

from grader.model.course import Exercise, is_hidden
from grader.model.jobs import Check
from grader.util.errors import CourseError, nearest
from grader.util.text import printable

Plan = list[tuple[Check, pytest.Item]]


def make_plan(exercise: Exercise, items: Sequence[pytest.Item]) -> Plan:
    """Return the checks in running order: visible first, and each after those that it requires."""
    planner = _Planner(exercise, items)
    plan = planner.in_order()
    if plan and exercise.points and not any(check.weight for check, _ in plan):
        if exercise.scope == "visible":  # the weight is with the hidden checks
            return [(replace(check, weight=1), item) for check, item in plan]
        raise CourseError(f"{exercise.folder}: every check has weight 0. Give one some weight.")
    return plan


class _Planner:
    """Puts the checks in order, and reports a marker that is wrongly written."""

    def __init__(self, exercise: Exercise, items: Sequence[pytest.Item]) -> None:
        self._exercise = exercise
        self._tests = {item: _test_id(item) for item in items}
        self._items = [item for item in items if not _is_left_out(item)]
        self._cases: dict[str, list[pytest.Item]] = {test: [] for test in self._tests.values()}
        for item in self._items:
            self._cases[self._tests[item]].append(item)
        self._placed: dict[pytest.Item, Check] = {}
        self._seen_ids: Counter[str] = Counter()

    def in_order(self) -> Plan:
        for item in sorted(self._items, key=_is_hidden):
            self._place(item, [])
        return [(check, item) for item, check in self._placed.items()]

    def _place(self, item: pytest.Item, waiting: list[pytest.Item]) -> Check:
        if item in self._placed:
            return self._placed[item]
        if item in waiting:
            cycle = " -> ".join(each.name for each in (*waiting[waiting.index(item) :], item))
            raise self._fault(item, f"its prerequisites form a cycle ({cycle}). Remove one.")
        required = [self._place(other, [*waiting, item]).id for other in self._required(item)]
        test = self._tests[item]
        self._seen_ids[item.nodeid] += 1
        self._placed[item] = Check(
            id=printable(item.nodeid) + "+" * (self._seen_ids[item.nodeid] - 1),
            test=test,
            title=_title(item),
            case=printable(item.nodeid[len(test) + 1 : -1]),
            hidden=_is_hidden(item),
            weight=self._number(item, "weight", 1),
            cases=len(self._cases[test]),
            requires=tuple(required),
            cpu_seconds=self._number(item, "cpu_seconds", self._exercise.cpu_seconds),
        )
        return self._placed[item]

    def _required(self, item: pytest.Item) -> list[pytest.Item]:
        required = []
        for holder, marker in item.iter_markers_with_node("requires"):
            for name in marker.args:
                test = self._find(item, name)
                # A marker on a class or module may name one of its own checks.
                if test != self._tests[item] or holder is item:
                    required += self._cases[test]
        if not _is_hidden(item) and any(map(_is_hidden, required)):
            raise self._fault(
                item, "a visible check cannot require a hidden one. Move one of them."
            )
        return list(dict.fromkeys(required))

    def _find(self, item: pytest.Item, name: object) -> str:
        if not isinstance(name, str):
            raise self._fault(item, 'requires takes names in quotes, such as requires("test_x").')
        file, _, rest = name.partition("::") if ".py::" in name else ("", "", name)
        matches = (
            [name]
            if name in self._cases
            else [
                test
                for test in self._cases
                if test.endswith(f"::{rest}")
                and f"/{test}".partition("::")[0].endswith(f"/{file}" if file else "")
            ]
        )
        if len(matches) > 1:
            choices = " or ".join(matches)
            raise self._fault(item, f"requires({name!r}) is ambiguous. Write {choices}.")
        if not matches:
            near = nearest(rest, (test.rpartition("::")[2] for test in self._cases))
            advice = f"Did you mean {near!r}?" if near else "Name a test of this exercise."
            raise self._fault(item, f"requires({name!r}) names no check. {advice}")
        return matches[0]

    def _number(self, item: pytest.Item, name: str, default: float) -> float:
        marker = item.get_closest_marker(name)
        if marker is None:
            return default
        values = (*marker.args, *marker.kwargs.values())
        value = values[0] if len(values) == 1 else None
        is_number = type(value) in (int, float) and math.isfinite(value)  # type: ignore[arg-type]
        if not is_number or value < 0 or (value == 0 and name != "weight"):  # type: ignore[operator]
            least = "0 or more" if name == "weight" else "above 0"
            raise self._fault(item, f"{name} takes one number, {least}, such as {name}(2).")
        return value  # type: ignore[return-value]

    def _fault(self, item: pytest.Item, problem: str) -> CourseError:
        return CourseError(f"{item.path}, {item.name}: {problem}")


def _test_id(item: pytest.Item) -> str:
    name = getattr(item, "originalname", item.name)
    return (
        item.nodeid.removesuffix(item.name[len(name) :])
        if item.name.startswith(name)
        else item.nodeid
    )


def _is_hidden(item: pytest.Item) -> bool:
    return is_hidden(item.nodeid)


def _title(item: pytest.Item) -> str:
    docstring = getattr(getattr(item, "function", None), "__doc__", None) or ""
    name = getattr(item, "originalname", item.name)
    if name == "runTest":  # the only method of a Hypothesis state machine's TestCase
        owner: Any = item.parent
        name, docstring = owner.name, docstring or owner.obj.__doc__ or ""
    return printable(inspect.cleandoc(docstring).partition("\n")[0].strip() or name)


def _is_left_out(item: Any) -> bool:
    for owner in (getattr(item, "function", None), getattr(item, "cls", None)):
        for flag in ("__unittest_skip__", "__unittest_expecting_failure__"):
            if getattr(owner, flag, False):
                return True
    if item.get_closest_marker("skip"):
        return True
    for marker in (*item.iter_markers("skipif"), *item.iter_markers("xfail")):
        conditions = [marker.kwargs["condition"]] if "condition" in marker.kwargs else marker.args
        if not conditions or any(_holds(item, condition) for condition in conditions):
            return True
    return False


def _holds(item: Any, condition: object) -> bool:
    if not isinstance(condition, str):
        return bool(condition)
    names = {"os": os, "sys": sys, "platform": platform, "config": item.config}
    try:
        return bool(eval(condition, names | vars(item.module)))  # the course's text, as pytest does
    except Exception as error:
        raise CourseError(f"{item.path}: the condition {condition!r} raises {error!r}.") from None
