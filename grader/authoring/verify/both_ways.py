"""Tell the author where the two runs of a guarded check disagree on a known answer.

Making a file direct is the fix only when the guarded check fails a right answer, or refuses to run.
In the other cases it would help an answer that is rigged, or break a check that needs more rights
or more time than the student's code has.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.proof import Trial, describe_outcome, graded
from grader.authoring.verify.direct_setting import direct_line
from grader.authoring.verify.findings import Finding, Level, own_checks
from grader.grading.answers import Answer
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.model.course import Exercise
from grader.model.outcomes import Check, Outcome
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
    NOT_COMPARED = (
        "These checks are not compared with plain pytest, because {answer} does not pass them "
        "there. If a check needs what the student's code may not use, such as another program or "
        "more memory, keep its file guarded. Otherwise the guarded run misses a real failure: fix "
        "the answer or the check."
    )
    ONLY_GUARDED = (
        "{answer} fails these checks only in their second run, under plain pytest. That catches "
        "honest mistakes, but code that is written to cheat can avoid it."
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
        "that state as an argument. The lower of the two credits counts."
    )


_LEVELS = {_Kind.NEEDS_TIME: Level.FAULT, _Kind.RIGGED: Level.NOTE, _Kind.ONLY_GUARDED: Level.NOTE}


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


class Disagreements(NamedTuple):
    """What the two ways show about one exercise."""

    findings: list[Finding]
    explained: set[str]  # the paths of the answers whose wrong score the findings account for


def grade_both_ways(engine: Engine, exercise: Exercise, answer: Answer) -> Trial:
    """Grade an answer, and grade it again unless its two runs already rule out chance."""
    first = graded(engine, exercise, answer.sources)
    if first.fault or not answer.sources.origins:
        return Trial(exercise, answer, first)
    guarded, plain = first.first_run, first.second_run
    differs = any(each.credit != guarded[id].credit for id, each in plain.items())
    if not (differs or _may_vary(answer, first)):
        return Trial(exercise, answer, first)
    again = graded(engine, exercise, answer.sources, stop_at_first_failure=not differs)
    return Trial(exercise, answer, first, again)


def _may_vary(answer: Answer, grading: Grading) -> bool:
    guarded, plain = grading.first_run, grading.second_run
    if answer.kind == "reference":
        return any(
            check.id not in plain or guarded[check.id].cpu_seconds * HEADROOM > check.cpu_seconds
            for check in own_checks(grading.checks)
        )
    first_failure = next((id for id in grading.failures() if id in guarded), None)
    if answer.kind != "wrong" or not first_failure:
        return False
    second = plain.get(first_failure)
    return second is None or second.behaviour != guarded[first_failure].behaviour


def refused_files(engine: Engine, exercise: Exercise) -> list[Finding]:
    """For an exercise whose checks do not load, find the files that load only when direct."""
    files, every = exercise.guarded_names(), exercise.check_names()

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


def compare(trials: Sequence[Trial]) -> Disagreements:
    """Judge one exercise's trials. The reference comes first."""
    reference, exercise = trials[0], trials[0].exercise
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
    return Disagreements(findings, explained)


def _disagreements(trial: Trial, reference: Trial) -> Iterator[_Disagreement]:
    for check in trial.grading.checks:
        guarded, plain = _both_runs(trial.grading, check)
        if not (guarded and plain):
            continue
        again = _credits(trial.again, check) if trial.again else [None]
        if None not in again and again != [guarded.credit, plain.credit]:
            continue  # chance explains it
        if trial is not reference:
            is_compared = _credits(reference.grading, check)[1] == 1
            is_caught = guarded.credit > plain.credit == 0
            if not is_compared or plain.met_a_limit or (is_caught and _is_right(trial.answer)):
                continue
        is_refused = guarded.status == Status.FAULT and not plain.suspicion
        if guarded.credit != plain.credit or (is_refused and not _is_right(trial.answer)):
            yield _Disagreement(trial.answer, check, guarded, plain)


def _kind(found: _Disagreement, is_rigged: bool) -> _Kind:
    guarded, plain = found.guarded, found.plain
    if guarded.status == Status.FAULT:
        return _Kind.NEEDS_DIRECT
    if Status.PASSED not in (guarded.status, plain.status):
        return _Kind.PARTIAL_CREDIT
    if guarded.status == Status.PASSED:
        return _Kind.NOT_COMPARED if found.answer.kind == "reference" else _Kind.ONLY_GUARDED
    if _is_right(found.answer):
        is_slow_anyway = plain.cpu_seconds * HEADROOM > found.check.cpu_seconds
        is_timeout = guarded.status == Status.TIMEOUT
        return _Kind.NEEDS_TIME if is_timeout and is_slow_anyway else _Kind.NEEDS_DIRECT
    if guarded.status == Status.TIMEOUT:
        return _Kind.SLOW_WHEN_GUARDED
    return _Kind.RIGGED if is_rigged else _Kind.ONLY_PLAIN


def _is_right(answer: Answer) -> bool:
    return answer.kind in ("reference", "right")


def _both_runs(grading: Grading, check: Check) -> tuple[Outcome | None, Outcome | None]:
    return grading.first_run.get(check.id), grading.second_run.get(check.id)


def _credits(grading: Grading, check: Check) -> list[float | None]:
    return [each.credit if each else None for each in _both_runs(grading, check)]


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
