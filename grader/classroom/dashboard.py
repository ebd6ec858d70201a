"""The instructor's page. It shows how the class did, and links to each student's code."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from grader.classroom import mistakes
from grader.classroom.gradebook import Row, rounded
from grader.classroom.store import report_files
from grader.classroom.tally import CheckTally, ExerciseTally, Measurement, Tally
from grader.model.course import Exercise
from grader.reports import pages
from grader.submissions.students import Student
from grader.util.text import first_few

FILE = "index.html"
_GROUPS_IN_VIEW, _MOST_GROUPS = 10, 200
_HARDEST_CHECKS = 10
_LEADERS = 10
_TITLES_SHOWN = 4


class MetricRanking(NamedTuple):
    """The students at the two ends of one metric. No value is at both ends."""

    exercise: str
    metric: str
    students: int
    ends: dict[str, list[Measurement]]  # by caption, the better end first


def render(
    title: str,
    rows: Sequence[Row],
    tally: Tally,
    warnings: Sequence[str],
    strays: Sequence[str],
    audits: Sequence[object] = (),
) -> str:
    percents = handed_in_percents(rows)
    exercises, groups = list(tally.exercises.values()), tally.mistakes.largest_first()
    return pages.render(
        "class_index.html",
        title=title,
        assignment=named(each.exercise for each in exercises),
        rows=rows,
        noted={
            "handed in nothing": [row.student for row in rows if not row.student.source],
            "handed in late": [row.student for row in rows if row.student.late or row.days_late],
        },
        handed_in=sum(bool(row.student.source) for row in rows),
        has_due_date=any(row.days_late is not None for row in rows),
        mean=statistics.fmean(percents) if percents else None,
        median=statistics.median(percents) if percents else None,
        bands=_bands(percents),
        exercises=exercises,
        ranked=_ranked,
        hardest=[pair for pair in _ranked(exercises)[:_HARDEST_CHECKS] if pair[1].failed],
        sizes=[len(group.students) for group in groups],
        groups=groups[:_MOST_GROUPS],
        groups_in_view=_GROUPS_IN_VIEW,
        mistakes_file=mistakes.FILE,
        leaderboards=list(_leaderboards(tally)),
        concerns=tally.concerns,
        warnings=warnings,
        strays=strays,
        audits=audits,
        link=lambda student: quote(report_files(student.label).instructor_page),
        number=lambda score, most: "" if score is None else f"{rounded(score, most):.10g}",
        percent=whole_percent,
        bits=partial(_bits, {row.student.key: place for place, row in enumerate(rows)}),
    )


def named(exercises: Iterable[Exercise]) -> str:
    """Name an assignment by its exercises."""
    return first_few([each.title for each in exercises], _TITLES_SHOWN)


def handed_in_percents(rows: Sequence[Row]) -> list[float]:
    percents = (row.percent for row in rows if row.student.source)
    return [percent for percent in percents if percent is not None]


def whole_percent(part: int, whole: int) -> str:
    """Round to the nearest percent, but keep 0% for none and 100% for all."""
    nearest = (200 * part + whole) // (2 * whole)
    if nearest == 0 and part:
        return "<1%"
    return ">99%" if nearest == 100 and part < whole else f"{nearest}%"


def _bits(places: Mapping[str, int], students: Sequence[Student]) -> str:
    """Name some rows of the table in a few bytes: one bit for each row, in hexadecimal."""
    return f"{sum(1 << places[student.key] for student in students):x}"


def _ranked(exercises: Sequence[ExerciseTally]) -> list[tuple[str, CheckTally]]:
    """List the checks with their exercises' names. Those that most students failed come first."""
    checks = [(each.exercise.name, check) for each in exercises for check in each.checks.values()]
    return sorted(checks, key=lambda pair: -len(pair[1].failed))


def _bands(percents: Sequence[float]) -> dict[str, int]:
    counts = [0] * 11
    for percent in percents:
        counts[min(int(percent // 10), 10)] += 1
    names = [*(f"{low}\u2013{low + 9}%" for low in range(0, 100, 10)), "100%"]
    return dict(zip(reversed(names), reversed(counts), strict=True))


def _leaderboards(tally: Tally) -> Iterator[MetricRanking]:
    for name, exercise in tally.exercises.items():
        for metric, measurements in sorted(exercise.metrics.items()):
            ends = ends_of(measurements, metric in exercise.exercise.lower_is_better)
            yield MetricRanking(name, metric, len(measurements), ends)


def ends_of(measured: Sequence[Measurement], is_lower_better: bool) -> dict[str, list[Measurement]]:
    """Return the students at each end, by caption."""
    sign = 1 if is_lower_better else -1
    best = sorted(measured, key=lambda each: (sign * each.value, each.student.label))
    worst = sorted(measured, key=lambda each: (-sign * each.value, each.student.label))
    if best[0].value == worst[0].value:
        return {"All have the same value": best[:_LEADERS]}
    half = min(_LEADERS, (len(best) + 1) // 2)
    middle = best[half - 1].value  # those who tie with it stay on its side
    best = [
        each
        for each in best[:_LEADERS]
        if sign * each.value <= sign * middle and each.value != worst[0].value
    ]
    worst = [each for each in worst[:_LEADERS] if sign * each.value > sign * best[-1].value]
    captions = ("Lowest", "Highest") if is_lower_better else ("Highest", "Lowest")
    return dict(zip(captions, (best, worst), strict=True))
