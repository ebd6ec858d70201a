"""`grade class --compare`: read another tool's gradebook, and list each score that differs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from grader.classroom.enrolment import enrol
from grader.classroom.gradebook import Row
from grader.classroom.roster import Person, Roster, people_in
from grader.classroom.store import Store
from grader.model.course import Exercise
from grader.model.results import ExerciseResult, total
from grader.submissions.download import Download
from grader.submissions.layouts import Layout
from grader.util.errors import UsageError
from grader.util.spreadsheet import (
    Table,
    parse_signed,
    plain_id,
    plain_title,
    read_table,
    too_many_cells,
    unguarded,
)
from grader.util.text import first_few, plural

# nbgrader's score before lateness, Otter's, Classroom's and Gradescope's.
_SCORE = ("raw_score", "total_points_earned", "points_awarded", "Total Score")
_SCORE_OF_A_SHEET = ("score", "points", "total", "grade", "mark", "marks", "scores")
_AUTOGRADER = re.compile(r"\d+: Autograder \(([\d.]+) pts\)")
_MOST = ("max_score", "Max Points", "points_available")
# These name a student's work exactly. The usual names and ids are read as in a roster.
_WORK = ("Submission ID", "student_repository_name", "file")
_LOGIN = ("roster_identifier",)
_NO_SCORE = ("", "-", "--", "n/a", "na", "nan", "none", "missing", "ex")
_OTTERS_MAXIMA = "points-per-question"
_ROUNDING = 0.00501  # a gradebook has two decimal places
_CHECKS_SHOWN = 10


class _Score(NamedTuple):
    """One cell of the other gradebook."""

    exercise: str  # empty for the total
    points: float | None
    most: float | None


class OtherGradebook(NamedTuple):
    """Its people, and the scores of each. A person's `cells` hold only their key in `scores`."""

    roster: Roster
    scores: dict[str, list[_Score]]
    warnings: list[str]


def read_gradebook(path: Path, exercises: Sequence[Exercise]) -> OtherGradebook:
    """Raises UsageError."""
    table = read_table(path, lambda t: bool(_columns(t, exercises)) and len(t.header) > 1)
    if table is None:
        raise UsageError(
            f"{path} has no column of scores. Give a gradebook from nbgrader, Otter, Gradescope or "
            "GitHub Classroom, or a sheet with the columns `name` and `score`."
        )
    if lines := table.overlong():
        raise too_many_cells(path, lines[0], table.delimiter)
    columns, assignment_at = _columns(table, exercises), table.column("assignment")
    named, people = dict(people_in(table)), {}
    scores: dict[str, list[_Score]] = {}
    meant = _assignments(path, table, exercises)
    for line, cells in table.rows:
        work, logins, most = (_cells(table, cells, titles) for titles in (_WORK, _LOGIN, _MOST))
        assignment = "" if assignment_at is None else unguarded(cells[assignment_at])
        if assignment not in meant or _OTTERS_MAXIMA in work or cells == table.header:
            continue
        work = list(map(_bare, work))
        if person := named.get(line):
            person = person._replace(aliases=(*person.aliases, *work, *logins))
        elif work or logins:
            person = Person([*work, *logins][0], "", (*work, *logins), "", False, [])
        elif not any(unguarded(cells[at]) for at in columns):
            continue
        else:
            raise UsageError(f"{path} line {line} names no student. Give a `name` or an `id`.")
        key = f"{person.name}/{person.id}" if assignment else str(line)
        people[key] = person._replace(cells=[key])
        most = _AUTOGRADER.findall(table.header[min(columns)]) or most
        maximum = _number(most[0], path, line) if most and len(columns) == 1 else None
        scores.setdefault(key, []).extend(
            _Score(name or meant[assignment], _number(unguarded(cells[at]), path, line), maximum)
            for at, name in columns.items()
        )
    if not people:
        raise UsageError(f"{path} lists no students under its header. Check the file.")
    roster = Roster(path, Layout.PLAIN, table, list(people.values()))
    return OtherGradebook(roster, scores, table.warnings(path))


def _columns(table: Table, exercises: Sequence[Exercise]) -> dict[int, str]:
    """Map each column of scores to its exercise, or one column to "" for the total."""
    own = {table.column(each.name, each.title): each.name for each in exercises}
    if None not in own:
        return {at: name for at, name in own.items() if at is not None}
    # Gradescope's total also holds what people gave.
    automatic = [at for at, title in enumerate(table.header) if _AUTOGRADER.match(title)]
    at = automatic[0] if automatic else table.column(*_SCORE, *_SCORE_OF_A_SHEET)
    return {at: ""} if at is not None else {at: n for at, n in own.items() if at is not None}


def _assignments(path: Path, table: Table, exercises: Sequence[Exercise]) -> dict[str, str]:
    """nbgrader has a row for each assignment. Map those that are being graded to exercises."""
    if (at := table.column("assignment")) is None:
        return {"": ""}
    found = dict.fromkeys(unguarded(cells[at]) for _, cells in table.rows)
    names = {plain_title(text): e.name for e in exercises for text in (e.title, e.name)}
    meant = {each: names[plain_title(each)] for each in found if plain_title(each) in names}
    if not meant and len(found) > 1:
        raise UsageError(
            f"{path} has the assignments {first_few(list(found), 10)}, but no exercise that is "
            "being graded has such a name. Keep only the rows of one assignment."
        )
    return meant or dict.fromkeys(found, "")


def _cells(table: Table, cells: list[str], titles: Sequence[str]) -> list[str]:
    places = (table.column(title) for title in titles)
    return list(filter(None, (unguarded(cells[at]) for at in places if at is not None)))


def _number(text: str, path: Path, line: int) -> float | None:
    if text.casefold() in _NO_SCORE:
        return None
    if (number := parse_signed(text.partition("/")[0])) is None:
        raise UsageError(f"{path} line {line}: {text!r} is not a number of points. Correct it.")
    return float(number)


def compare(
    other: OtherGradebook,
    download: Download,
    rows: Sequence[Row],
    exercises: Sequence[Exercise],
    store: Store,
) -> list[str]:
    """Return the lines that tell the instructor how the two gradebooks differ."""
    people = _pair(other.roster, download, rows, exercises)
    names, differences, compared = [exercise.name for exercise in exercises], [], 0
    maxima: set[tuple[float, float]] = set()
    for row in (each for each in rows if each.student.key in people):
        record = store.load(row.student.key)
        results = {name: each.full for name, each in record.by_exercise.items()} if record else {}
        for score in other.scores[people[row.student.key].cells[0]]:
            own = [score.exercise] if score.exercise else names
            ours, most = (
                row.scores[names.index(own[0])] if score.exercise else (row.score, row.max_score)
            )
            compared += 1
            if score.most and abs(score.most - most) > _ROUNDING:
                maxima.add((score.most, most))
            if text := _difference(score, ours, row, [results[n] for n in own if n in results]):
                where = f", {score.exercise}" if score.exercise and names[1:] else ""
                differences.append(f"  {row.student.label}{where}: {text}")
    paired = {person.cells[0] for person in people.values()}
    only_there = [
        person.name
        for person in other.roster.people
        if (key := person.cells[0]) not in paired and any(s.points for s in other.scores[key])
    ]
    only_here = [r.student.label for r in rows if r.student.source and r.student.key not in people]
    scored = {score.exercise for scores in other.scores.values() for score in scores}
    unscored = [] if "" in scored else [name for name in names if name not in scored]
    return [
        f"Compared {plural(compared, 'score')} with {other.roster.path}, and found "
        + plural(len(differences), "difference")
        + (":" if differences else "."),
        *differences,
        *(f"The maximum is {a:g} there, but {b:g} here." for a, b in sorted(maxima)),
        *_listed("Not compared, as no single row of that gradebook fits them", only_here),
        *_listed("Not compared, as they have points there but no work here", only_there),
        *_listed("Not compared, as that gradebook has no scores for these exercises", unscored),
    ]


def _pair(
    roster: Roster, download: Download, rows: Sequence[Row], exercises: Sequence[Exercise]
) -> dict[str, Person]:
    """Return each student's person. The name of their work counts first, and then their own."""
    by_work: dict[str, list[Person]] = {}
    for person in roster.people:
        for alias in set(map(plain_id, person.aliases)):
            by_work.setdefault(alias, []).append(person)
    people = {}
    for student in (row.student for row in rows):
        stem = plain_id(_bare(student.source))
        fitting = by_work.get(stem) or by_work.get(stem.removeprefix("submission-"), [])
        if len(fitting) == 1:
            people[student.key] = fitting[0]
    taken = {person.cells[0] for person in people.values()}
    rest = roster._replace(people=[p for p in roster.people if p.cells[0] not in taken])
    students = [row.student for row in rows if row.student.key not in people]
    named = enrol(download._replace(students=students), rest, exercises).people
    return people | {each.key: named[each.key] for each in students if each.key in named}


def _bare(path: str) -> str:
    return re.sub(r"(?i)\.(ipynb|py|zip)$", "", PureWindowsPath(path).name)


def _difference(
    theirs: _Score, ours: float | None, row: Row, results: Sequence[ExerciseResult]
) -> str | None:
    remarks = ["a correction counts"] if row.is_overridden or row.is_adjusted else []
    remarks += [f"lateness cost {row.penalty:g}"] if row.penalty and not theirs.exercise else []
    if ours is None and results and not (row.fault or row.student.is_in_doubt):
        ours = total([result.score for result in results])
        remarks.append("the points that a person gives are not counted yet")
    if ours is not None and abs(ours - (theirs.points or 0)) <= _ROUNDING:
        return None
    failed = [check.id.rpartition("::")[2] for result in results for check in result.failures]
    remarks.insert(0, f"failed: {first_few(failed, _CHECKS_SHOWN)}" if failed else row.notes)
    there, here = ("no score" if n is None else f"{round(n, 3):g}" for n in (theirs.points, ours))
    return f"{there} there, {here} here ({'; '.join(filter(None, remarks)) or 'no check failed'})"


def _listed(heading: str, names: Sequence[str]) -> Iterator[str]:
    if names:
        yield f"{heading}: {', '.join(names)}"
