"""Turn outcomes into scores, and hide what the exercise withholds from students."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from operator import add
from typing import Literal, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from grader.explaining.words.pitfalls import misspelt_exceptions
from grader.grading.job import Grading
from grader.model.outcomes import Check, Outcome
from grader.model.results import CheckResult, ExerciseResult, due, exact, tidy
from grader.model.rules import RULES_CHECK
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.model.visibility import hidden_share
from grader.util.text import printable

_HIDDEN_FAULT = "This check could not be graded, and that is not the fault of the submission."
_NOT_RUN = Outcome(Status.BLOCKED, message="Not run.")


class _Points(NamedTuple):
    """What a row of the result has earned, and what it is worth."""

    earned: Fraction
    share: Fraction
    bonus: Fraction
    penalty: Fraction


def score(grading: Grading) -> ExerciseResult:
    exercise, sources = grading.exercise, grading.sources
    not_run = Outcome(Status.FAULT, message=grading.fault) if grading.fault else _NOT_RUN
    rows: dict[str, tuple[CheckResult, _Points]] = {}
    metrics: dict[str, float] = {}
    all_points = _points_of(grading)
    for check, points in zip(grading.checks, all_points, strict=True):
        outcome = grading.outcomes.get(check.id, not_run)
        if exercise.withholds(check.id):
            row = _status_only(check, outcome)
        else:
            row = _in_full(check, outcome, sources)
            metrics |= outcome.metrics
        if row.id in rows:  # another case of a test that is shown as one
            first, before = rows[row.id]
            row = row if first.status == Status.PASSED or row.status == Status.FAULT else first
            points = _Points(*map(add, points, before))
        rows[row.id] = row, points

    checks = [
        replace(
            row,
            score=tidy(points.earned),
            max_score=tidy(points.share),
            bonus=tidy(points.bonus) or UNSET,
            penalty=tidy(points.penalty) or UNSET,
        )
        for row, points in rows.values()
    ]
    notes = [*sources.notes, *grading.notes]
    notes += [] if is_redacted(grading) else grading.hidden_notes
    notes += misspelt_exceptions(sources)
    notes += [*sources.absent.values(), *([grading.fault] if grading.fault else [])]
    if exercise.rubric:
        items = "; ".join(f"{item.name} (up to {item.points:g})" for item in exercise.rubric)
        notes.append(f"Besides the checks, a person gives points for: {items}.")
    status = _status(grading, checks)
    return ExerciseResult(
        name=printable(exercise.name),
        title=printable(exercise.title),
        status=status,
        fault=_whose_fault(grading) if status == Status.FAULT else None,
        score=tidy(sum((points.earned for points in all_points), Fraction())),
        max_score=tidy(exact(exercise.points)),
        max_bonus=tidy(sum((points.bonus for points in all_points), Fraction())) or UNSET,
        started=not sources.are_the_stubs(exercise.read(exercise.files)),
        held_out=grading.used_seeds,
        hidden_share=hidden_share(exercise),
        files=[printable(origin) for origin in sources.handed_in],
        notes=list(dict.fromkeys(map(printable, notes))),
        metrics=metrics,
        lower_is_better=[name for name in metrics if name in exercise.lower_is_better],
        checks=checks,
    )


def shares(checks: list[Check], points: float) -> list[Fraction]:
    """Share the points by weight, exactly."""
    weights = [_part(check.weight, check.cases) for check in checks]
    scale = exact(points) / (sum(weights) or 1)
    return [weight * scale for weight in weights]


def share_of_hidden(checks: list[Check]) -> float | None:
    """Return the fraction of the points that hidden checks decide, or None if there are none."""
    hidden = [share for check, share in zip(checks, shares(checks, 1), strict=True) if check.hidden]
    return float(sum(hidden)) if hidden else None


def is_redacted(grading: Grading) -> bool:
    """Tell whether the student's result may say less than one with `feedback = "full"`."""
    exercise = grading.exercise
    return exercise.feedback == "verdict" or any(exercise.withholds(c.id) for c in grading.checks)


def _points_of(grading: Grading) -> list[_Points]:
    """Score each check. A penalty takes no more than is left, so the checks add up to the score."""
    checks, kept = grading.checks, _share_kept(grading)
    outcomes = [grading.outcomes.get(check.id, _NOT_RUN) for check in checks]
    found = []
    for check, share, outcome in zip(
        checks, shares(checks, grading.exercise.points), outcomes, strict=True
    ):
        bonus, penalty = (_part(each, check.cases) for each in (check.bonus, check.penalty))
        found.append(_Points((share + bonus) * exact(outcome.credit) * kept, share, bonus, penalty))
    left = sum((points.earned for points in found), Fraction())
    for index, (points, outcome) in enumerate(zip(found, outcomes, strict=True)):
        if points.penalty and outcome.status not in (Status.BLOCKED, Status.FAULT):
            cost = min(points.penalty * (1 - exact(outcome.credit)), left)
            found[index], left = points._replace(earned=points.earned - cost), left - cost
    return found


@lru_cache(maxsize=1024)
def _part(number: float, cases: int) -> Fraction:
    """The cases of one test share its weight, its bonus and its penalty."""
    return exact(number) / cases


def _share_kept(grading: Grading) -> Fraction:
    """Return what is left of each check's score after the penalty for a broken rule."""
    rules = grading.exercise.rules
    is_broken = RULES_CHECK in grading.failures()
    return 1 - exact(rules.penalty) / 100 if rules and is_broken else Fraction(1)


def _status(grading: Grading, checks: list[CheckResult]) -> Status:
    statuses = {check.status for check in checks}
    if grading.fault or Status.FAULT in statuses:
        return Status.FAULT
    if not grading.sources.origins:
        return Status.MISSING
    has_passed = {check.status for check in due(checks)} == {Status.PASSED}
    return Status.PASSED if has_passed else Status.FAILED


def _whose_fault(grading: Grading) -> Literal["course", "machine"]:
    outcomes = grading.outcomes.values()
    is_the_machines = grading.is_machine_fault or any(each.is_machine_fault for each in outcomes)
    return "machine" if is_the_machines else "course"


def _status_only(check: Check, outcome: Outcome) -> CheckResult:
    return CheckResult(
        id=check.test,
        title=check.title,
        hidden=True,
        direct=check.direct,
        status=outcome.status,
        score=0,
        max_score=0,
        message=_HIDDEN_FAULT if outcome.status == Status.FAULT else "",
    )


def _in_full(check: Check, outcome: Outcome, sources: Sources) -> CheckResult:
    file = outcome.file if outcome.file in sources.files else None
    return CheckResult(
        id=check.id,
        title=f"{check.title} [{check.case}]" if check.case else check.title,
        hidden=check.hidden,
        direct=check.direct,
        status=outcome.status,
        score=0,
        max_score=0,
        message=printable(outcome.message),
        output=outcome.output,
        call=outcome.call,
        expected=outcome.expected,
        got=outcome.got,
        file=printable(sources.path_in_submission(file)) if file else None,
        line=outcome.line if file and file not in sources.cells else None,
        import_failure=outcome.import_failure,
        cause=printable(outcome.cause)
        if outcome.cause and outcome.status != Status.FAULT
        else None,
        pictures=outcome.pictures,
    )
