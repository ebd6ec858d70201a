"""One reviewer's view of a results folder, while `grade review` runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.classroom.mistakes import Mistake, mistake_of
from grader.classroom.review.assessment import Flag, flags_of
from grader.classroom.review.folios import Answer, Version, load_folio
from grader.classroom.review.sheets import GROUP, WHOLE_ANSWER, Entry, Place, Sheets
from grader.classroom.review.stamps import Stamps
from grader.classroom.store import Store
from grader.model.course import RubricItem
from grader.model.statuses import Status
from grader.submissions.students import Student
from grader.submissions.submission import Submission
from grader.util.digests import digest
from grader.util.errors import UsageError
from grader.util.text import printable

_COMMENTS_OFFERED = 200
_NO_FILES = partial(Submission, {})


class Card(NamedTuple):
    """What stays in memory of one answer."""

    label: str  # the student's
    name: str
    alias: str  # stands for the student in addresses, and when names are hidden
    status: Status
    version: Version
    mistake: Mistake | None


class Pile(NamedTuple):
    """The class's answers to one exercise."""

    name: str
    title: str
    rubric: tuple[RubricItem, ...]
    cards: list[Card]

    def groups(self) -> list[tuple[Mistake, list[Card]]]:
        found: dict[Mistake, list[Card]] = {}
        for card in self.cards:
            if card.mistake:
                found.setdefault(card.mistake, []).append(card)
        return sorted(found.items(), key=lambda group: (-len(group[1]), group[0][1:]))


class Desk:
    """Reads the folios and the sheets, and saves one reviewer's entries. It is not thread-safe."""

    def __init__(self, out: Path, reviewer: str) -> None:
        self.out, self.reviewer = out, reviewer  # `refresh` spells it as the sheet's name does
        self._store = Store(out)
        self._last_run: int | None = -1
        self.refresh()

    def refresh(self) -> None:
        """Take in what `grade class`, another reviewer or a spreadsheet has changed."""
        if self._last_run != (last_run := self._store.last_run()):
            self._read_folios()
            self._last_run = last_run
        self.sheet = self._sheets.path_of(self.reviewer)
        self.reviewer = self.sheet.stem
        entries, warnings = self._sheets.read()
        self._stamps = Stamps(self.out)
        self.warnings = [*self._absent, *warnings, *self._stamps.warnings]
        self._entries: dict[tuple[str, str], list[Entry]] = {}
        for entry in entries:
            self._entries.setdefault(entry.place[:2], []).append(entry)

    def _read_folios(self) -> None:
        ledger = self._store.read_ledger()
        students: list[Student] = []
        self.piles: dict[str, Pile] = {}
        self._absent: list[str] = []
        for label in sorted((last.label for last in ledger.last_scores.values()), key=str.casefold):
            folio = load_folio(self.out, label)
            if folio is None:
                self._absent = ["Some students' work cannot be shown. Run `grade class` again."]
                continue
            students.append(Student(label, folio.name, _NO_FILES, id=folio.id, label=label))
            for name, answer in folio.answers.items():
                result, alias, version = answer.result, digest(label)[:8], answer.version
                pile = self.piles.setdefault(name, Pile(name, result.title, answer.rubric, []))
                card = Card(label, folio.name, alias, result.status, version, mistake_of(result))
                pile.cards.append(card)
        if not students:
            raise UsageError(
                f"{self.out} holds no work to review. Run `grade class DOWNLOAD --out {self.out}` "
                "first. Results from an earlier kata-grader need that too."
            )
        self._sheets = Sheets(self.out, students, {n: p.rubric for n, p in self.piles.items()})

    def answer(self, pile: Pile, card: Card) -> Answer:
        folio = load_folio(self.out, card.label)
        answer = folio.answers.get(pile.name) if folio else None
        if answer is None or answer.version != card.version:
            raise UsageError("`grade class` is changing these results. Let it finish, and reload.")
        return answer

    def entries(self, pile: Pile, card: Card, item: str | None = None) -> list[Entry]:
        found = self._entries.get((card.label, pile.name), [])
        return [entry for entry in found if item in (None, entry.place.item)]

    def own(self, pile: Pile, card: Card, item: str) -> Entry | None:
        return next(
            (e for e in self.entries(pile, card, item) if e.reviewer == self.reviewer), None
        )

    def flags(self, pile: Pile, card: Card) -> list[Flag]:
        entries = self.entries(pile, card)
        has_changed = any(self._stamps.is_outdated(entry, card.version) for entry in entries)
        return flags_of(card.status, pile.rubric, entries, has_changed)

    def earlier_comments(self, pile: Pile, item: str) -> list[tuple[str, float | None]]:
        """Return what any reviewer has said about this item, with its points, commonest first."""
        entries = (entry for card in pile.cards for entry in self.entries(pile, card, item))
        said = Counter((entry.comment, entry.points) for entry in entries if entry.comment)
        return [each for each, _ in said.most_common(_COMMENTS_OFFERED)]

    def save(self, pile: Pile, cards: Sequence[Card], item: str, points: str, comment: str) -> None:
        """Give each of the answers this entry. Raises UsageError or OSError, and saves nothing."""
        if item not in (WHOLE_ANSWER, GROUP, *(each.name for each in pile.rubric)):
            raise UsageError("The rubric has changed. Reload this page.")
        versions = {}
        for card in cards:
            place = Place(card.label, pile.name, item)
            number, text = self._sheets.points(place, points), printable(comment.strip())
            versions[Entry(self.reviewer, place, number, text)] = card.version
        self._stamps.add(versions, self.reviewer)  # first, as a stamp with no entry is harmless
        self._sheets.write(self.sheet, list(versions))
        self.refresh()

    def confirm(self, pile: Pile, card: Card) -> None:
        """Record that every entry about this answer holds for the work as it is now."""
        self._stamps.add(dict.fromkeys(self.entries(pile, card), card.version), self.reviewer)
