"""Fill in the instructor's own export from a learning platform, changing no other grade."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.classroom import exports
from grader.classroom.enrolment import Enrolment
from grader.classroom.gradebook import Row, rounded
from grader.classroom.roster import Person, Roster
from grader.model.results import exact, show_score
from grader.submissions.layouts import Layout
from grader.submissions.students import Student
from grader.util.errors import UsageError, nearest
from grader.util.spreadsheet import (
    Cell,
    Table,
    Verbatim,
    could_run,
    parse_number,
    to_csv,
    unguarded,
)
from grader.util.text import first_few, plural

FILES = {
    kind: f"{kind.lower()}-import.csv" for kind in (Layout.CANVAS, Layout.MOODLE, *exports.KINDS)
}

_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)", re.S)
_DROPPED_BY_CANVAS = re.compile(
    r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)"
)
_CANVAS_IDS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
_PASS_OR_FAIL = ("complete", "incomplete", "pass", "fail")
_PASS = (
    'On such an assignment, Canvas turns any score above 0 into "complete". Use --pass-at PERCENT '
    "to say which score passes."
)
_ABOVE_THE_MAXIMUM: dict[str, str] = {
    Layout.MOODLE: "Moodle would skip such a grade, so the import file gives them the maximum",
    Layout.BRIGHTSPACE: 'Unless the grade item has "Can Exceed", Brightspace cuts their grade',
}
_OUR_COMMENT = "Automatic checks:"


class Target(NamedTuple):
    """The column of the roster that gets the grades."""

    roster: Roster
    column: int
    points: str  # as the sheet writes them
    drafts: bool = False  # do drafts get a grade?
    pass_at: float | None = None  # the percentage that earns all the points, with none below it

    @property
    def file(self) -> str:
        return FILES[self.roster.kind]

    @property
    def delimiter(self) -> str:
        """Blackboard and Brightspace want commas in a .csv, however their export was saved."""
        return "," if self.roster.kind in exports.KINDS else self.roster.table.delimiter

    def grade(self, row: Row, *, capped: bool = False) -> Verbatim:
        points = float(parse_number(self.points) or 0)
        score = row.scaled_to(points) or 0
        if self.pass_at is not None:
            has_passed = exact(row.score or 0) * 100 >= exact(self.pass_at) * exact(row.max_score)
            score = points if has_passed else 0
        text = f"{min(score, points) if capped else score:.2f}"
        separators = re.findall("[.,]", self.points) or ["," if self.delimiter == ";" else "."]
        return Verbatim(text.replace(".", separators[-1]))


def choose_target(
    roster: Roster | None, title: str | None, *, drafts: bool = False, pass_at: float | None = None
) -> Target | None:
    if roster is None or roster.kind not in FILES:
        given = {
            "--column": title is not None,
            "--drafts": drafts,
            "--pass-at": pass_at is not None,
        }
        if option := next(filter(given.get, given), None):
            raise UsageError(
                f"{option} needs --roster with a gradebook export from Canvas, Blackboard or "
                "Brightspace, or a Moodle grading worksheet, as downloaded."
            )
        return None
    if roster.kind in exports.KINDS:
        try:
            return _export_target(roster, title)._replace(pass_at=pass_at)
        except UsageError:
            if title is None and pass_at is None:
                return None  # it is still a good roster, and `why_no_target` explains
            raise
    target = (
        _canvas_target(roster, title) if roster.kind == Layout.CANVAS else _moodle_target(roster)
    )
    if not parse_number(target.points):
        raise UsageError(
            f"{roster.path} gives no points for {roster.table.header[target.column]!r} (the cell "
            f"holds {target.points!r}), so scores cannot be scaled. Give the assignment points in "
            f"{roster.kind}, and export it again."
        )
    if pass_at is None and set(_present_grades(target)) & set(_PASS_OR_FAIL):
        raise UsageError(
            f"{roster.table.header[target.column]!r} is a pass/fail assignment. {_PASS}"
        )
    return target._replace(drafts=drafts, pass_at=pass_at)


def why_no_target(roster: Roster | None, target: Target | None) -> list[str]:
    try:
        if roster and roster.kind in exports.KINDS and target is None:
            _export_target(roster, None)
    except UsageError as error:
        return [f"No import file was written. {error}"]
    return []


def reminders(target: Target | None, rows: Sequence[Row]) -> list[str]:
    """A Canvas export does not say whether an assignment is pass/fail, so say what would follow."""
    if target is None or target.roster.kind != Layout.CANVAS or target.pass_at is not None:
        return []
    all_or_nothing = {None, 0, parse_number(target.points)}
    could_be = all(parse_number(grade) in all_or_nothing for grade in _present_grades(target))
    if not could_be or not any(0 < (row.percent or 0) < 100 for row in rows):
        return []
    return [f"Is {target.roster.table.header[target.column]!r} a pass/fail assignment? {_PASS}"]


def _present_grades(target: Target) -> list[str]:
    return [person.cells[target.column].strip().lower() for person in target.roster.people]


def fill(
    target: Target, rows: Sequence[Row], enrolment: Enrolment, exercise_names: Sequence[str]
) -> tuple[bytes, list[str]]:
    """Return the sheet to import, and warnings about the grades that it leaves alone."""
    graded: dict[str, Row] = {}
    left: dict[str, list[str]] = {}
    for row in rows:
        if person := enrolment.people.get(row.student.key):
            if why := _why_left_alone(target, row, person):
                left.setdefault(why, []).append(person.name)
            else:
                graded[person.id] = row
    roster = target.roster
    if roster.kind in exports.KINDS:
        grades = [(p.cells, target.grade(graded[p.id])) for p in roster.people if p.id in graded]
        lines = exports.import_lines(roster.kind, roster.table, target.column, grades)
    elif roster.kind == Layout.CANVAS:
        lines = _canvas_lines(target, graded)
    else:
        lines = _moodle_lines(target, graded, exercise_names)
    warnings = [
        f"{target.file} sets no grade for {plural(len(names), 'student')} {why}: "
        + first_few(names)
        for why, names in left.items()
    ]
    above = [row.student.label for row in graded.values() if (row.percent or 0) > 100]
    if above and roster.kind in _ABOVE_THE_MAXIMUM and target.pass_at is None:
        warnings.append(
            f"The score is above the maximum for {plural(len(above), 'student')}. "
            f"{_ABOVE_THE_MAXIMUM[roster.kind]}: {first_few(above)}"
        )
    return to_csv(lines, target.delimiter), warnings


def imported(target: Target, rows: Sequence[Row], enrolment: Enrolment) -> list[Student]:
    """Return the students whose grade the import file sets."""
    people = ((row, enrolment.people.get(row.student.key)) for row in rows)
    return [row.student for row, p in people if p and not _why_left_alone(target, row, p)]


def doubtful(
    target: Target | None, rows: Sequence[Row], enrolment: Enrolment
) -> dict[str, list[str]]:
    """Return, by the reason, who has a score in the gradebook that is not safe to import."""
    found: dict[str, list[str]] = {}
    for row in rows:
        person = enrolment.people.get(row.student.key)
        if target is None or person is None or row.score is None:
            continue
        if why := _why_left_alone(target, row, person):
            found.setdefault(why, []).append(person.name)
    return found


def _why_left_alone(target: Target, row: Row, person: Person) -> str | None:
    present = person.cells[target.column].strip()
    sheet = target.roster.worksheet
    if row.score is None:
        if row.fault == "machine":
            return "whose score is unknown because of a fault of the machine or the download"
        if row.student.is_in_doubt:
            return "with no submission, as the work that could not be placed may be theirs"
        if row.fault is None:
            return "whose work has not been reviewed yet"
        return "whose score a course fault leaves unknown"
    if sheet and sheet.is_locked(person.cells):
        return "whose grade is locked"
    if row.is_overridden:
        return None
    if person.is_draft and not target.drafts:
        return "whose work is a draft that was never submitted (--drafts imports these too)"
    if present.upper() in ("EX", "EXEMPT"):
        return "marked as excused"
    if present.upper() == "N/A":
        return "marked N/A (the assignment is not theirs, or its grades are still anonymous)"
    if not row.student.source and present not in ("", "-"):
        return "with no submission but a grade already"
    return None


def _canvas_target(roster: Roster, title: str | None) -> Target:
    table = roster.table
    names = {
        index: (found[1], found[0], found[2])  # its title, its whole header and its id
        for index, header in enumerate(table.header)
        if (found := _ASSIGNMENT.fullmatch(header.strip()))
    }
    # The totals of a grading period, such as "Current Score (2026)", have no points possible.
    names = {
        index: own
        for index, own in names.items()
        if not _DROPPED_BY_CANVAS.search(own[0]) or _canvas_points(table, index)
    }
    column = _pick(roster, names, title)
    if found := _DROPPED_BY_CANVAS.search(table.header[column]):
        raise UsageError(
            f"Canvas silently ignores a column whose title holds {found[0]!r}. Rename the "
            "assignment, and export again."
        )
    return Target(roster, column, _canvas_points(table, column))


def _export_target(roster: Roster, title: str | None) -> Target:
    columns = {each.at: each for each in exports.grade_columns(roster.kind, roster.table)}
    column = columns[_pick(roster, {at: each.names for at, each in columns.items()}, title)]
    if column.obstacle:
        raise UsageError(
            f"In {roster.path}, {column.names[0]!r} {column.obstacle}, and export again."
        )
    return Target(roster, column.at, column.points)


def _pick(roster: Roster, names: Mapping[int, Sequence[str]], title: str | None) -> int:
    """`names` holds what each assignment's column is called: its title, its header, and so on."""
    wanted = (title or "").strip()
    chosen = [index for index, own in names.items() if title is None or wanted in own]
    chosen = chosen or [
        i for i, own in names.items() if wanted.casefold() in map(str.casefold, own)
    ]
    if not names:
        raise UsageError(
            f"{roster.path} has no assignment. Add it in {roster.kind}, and export again."
        )
    if len(chosen) != 1:
        near = None if chosen else nearest(wanted, [own[0] for own in names.values()])
        listed = "; ".join(names[index][1] for index in chosen or names)
        problem = "more than one assignment" if chosen else "no assignment"
        raise UsageError(
            f"{roster.path} has {problem}{f' called {title!r}' if title else ''}. "
            + (f"Did you mean {near!r}? " if near else "")
            + f"Pick one with --column TITLE: {listed}"
        )
    return chosen[0]


def _canvas_points(table: Table, column: int) -> str:
    """Read Points Possible. That row has no id, and its label is in the instructor's language."""
    id_at = table.column("ID") or 0
    unnamed = (cells[column].strip() for _, cells in table.rows if not cells[id_at].strip())
    return next((cell for cell in unnamed if parse_number(cell) is not None), "")


def _canvas_lines(target: Target, graded: dict[str, Row]) -> Iterator[list[Cell]]:
    """A blank cell would erase a grade, so other assignments and ungraded rows are left out."""
    table = target.roster.table
    titles = ["Student"] if table.column("Student") is not None else ["LastName", "FirstName"]
    names, ids, section = (
        [at for at in map(table.column, part) if at is not None]
        for part in (titles, _CANVAS_IDS, ["Section"])
    )
    identity = [*names, *ids, *section]  # Canvas needs them in this order
    yield [Verbatim(table.header[at]) for at in (*identity, target.column)]
    yield [Verbatim("    Points Possible"), *[""] * (len(identity) - 1), Verbatim(target.points)]
    for person in target.roster.people:
        if row := graded.get(person.id):
            cells = (
                Verbatim(person.cells[at]) if at in ids else person.cells[at] for at in identity
            )
            yield [*cells, target.grade(row)]


def _moodle_target(roster: Roster) -> Target:
    """A worksheet is for one assignment, so there is nothing to choose."""
    sheet = roster.worksheet
    if sheet is None or sheet.maximum is None or sheet.grade is None:
        raise UsageError(
            f"{roster.path} has no maximum grade. In Moodle, set the assignment's grade type to "
            "Point, and download the worksheet again."
        )
    return Target(roster, sheet.grade, unguarded(roster.people[0].cells[sheet.maximum]))


def _moodle_lines(
    target: Target, graded: dict[str, Row], exercise_names: Sequence[str]
) -> Iterator[list[Cell]]:
    """Moodle needs every cell back. It skips a blank grade, and one above the maximum."""
    table, sheet = target.roster.table, target.roster.worksheet
    comment_at = sheet.comments if sheet else None
    yield list(map(Verbatim, table.header))
    for person in target.roster.people:
        cells: list[Cell] = [
            text if could_run(text) and text != "-" else Verbatim(text)
            for text in person.cells[: len(table.header)]
        ]
        row = graded.get(person.id)
        if row:
            cells[target.column] = target.grade(row, capped=True)
        if comment_at is not None:
            comment = person.cells[comment_at]  # the instructor's own stays exactly as it is
            is_free = not comment.strip() or comment.startswith(_OUR_COMMENT)
            cells[comment_at] = Verbatim(
                _comment(row, exercise_names) if row and is_free else comment
            )
        yield cells


def _comment(row: Row, exercise_names: Sequence[str]) -> str:
    lines = [
        f"{name}: {show_score(score, most)}"
        for name, (score, most) in zip(exercise_names, row.scores, strict=True)
        if score is not None
    ]
    lines = lines if row.student.source else ["nothing was handed in"]
    if row.penalty:
        lines += [f"late penalty: {rounded(row.penalty, row.max_score):.10g}"]
    lines += ["changed by the instructor"] if row.is_overridden or row.is_adjusted else []
    return "<br>".join(map(html.escape, [_OUR_COMMENT, *lines]))
