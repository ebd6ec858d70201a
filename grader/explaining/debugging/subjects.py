"""Tell which function a failure is about, so that one function can be searched at a time."""

from __future__ import annotations

import ast

from grader.explaining.debugging.edits import parsed
from grader.explaining.debugging.search import Failures
from grader.explaining.tracing.calls import callee_of
from grader.explaining.words.syntax import Function, does_nothing
from grader.grading import answers
from grader.grading.job import Grading
from grader.model.outcomes import Outcome
from grader.model.rules import RULES_CHECK
from grader.model.sources import Sources
from grader.model.statuses import Status


def real_failures(grading: Grading) -> Failures:
    """Leave out the checks that ran no code: the one for rules, and those that were blocked."""
    failures = grading.failures().items()
    return {id: o for id, o in failures if id != RULES_CHECK and o.status != Status.BLOCKED}


def subject_of(outcome: Outcome) -> str:
    """Name the function, method or script of a failure's call, or return "" if it has none."""
    return callee_of(outcome.call or "")


def in_written_code(grading: Grading) -> Failures:
    """Return the failures that a student may see, except those of a function that is unwritten."""
    waiting = unwritten(grading)
    return {
        id: outcome
        for id, outcome in real_failures(grading).items()
        if outcome.status != Status.MISSING
        and subject_of(outcome) not in waiting
        and not grading.exercise.withholds(id)
    }


def unwritten(grading: Grading) -> set[str]:
    """Name the stub's functions that are absent, or that still do nothing."""
    own = _bodies(grading.sources)
    return {
        name
        for name, given in _bodies(answers.stub(grading.exercise).sources).items()
        if not own.get(name) or (own[name] == given and not given[1:] and _is_a_filler(given[0]))
    }


def _is_a_filler(statement: str) -> bool:
    match ast.parse(statement).body[0]:
        case ast.Raise() | ast.Return(None | ast.Constant() | ast.List([]) | ast.Dict([])):
            return True
    return False


def _bodies(sources: Sources) -> dict[str, list[str]]:
    """Return each function's statements, without `pass`, `...` and docstrings."""
    return {
        node.name: [ast.unparse(each) for each in node.body if not does_nothing(each)]
        for code in parsed(sources)
        for node in ast.walk(code.tree)
        if isinstance(node, Function)
    }
