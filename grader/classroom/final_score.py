"""From what the work earned to the score that counts, with a sentence for each step.

The order is: corrections of exercises, the late penalty, and then corrections of the total.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.classroom.lateness.penalty import Lateness
from grader.classroom.overrides import Override, replaced
from grader.model.results import Report, exact, show_score, tidy, total


class FinalScore(NamedTuple):
    """A report with the scores that count. Its checks keep what they earned."""

    report: Report
    steps: list[str]  # why the total is not the sum of the exercises, for the student
    days_late: int | None = None  # None if that is not known, or there is no deadline
    penalty: float | None = None  # likewise; the points that lateness cost

    def with_steps(self) -> Report:
        """Only exercises have notes in the JSON report, so the first one takes the steps."""
        first, *others = self.report.exercises
        first = replace(first, notes=[*first.notes, *self.steps])
        return replace(self.report, exercises=[first, *others])


def settle(report: Report, overrides: Sequence[Override], lateness: Lateness | None) -> FinalScore:
    if not overrides and lateness is None:
        return FinalScore(report, [])
    results, set_by_hand = [], replaced(overrides)
    for result in report.exercises:
        own = [override for override in overrides if override.exercise == result.name]
        score, notes = _corrected("this score", result.score, result.max_score, own)
        if set_by_hand & {result.name, ""}:  # then no review is awaited
            result = replace(result, rubric=[i for i in result.rubric if i.score is not None])
        results.append(replace(result, score=score, notes=[*result.notes, *notes]))
    is_known = all(each.is_known or each.name in set_by_hand for each in results)
    score, most = total([result.score for result in results]), report.max_score
    steps = lateness.facts() if lateness else []
    penalty: float | None = None
    if lateness and "" in set_by_hand:
        penalty = 0
        if lateness.penalty(most, most):
            steps.append("No late penalty is taken, because the instructor set the total.")
    elif lateness and lateness.days is not None and is_known:
        penalty = lateness.penalty(score, most)
        steps += lateness.arithmetic(score, most)
        score = total([score, -penalty])
    own = [override for override in overrides if not override.exercise]
    score, notes = _corrected("the total", score, most, own)
    report = replace(report, score=score, exercises=results)
    return FinalScore(report, steps + notes, lateness.days if lateness else None, penalty)


def _corrected(
    what: str, score: float, most: float, overrides: Sequence[Override]
) -> tuple[float, list[str]]:
    """A new score comes first, then what is added, then what is taken. So rows have no order."""
    notes = []
    for override in sorted(overrides, key=lambda each: (each.is_adjustment, -each.points)):
        start = exact(score) if override.is_adjustment else exact(0)
        before, score = score, max(tidy(start + exact(override.points)), 0)
        by = f" by {override.points:+g}," if override.is_adjustment else ""
        notes.append(
            f"The instructor changed {what}{by} from {show_score(before, most)} to "
            f"{show_score(score, most)}: {override.reason}"
        )
    return score, notes
