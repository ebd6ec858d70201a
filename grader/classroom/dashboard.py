"""The instructor's page. It shows how the class did, and links to each student's code."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from grader.classroom.gradebook import Row, rounded
from grader.classroom.store import report_files
from grader.classroom.tally import Measurement, Tally
from grader.reports import pages
from grader.submissions.students import Student

FILE = "index.html"
_MOST_MISTAKES = 10
_LEADERS = 10


class MetricRanking(NamedTuple):
    """The students with the highest and the lowest values of one metric."""

    exercise: str
    metric: str
    is_lower_better: bool  # both ends are shown, and the better one comes first
    highest: list[Measurement]
    lowest: list[Measurement]


def render(
    title: str, rows: Sequence[Row], tally: Tally, warnings: Sequence[str], strays: Sequence[str]
) -> str:
    percents = handed_in_percents(rows)
    mistakes = sorted(tally.mistakes.items(), key=lambda item: (-len(item[1]), item[0]))
    return pages.render(
        "class_index.html",
        title=title,
        rows=rows,
        handed_in=sum(bool(row.student.source) for row in rows),
        mean=statistics.fmean(percents) if percents else None,
        median=statistics.median(percents) if percents else None,
        bands=_bands(percents),
        exercises=list(tally.exercises.values()),
        mistakes=[(m, sorted(who, key=_label)) for m, who in mistakes[:_MOST_MISTAKES]],
        leaderboards=list(_leaderboards(tally)),
        concerns=tally.concerns,
        warnings=warnings,
        strays=strays,
        link=lambda student: quote(report_files(student.label)[2]),
        number=lambda score, most: "" if score is None else f"{rounded(score, most):.10g}",
    )


def handed_in_percents(rows: Sequence[Row]) -> list[float]:
    percents = (row.percent for row in rows if row.student.source)
    return [percent for percent in percents if percent is not None]


def _bands(percents: Sequence[float]) -> dict[str, int]:
    counts = [0] * 11
    for percent in percents:
        counts[min(int(percent // 10), 10)] += 1
    names = [*(f"{low}\u2013{low + 9}%" for low in range(0, 100, 10)), "100%"]
    return dict(zip(reversed(names), reversed(counts), strict=True))


def _leaderboards(tally: Tally) -> Iterator[MetricRanking]:
    for name, exercise in tally.exercises.items():
        for metric, measurements in sorted(exercise.metrics.items()):
            highest = sorted(measurements, key=lambda each: (-each.value, each.student.label))
            lowest = sorted(measurements, key=lambda each: (each.value, each.student.label))
            is_lower_better = metric in exercise.exercise.lower_is_better
            yield MetricRanking(
                name, metric, is_lower_better, highest[:_LEADERS], lowest[:_LEADERS]
            )


def _label(student: Student) -> str:
    return student.label
