"""Otter's questions: read them from files of tests, and share out their points as Otter does."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.importing import python_code
from grader.importing.draft import BadSource, Draft, is_points
from grader.importing.notebooks import doctests, history
from grader.importing.notebooks.checks import Case, identifier
from grader.importing.notebooks.history import Statement
from grader.importing.python_code import Editor, Function

_TEST_CASE_ARGUMENTS = ("name", "points", "hidden", "success_message", "failure_message")


@dataclass
class OtterCase:
    """One test of a question. `settings` has Otter's own keys, such as `points` and `hidden`."""

    code: str
    place: str
    settings: Mapping[str, Any]
    is_function: bool = False


@dataclass
class Question:
    """One question. `settings` has Otter's own keys, such as `points` and `all_or_nothing`."""

    name: str
    place: str
    settings: Mapping[str, Any]
    cases: list[OtterCase] = field(default_factory=list)
    preamble: list[Statement] = field(default_factory=list)


def is_test_file(code: str) -> bool:
    is_ok = re.search(r"(?m)^test\s*=\s*\{", code) and "suites" in code
    return bool(is_ok or re.search(r"(?m)^@(\w+\.)*test_case\b", code))


def from_file(code: str, place: str) -> Question:
    """Read an OK-format or exception-based file, without running it."""
    editor = Editor(code, place)
    values = python_code.assignments(editor.tree)
    if "test" in values:
        return from_ok_format(_value(values["test"], place), place)
    keys = ("name", "points", "all_or_nothing")
    settings = {key: _value(values[key], place) for key in keys if key in values}
    if "name" not in settings:
        raise BadSource(place, 'this file of tests has no name. Add a line such as name = "q1".')
    question = Question(str(settings["name"]), place, settings)
    for statement in history.of_test(code, place, set()):
        node = statement.node
        marks = [d for d in getattr(node, "decorator_list", ()) if "test_case" in ast.unparse(d)]
        if marks and isinstance(node, Function):
            given = dict(zip(_TEST_CASE_ARGUMENTS, getattr(marks[0], "args", ()), strict=False))
            given |= {each.arg: each.value for each in getattr(marks[0], "keywords", ())}
            options = {key: _value(value, place) for key, value in given.items()}
            question.cases.append(from_function(node, code, place, options))
        elif statement.sets.isdisjoint({*keys, "OK_FORMAT", "test_case"}):
            question.preamble.append(statement)
    return question


def from_function(node: Function, code: str, place: str, settings: Mapping[str, Any]) -> OtterCase:
    """Otter fills each argument with the notebook's variable of that name."""
    lines = ["env = globals()"] if any(each.arg == "env" for each in node.args.args) else []
    body = "\n".join([*lines, python_code.body_of(node, code)])
    return OtterCase(body, place, settings, is_function=True)


def from_ok_format(test: Any, place: str) -> Question:
    try:
        question = Question(str(test["name"]), place, test)
        for suite in test["suites"]:
            if suite.get("type", "doctest") != "doctest":
                raise BadSource(place, f"a suite of the type {suite['type']} cannot be converted.")
            for case in suite["cases"]:
                parts = (suite.get("setup"), case["code"], suite.get("teardown"))
                where = f"{place}, case {len(question.cases) + 1}"
                code = "\n".join(doctests.from_doctest(part, where) for part in parts if part)
                question.cases.append(OtterCase(code, where, {"hidden": True, **case}))
    except (KeyError, TypeError, AttributeError):
        problem = "`test` must have a name and `suites`, with `cases` that each have `code`."
        raise BadSource(place, problem) from None
    return question


def _value(node: ast.expr, place: str) -> Any:
    try:
        return python_code.literal(node)
    except ValueError:
        problem = "this value is not known until the file runs. Write the value itself."
        raise BadSource(f"{place}, line {node.lineno}", problem) from None


def share_points(total: Any, given: Sequence[Any], place: str) -> list[float]:
    """Return each case's points. The `total` and any of the cases' own points may be None."""
    if isinstance(total, dict):
        total = [total.get("each", 1)] * len(given)
    if isinstance(total, list):
        if len(total) != len(given):
            problem = f"`points` lists {len(total)} values, but there are {len(given)} tests."
            raise BadSource(place, problem)
        total, given = None, total
    if not all(value is None or is_points(value) for value in (total, *given)):
        raise BadSource(place, "`points` must be a number, 0 or more.")
    priced = sum(value for value in given if value is not None)
    if total is None:
        total = priced or 1
    if priced > total + 1e-9:
        raise BadSource(
            place, f"the tests have {priced:g} points, but the question has only {total:g}."
        )
    each = max(total - priced, 0) / (list(given).count(None) or 1)
    return [each if value is None else value for value in given]


def cases_of(draft: Draft, question: Question, seeding: str) -> list[Case]:
    """Return the question's checks, and add their points to the draft."""
    given = [case.settings.get("points") for case in question.cases]
    points = share_points(question.settings.get("points"), given, question.place)
    name, cases = identifier(question.name), []
    if any(f"{folder}test_{name}.py" in draft.files for folder in ("", "hidden/")):
        raise BadSource(question.place, f"two questions are called {question.name}. Rename one.")
    for number, (case, weight) in enumerate(zip(question.cases, points, strict=True), 1):
        code = case.code
        if message := case.settings.get("failure_message"):
            code = doctests.with_message(code, str(message), case.place)
        if case.settings.get("success_message"):
            draft.note("A test's success_message is not shown.")
        draft.compares_shown_values |= not case.is_function
        hidden = bool(case.settings.get("hidden"))
        title = str(case.settings.get("name") or f"{question.name}, test {number}")
        cases.append(
            Case(
                f"test_{name}_{number}",
                title,
                code,
                case.place,
                f"test_{name}.py",
                question.name,
                weight,
                hidden,
                seeding=seeding,
                is_function=case.is_function,
                preamble=question.preamble,
            )
        )
        draft.files[f"{'hidden/' * hidden}test_{name}.py"] = b""  # the name is now taken
    if question.settings.get("all_or_nothing") and cases:
        *others, last = sorted(cases, key=lambda case: case.hidden)
        for other in others:
            other.weight = 0
        last.weight, last.requires = sum(points), [other.name for other in others]
    draft.settings["points"] = draft.settings.get("points", 0) + sum(points)
    return cases
