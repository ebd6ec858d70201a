"""One run of `grade term`: weigh the assignments, and write the sheet and the page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.classroom import doubts
from grader.classroom.term.joining import (
    Member,
    assignment_names,
    join,
    read_entries,
    unused_corrections,
)
from grader.model.results import round_score
from grader.reports import pages
from grader.util.errors import UsageError, nearest
from grader.util.files import ANOTHER_OUT, cannot_write
from grader.util.spreadsheet import (
    Cell,
    parse_number,
    plain_title,
    read_table,
    to_csv,
    too_many_cells,
    unguarded,
    verbatim_if_safe,
)
from grader.util.text import first_few, plural
from grader.util.updating import publish

SHEET, PAGE = "term.csv", "term.html"


class TermRow(NamedTuple):
    """One student's line. A percentage is None if it is not known."""

    member: Member
    percent: float | None
    percents: dict[str, float | None]  # by assignment
    dropped: list[str]


def term_percent(
    percents: Mapping[str, Fraction | None], weights: Mapping[str, Fraction], drop: int
) -> tuple[Fraction | None, list[str]]:
    """Return the best weighted mean without `drop` of the assignments, and those assignments.

    One unknown score makes the mean unknown. It is not dropped, as it may not be the lowest.
    """
    counted = [name for name, weight in weights.items() if weight]
    known = {name: percent for name in counted if (percent := percents.get(name)) is not None}
    if len(known) < len(counted):
        return None, []
    # Drop what pulls hardest below the mean, until that gives no better mean (Dinkelbach's method).
    mean = Fraction(-1)
    while True:
        ranked = sorted(known, key=lambda name: ((known[name] - mean) * weights[name], known[name]))
        kept, before = ranked[drop:], mean
        total = sum((known[name] * weights[name] for name in kept), Fraction())
        if (mean := total / sum(weights[name] for name in kept)) == before:
            return mean, ranked[:drop]


def write_term(
    folders: Sequence[Path], out: Path, weights_file: Path | None, drop: int
) -> tuple[list[TermRow], list[str]]:
    """Return the rows that were written, and warnings."""
    names = assignment_names(folders)
    members, warnings = join(dict(zip(names, map(read_entries, folders), strict=True)))
    warnings += [warning for folder in folders for warning in unused_corrections(folder)]
    weights = dict.fromkeys(names, Fraction(1))
    if weights_file:
        weights = _read_weights(weights_file, names)
    if drop >= (counted := sum(map(bool, weights.values()))):
        raise UsageError(
            f"Only {plural(counted, 'assignment')} would count, and --drop-lowest is {drop}, so "
            "nothing would be left. Drop fewer, or give more of them a weight."
        )
    for name, folder in zip(names, folders, strict=True):
        warnings += doubts.saved_warnings(folder) if weights[name] else []
    rows = []
    for member in members:
        percent, dropped = term_percent(member.percents, weights, drop)
        each = {name: _rounded(member.percents.get(name)) for name in names}
        rows.append(TermRow(member, _rounded(percent), each, dropped))
    warnings += [w for name in names if weights[name] for w in _unknown_scores(name, members)]
    warnings += [w for name in names for w in _impossible_scores(name, members)]
    shares = {name: float(weights[name] / sum(weights.values())) for name in names}
    page = pages.render(
        "term.html", title="The term", rows=rows, shares=shares, drop=drop, warnings=warnings
    )
    try:
        return rows, warnings + publish(
            out, {SHEET: _sheet(rows, names), PAGE: page.encode()}, "term"
        )
    except OSError as error:
        raise cannot_write(out, error, ANOTHER_OUT) from None


def _rounded(percent: Fraction | None) -> float | None:
    return None if percent is None else round_score(float(percent), 100)


def _sheet(rows: Sequence[TermRow], names: Sequence[str]) -> bytes:
    titles = ("student", "id", "percent", *names)
    lines: list[list[Cell]] = [list(map(verbatim_if_safe, titles))]
    lines += [[r.member.name, r.member.id, r.percent, *r.percents.values()] for r in rows]
    return to_csv(lines)


def _unknown_scores(name: str, members: Sequence[Member]) -> list[str]:
    absent = [member for member in members if name not in member.percents]
    blank = [member for member in members if member.percents.get(name, 0) is None]
    causes = (
        (absent, "has no row for", "Grade it with --roster, so that missing work counts as 0."),
        (blank, "has a blank score for", "Its grades.csv says why."),
    )
    return [
        f"{name} {cause} {plural(len(who), 'student')}, so their percent is blank: "
        f"{first_few([member.name for member in who])}. {advice}"
        for who, cause, advice in causes
        if who
    ]


def _impossible_scores(name: str, members: Sequence[Member]) -> list[str]:
    over = [(m.name, p) for m in members if (p := m.percents.get(name) or 0) > 100]
    who = [f"{who} ({float(percent):.5g}%)" for who, percent in sorted(over, key=lambda o: -o[1])]
    warning = (
        f"{name} has a score above its maximum for {plural(len(who), 'student')}: "
        f"{first_few(who)}. It counts as it is. If that is not a bonus, correct it."
    )
    return [warning] if who else []


def _read_weights(path: Path, names: Sequence[str]) -> dict[str, Fraction]:
    table = read_table(path, lambda t: t.column("weight", "weights") is not None)
    name_at = table and table.column("assignment", "name", "folder", "results")
    if table is None or name_at is None:
        raise UsageError(f"{path} needs this header above its rows: assignment,weight")
    if lines := table.overlong():
        raise too_many_cells(path, lines[0], table.delimiter)
    weight_at = table.column("weight", "weights") or 0
    weights: dict[str, Fraction] = {}
    for line, cells in table.rows:
        where, text = f"{path} line {line}", unguarded(cells[weight_at])
        name = _assignment(unguarded(cells[name_at]), names, where)
        if (weight := parse_number(text.removesuffix("%"))) is None:
            raise UsageError(f"{where}: the weight {text!r} is not a number, 0 or more.")
        if name in weights:
            raise UsageError(f"{where} gives {name} a second weight. Keep one of them.")
        weights[name] = weight
    if len({cells[weight_at].strip().endswith("%") for _, cells in table.rows}) > 1:
        raise UsageError(f"{path} writes only some weights with %. Write them all in the same way.")
    if lacking := [name for name in names if name not in weights]:
        raise UsageError(f"{path} has no weight for {lacking[0]}. Add a row; 0 leaves it out.")
    return weights


def _assignment(typed: str, names: Sequence[str], where: str) -> str:
    for wanted in (typed, typed.replace("\\", "/").rstrip("/").rpartition("/")[2]):
        fitting = [name for name in names if plain_title(name) == plain_title(wanted)]
        if wanted in fitting or len(fitting) == 1:
            return wanted if wanted in fitting else fitting[0]
    near = nearest(typed, names)
    advice = f"Did you mean {near}?" if near else f"They are: {', '.join(names)}."
    raise UsageError(f"{where}: {typed!r} is not one of the results folders. {advice}")
