"""The checks that the grader itself makes on the student's files, without running them."""

from __future__ import annotations

from collections.abc import Iterator

from grader.explaining.words.errors import show_lines
from grader.grading import answers
from grader.grading.features import Program, Use
from grader.grading.job import Grading
from grader.model.course import Exercise
from grader.model.outcomes import Check, Outcome
from grader.model.results import HANDED_IN_CHECK
from grader.model.rules import ANY_MODULE, RULES_CHECK, Feature, Kind, Rules
from grader.model.sources import Sources, modules_of
from grader.model.statuses import Status
from grader.util.text import printable

_LINES_SHOWN = 3


def only_handed_in(exercise: Exercise, sources: Sources) -> Grading:
    """Grade an exercise that has no checks, because a person will grade all of it."""
    grading = Grading(exercise, sources, fault=sources.unreadable)
    grading.is_machine_fault = sources.unreadable is not None
    outcome = Outcome(Status.PASSED, 1.0)
    if sources.absent:
        outcome = Outcome(Status.MISSING, message=sources.why_absent)
    elif sources.are_the_stubs(exercise.read(exercise.files)):
        outcome = Outcome(Status.FAILED, message="Your file is unchanged. Write your answer in it.")
    _put_first(grading, HANDED_IN_CHECK, "There is an answer for a person to grade", outcome)
    return grading


def add_rules_check(grading: Grading, rules: Rules) -> None:
    """Add a check with no weight that reports broken rules. Scoring takes the penalty."""
    exercise, sources = grading.exercise, grading.sources
    outcome = Outcome(Status.PASSED, 1.0)
    if not sources.origins:
        outcome = Outcome(Status.MISSING, message=sources.why_absent)
    elif broken := list(_broken_rules(rules, exercise, sources)):
        lines = [f"{rule}\n{_quote(uses, sources)}".strip() for rule, uses in broken]
        if rules.penalty:
            lines.append(f"Breaking a rule costs {rules.penalty:g}% of this exercise's score.")
        outcome = Outcome(Status.FAILED, message=printable("\n".join(lines)))
        outcome.behaviour = outcome.got = " ".join(rule for rule, _ in broken)
        if first := next((uses[0] for _, uses in broken if uses), None):
            outcome.file, outcome.line = first.file, first.line
    _put_first(grading, RULES_CHECK, "Your code keeps the rules of this exercise", outcome)


def _put_first(grading: Grading, id: str, title: str, outcome: Outcome) -> None:
    seconds = grading.exercise.cpu_seconds
    grading.checks = [Check(id, id, title, "", False, 0, 1, (), seconds), *grading.checks]
    grading.outcomes = {id: outcome} | grading.outcomes


def _broken_rules(
    rules: Rules, exercise: Exercise, sources: Sources
) -> Iterator[tuple[str, list[Use]]]:
    """Yield a sentence for each rule that is broken, with the places that break it."""
    program = Program(sources)
    uses, allowed = list(program.uses()), _modules_of(exercise, sources)
    for feature in rules.forbidden:
        found = [use for use in uses if use.is_certain and _covers(feature, use.feature, allowed)]
        if found:
            yield f"This exercise does not allow {feature}.", found
    for feature in rules.required:
        # Code that does not parse has a more useful message already.
        if not program.is_empty and not any(_covers(feature, use.feature, allowed) for use in uses):
            yield f"This exercise requires {feature}, but your code does not use that.", []


def _covers(rule: Feature, used: Feature, allowed: set[str]) -> bool:
    if rule.kind is used.kind is Kind.MODULE:
        if rule.name == ANY_MODULE:
            return used.name.split(".")[0] not in allowed
        return f"{used.name}.".startswith(f"{rule.name}.")
    return rule == used


def _modules_of(exercise: Exercise, sources: Sources) -> set[str]:
    """Return what "import *" still allows: the answer's own files, and what the stub imports."""
    stub = Program(answers.stub(exercise).sources)
    names = [use.feature.name for use in stub.uses() if use.feature.kind is Kind.MODULE]
    names += modules_of((*sources.answer, *exercise.given), exercise.pythonpath)
    return {name.split(".")[0] for name in (*names, "__future__", "grader")}


def _quote(uses: list[Use], sources: Sources) -> str:
    places = list(dict.fromkeys((use.file, use.line, "") for use in uses))
    return show_lines(sources, places[:_LINES_SHOWN])
