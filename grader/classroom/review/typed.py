"""Find what a person has typed in a sheet, by comparing each row with the version that it names.

A row that still says what its version said is no news, however old the copy of the sheet is. The
versions that are made here depend only on the rows, so two machines make the same ones.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from grader.classroom.review.entries import Entry, as_code
from grader.classroom.review.history import Change, History
from grader.classroom.review.naming import Names
from grader.classroom.review.sheets import Row, Said, Sheet
from grader.util.digests import digest
from grader.util.errors import UsageError


class Reading(NamedTuple):
    """What the rows of a sheet turned out to be."""

    lines: dict[str, int]  # by version
    new: list[Entry]
    unused: list[str]  # a warning for each row that could not be placed


def read_rows(
    sheet: Sheet, history: History, names: Names, could_be_here: Callable[[str], bool]
) -> Reading:
    """`could_be_here` tells whether the entries of some reviewer may be in this sheet."""
    reviewer, reading = sheet.path.stem, Reading({}, [], [])
    untagged: set[str] = set()
    for row, id, version in _identified(sheet, history, could_be_here):
        version = _as_recorded(version, history)
        before = history.versions.get(row.version) if id == row.id else None
        # A row has come back if it was this very copy of the sheet that took it away.
        while any(
            _is_from(c, reviewer, sheet.edition) for c in history.replaced_by.get(version, ())
        ):
            before = history.versions.get(version, before)
            version = _as_recorded(as_code(digest(version)), history)
        if version not in history.versions:
            replaces: tuple[str, ...] = (row.version,) if id == row.id else ()
            if version == row.version:  # the sheet has arrived without its history
                replaces = tuple(e.version for e in history.current(id) if e.reviewer == reviewer)
            try:  # a student may leave the class, and one run may grade only some exercises
                fields = names.fields(row.said, before)
            except UsageError as error:
                reading.unused.append(f"{sheet.path} line {row.line} was not used: {error}")
                continue
            reading.new.append(
                Entry(id=id, version=version, replaces=replaces, reviewer=reviewer, **fields)
            )
            untagged.update(() if row.version else [version])
        reading.lines[version] = row.line
    if untagged:
        _join_rival_edits(reading, untagged, sheet, history)
    return reading


def _join_rival_edits(reading: Reading, untagged: set[str], sheet: Sheet, history: History) -> None:
    """Make a dispute of a typed row that was changed both on the page and in this older copy.

    Such a row has no tag, so it would become a second entry, and an adjustment would count twice.
    """
    copy = sheet.path.stem, sheet.edition
    gone: dict[tuple[str, ...], list[Entry]] = {}
    for version, old in history.versions.items():
        was_here = _is_from(history.made_by[version], *copy) and not old.is_removed
        if was_here and version not in reading.lines:
            is_over = any(_is_from(c, *copy) for c in history.replaced_by.get(version, ()))
            if not is_over and any(each.version != version for each in history.current(old.id)):
                gone.setdefault(_subject(old), []).append(old)
    for at, new in enumerate(reading.new):
        if new.version in untagged and gone.get(_subject(new)):
            old, version = gone[_subject(new)].pop(0), _as_a_rival(new.version)
            reading.new[at] = replace(new, id=old.id, version=version, replaces=(old.version,))
            reading.lines[version] = reading.lines.pop(new.version)


def _subject(entry: Entry) -> tuple[str, ...]:
    student = entry.student.key if entry.student else ""
    return student, entry.exercise, entry.item, entry.deduction, entry.place


def _as_a_rival(version: str) -> str:
    """A machine that has not seen the page's edit gives the row's own version another id."""
    return as_code(digest(version, "rival"))


def _as_recorded(version: str, history: History) -> str:
    if version in history.versions:
        return version
    return rival if (rival := _as_a_rival(version)) in history.versions else version


def deleted(reviewer: str, edition: str, absent: list[Entry], history: History) -> list[Entry]:
    """Remove those of the absent entries that this copy of the sheet once had."""
    held = history.held_by(edition)
    is_newer = bool(edition) and edition not in history.editions

    def was_here(entry: Entry) -> bool:
        made = history.made_by[entry.version]
        was_typed = made.sheet == reviewer and made.typed_in is not None
        return entry.version in held or (was_typed and (is_newer or made.typed_in == edition))

    return [
        entry.revised(version=as_code(digest(entry.version, "removed")), is_removed=True)
        for entry in filter(was_here, absent)
    ]


def _is_from(change: Change, reviewer: str, edition: str) -> bool:
    return (change.sheet, change.typed_in) == (reviewer, edition)


def _identified(
    sheet: Sheet, history: History, could_be_here: Callable[[str], bool]
) -> Iterator[tuple[Row, str, str]]:
    """Yield each row with the id and the version that it stands for."""

    def is_unchanged(row: Row) -> bool:
        known = history.versions.get(row.version)
        said = Said.by(known) if known else row.said
        return said == row.said or said.plain() == row.said.plain()

    taken: set[str] = set()
    untagged = []
    # If a row was copied with its tag, the unchanged one keeps the entry.
    for is_same, row in sorted(((is_unchanged(r), r) for r in sheet.rows), key=lambda p: not p[0]):
        if row.version in taken or not row.version:
            untagged.append(row._replace(id="", version=""))
        else:
            taken.add(row.version)
            edit = row.version if is_same else as_code(digest(row.version, row.said.plain()))
            yield row, row.id, edit
    if not untagged:
        return
    # The sheet may have been renamed, or have lost its last column.
    strays: dict[tuple[str, ...], list[Entry]] = {}
    for entry in sorted(history.all_current(), key=lambda entry: history.born[entry.id]):
        made = history.made_by[entry.version]
        is_free = entry.version not in taken and could_be_here(made.sheet)
        if is_free and not sheet.edition and not _is_from(made, sheet.path.stem, ""):
            strays.setdefault(Said.by(entry).plain(), []).append(entry)
    repeats: Counter[tuple[str, ...]] = Counter()
    for row in sorted(untagged):
        plain = row.said.plain()
        repeats[plain] += 1
        code = as_code(digest(sheet.path.stem, sheet.edition, plain, repeats[plain]))
        if code not in history.versions and strays.get(plain):
            entry = strays[plain].pop(0)
            yield row, entry.id, entry.version
        else:
            yield row, code, code
