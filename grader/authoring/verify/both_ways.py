"""Grade each known answer with guarded checks and under plain pytest, and compare the two.

Making a file direct fixes only some disagreements. It is the fix when the guarded check fails a
right answer, passes a wrong answer, or refuses to run. In the other cases it would help an answer
that is rigged, or break a check that needs more rights or more time than the student's code has.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.proof import Trial, describe_outcome, graded
from grader.authoring.verify.direct_setting import direct_line, guarded_files
from grader.authoring.verify.findings import Finding, Level, own_checks
from grader.grading.answers import Answer
from grader.grading.diagnosis import failure_pattern
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.model.course import Exercise
from grader.model.jobs import Check, Outcome
from grader.model.sources import Sources
from grader.model.statuses import Status

HEADROOM = 3  # a time limit should be this many times what a right answer uses


class _Kind(Enum):
    """How the two ways disagree. Each value is the advice."""

    NEEDS_DIRECT = ""
    NEEDS_TIME = (
        "{answer} runs out of time only when these checks are guarded, because each call then "
        "takes longer. Give them more time with @pytest.mark.cpu_seconds(...), or make fewer calls."
    )
    SLOW_WHEN_GUARDED = (
        "{answer} runs out of time when these checks are guarded, but passes them under plain "
        "pytest. So its score depends on the machine's speed. If it is meant to be too slow, use "
        "a larger input. If not, raise the limit with @pytest.mark.cpu_seconds(...)."
    )
    ONLY_GUARDED = (
        "{answer} passes these checks when they are guarded, but not under plain pytest in the "
        "student's process. If a check needs what the student's code may not use, such as another "
        "program or more memory, keep its file guarded. Otherwise the guarded check misses a real "
        "failure: fix the answer or the check, and add the file to `direct`."
    )
    ONLY_PLAIN = (
        "{answer} fails these checks when they are guarded, but passes them under plain pytest. If "
        "the answer is rigged on purpose, keep the file guarded, and name one of these checks in "
        "the answer's `caught-by`. If honest code could do the same, add the file to `direct`."
    )
    RIGGED = (
        "{answer} passes these checks under plain pytest. The guarded checks catch it, as its "
        "`caught-by` asks. Keep them guarded, because `direct` would let this answer pass."
    )
    PARTIAL_CREDIT = (
        "{answer} earns other partial credit from these checks under plain pytest. Look for state "
        "that the check and the answer share, such as the generator of the `random` module. Pass "
        "that state as an argument, or add the file to `direct`."
    )


_LEVELS = {_Kind.NEEDS_TIME: Level.FAULT, _Kind.RIGGED: Level.NOTE}


class _Disagreement(NamedTuple):
    """A check on which one answer gets different points in the two ways."""

    answer: Answer
    check: Check
    guarded: Outcome
    plain: Outcome

    def describe(self) -> str:
        return "\n".join(
            [
                describe_outcome("  guarded", self.guarded),
                describe_outcome("  plain pytest", self.plain),
            ]
        )


class Comparison(NamedTuple):
    """What the two ways show about one exercise."""

    findings: list[Finding]
    explained: set[str]  # the paths of the answers whose wrong score the findings account for


def grade_both_ways(engine: Engine, exercise: Exercise, answer: Answer) -> Trial:
    """Grade an answer at least twice, which also shows checks that depend on chance.

    If the run under plain pytest agrees with the first run, it serves as the second run.
    """
    first = graded(engine, exercise, answer.sources)
    if first.fault or not answer.sources.origins:
        return Trial(exercise, answer, first)
    plain = None
    if not all(check.direct for check in own_checks(first.checks)):
        plain = graded(engine, exercise, answer.sources, as_plain_pytest=True)
    differs = plain is not None and _credits(plain) != _credits(first)
    if plain and differs:
        plain = _steady_part(plain, graded(engine, exercise, answer.sources, as_plain_pytest=True))
    again = None
    if differs or _needs_second_run(answer, first, plain):
        again = graded(engine, exercise, answer.sources, stop_at_first_failure=not differs)
    return Trial(exercise, answer, first, again, plain)


def _steady_part(first: Grading, second: Grading) -> Grading:
    """Leave out what two runs disagree on, so that chance is not taken for the boundary."""
    steady = {id for id, _ in _credits(first).items() & _credits(second).items()}
    first.outcomes = {id: each for id, each in first.outcomes.items() if id in steady}
    return first


def _needs_second_run(answer: Answer, first: Grading, plain: Grading | None) -> bool:
    if answer.kind == "reference":
        return plain is None or any(
            first.outcomes[check.id].cpu_seconds * HEADROOM > check.cpu_seconds
            for check in first.checks
        )
    return answer.kind == "wrong" and (
        plain is None or failure_pattern(plain).first != failure_pattern(first).first
    )


def _credits(grading: Grading) -> dict[str, tuple[float, bool]]:
    return {id: (each.credit, each.status == Status.FAULT) for id, each in grading.outcomes.items()}


def refused_files(engine: Engine, exercise: Exercise) -> list[Finding]:
    """For an exercise whose checks do not load, find the files that load only when direct."""
    files = guarded_files(exercise)
    every = [path.relative_to(exercise.folder).as_posix() for path in exercise.check_files()]

    def fault_with_guarded(file: str | None) -> str | None:
        direct = tuple(other for other in every if other != file)
        return graded(engine, replace(exercise, direct=direct), Sources()).fault

    if not files or fault_with_guarded(None):
        return []
    return [
        Finding(
            f"{file} cannot be loaded as a file of guarded checks, but it can under plain pytest. "
            + _advice(exercise, file),
            fault,
            needs_direct=file,
        )
        for file in files
        if (fault := fault_with_guarded(file))
    ]


def compare(trials: Sequence[Trial]) -> Comparison:
    """Judge one exercise's trials. The reference comes first."""
    reference, exercise = trials[0], trials[0].exercise
    if reference.plain and reference.plain.fault:
        summary = "The checks could not be compared with plain pytest, which cannot load them."
        return Comparison([Finding(summary, reference.plain.fault, Level.WARNING)], set())
    by_file: dict[str, list[_Disagreement]] = defaultdict(list)
    others: dict[tuple[str, _Kind], list[_Disagreement]] = defaultdict(list)
    for trial in trials:
        found = list(_disagreements(trial, reference))
        named = trial.answer.named_checks(trial.grading.checks) if trial.answer.caught_by else []
        is_rigged = any(each.check in named and each.plain.credit == 1 for each in found)
        for each in found:
            if (kind := _kind(each, is_rigged)) is _Kind.NEEDS_DIRECT:
                by_file[each.check.id.partition("::")[0]].append(each)
            else:
                others[trial.answer.path, kind].append(each)
    findings = [
        Finding(
            f"The guarded checks in {file} disagree with plain pytest. {_advice(exercise, file)}",
            _listed(found),
            needs_direct=file,
        )
        for file, found in by_file.items()
    ]
    findings += [
        Finding(kind.value.format(answer=path), _listed(found), _LEVELS.get(kind, Level.WARNING))
        for (path, kind), found in others.items()
    ]
    explained = {each.answer.path for found in by_file.values() for each in found}
    explained |= {path for path, kind in others if kind is _Kind.NEEDS_TIME}
    return Comparison(findings, explained)


def _disagreements(trial: Trial, reference: Trial) -> Iterator[_Disagreement]:
    if not (trial.plain and reference.plain):
        return
    for check in trial.grading.checks:
        guarded, plain = trial.grading.outcomes.get(check.id), trial.plain.outcomes.get(check.id)
        if check.direct or not (guarded and plain):
            continue
        if Status.BLOCKED in (guarded.status, plain.status):
            continue
        # Under plain pytest, the check's own time can only be estimated.
        if plain.status == Status.TIMEOUT:
            continue
        # If the reference fails there, plain pytest can say nothing about the other answers.
        if trial is not reference and _credit(reference.plain, check) != 1:
            continue
        if trial.again and _credit(trial.again, check) not in (guarded.credit, None):
            continue  # chance explains it
        is_refused = guarded.status == Status.FAULT and plain.status != Status.FAULT
        if guarded.credit != plain.credit or (is_refused and not _is_right(trial.answer)):
            yield _Disagreement(trial.answer, check, guarded, plain)


def _kind(found: _Disagreement, is_rigged: bool) -> _Kind:
    guarded, plain = found.guarded, found.plain
    if guarded.status == Status.FAULT:
        return _Kind.NEEDS_DIRECT
    if Status.PASSED not in (guarded.status, plain.status):
        return _Kind.PARTIAL_CREDIT
    if guarded.status == Status.PASSED:
        return _Kind.ONLY_GUARDED if _is_right(found.answer) else _Kind.NEEDS_DIRECT
    if _is_right(found.answer):
        is_slow_anyway = plain.cpu_seconds * HEADROOM > found.check.cpu_seconds
        is_timeout = guarded.status == Status.TIMEOUT
        return _Kind.NEEDS_TIME if is_timeout and is_slow_anyway else _Kind.NEEDS_DIRECT
    if guarded.status == Status.TIMEOUT:
        return _Kind.SLOW_WHEN_GUARDED
    return _Kind.RIGGED if is_rigged else _Kind.ONLY_PLAIN


def _is_right(answer: Answer) -> bool:
    return answer.kind in ("reference", "right")


def _credit(grading: Grading, check: Check) -> float | None:
    outcome = grading.outcomes.get(check.id)
    return outcome.credit if outcome else None


def _advice(exercise: Exercise, file: str) -> str:
    return (
        f"Run `grade verify --fix`, or write `{direct_line(exercise, [file])}` in "
        f"exercises/{exercise.name}/exercise.toml."
    )


def _listed(found: Sequence[_Disagreement], explained: int = 3) -> str:
    """Name every check once, and explain the first few."""
    by_check: dict[str, _Disagreement] = {}
    for each in found:
        by_check.setdefault(each.check.id, each)
    lines = []
    for number, (id, each) in enumerate(by_check.items()):
        lines.append(f"{id}, on {each.answer.path}")
        if number < explained:
            lines.append(each.describe())
    return "\n".join(lines)
