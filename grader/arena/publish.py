"""Write the leaderboard, its page and the replays. They appear together, or not at all."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psutil
from msgspec.structs import replace

from grader.arena.standings import LeaderboardRow
from grader.model.matches import Entrant, Played
from grader.reports import pages
from grader.util.files import ANOTHER_OUT, cannot_write
from grader.util.spreadsheet import Cell, to_csv
from grader.util.text import plural

SHEET, PAGE, REPLAYS = "leaderboard.csv", "leaderboard.html", "replays"

_DRAFT = ".arena-unfinished-"
_SEAT = re.compile(r"\{(?:first|second)\}")
_COLUMNS = "rank student id score low high won drawn lost forfeits notes"


class Publisher:
    """Writes an arena's files to a draft folder, and moves them into place at the end."""

    def __init__(self, folder: Path, title: str) -> None:
        self._folder, self._title = folder, title
        self._draft = folder / f"{_DRAFT}{os.getpid()}"
        self.earlier: Path | None = None  # where the results that were there have gone

    @contextmanager
    def drafting(self) -> Iterator[None]:
        """Results go into a draft, which takes the place of earlier ones if all goes well."""
        try:
            with self._writing():
                self._remove_abandoned_drafts()
                (self._draft / REPLAYS).mkdir(parents=True)
            yield
            with self._writing():
                self._replace_earlier()
        finally:
            shutil.rmtree(self._draft, ignore_errors=True)

    def write_replay(self, entrants: Sequence[Entrant], matches: Sequence[Played]) -> None:
        names = {number: entrants[number].name for number in matches[0].seats}
        title = " against ".join(names.values())
        matches = [_with_names(match, names) for match in matches]
        page = pages.render("replay.html", title=title, names=names, matches=matches, home=PAGE)
        self._write(_replay_path(*names), page.encode())

    def write_leaderboard(
        self, table: Sequence[LeaderboardRow], absentees: Sequence[Entrant], notes: Sequence[str]
    ) -> None:
        self._write(SHEET, to_csv(_rows(table, absentees)))
        page = pages.render(
            "arena.html",
            title=self._title,
            table=table,
            absentees=absentees,
            notes=notes,
            replay_path=_replay_path,
        )
        self._write(PAGE, page.encode())

    def _write(self, name: str, content: bytes) -> None:
        with self._writing():
            (self._draft / name).write_bytes(content)

    def _remove_abandoned_drafts(self) -> None:
        for draft in self._folder.glob(f"{_DRAFT}*"):
            pid = draft.name.removeprefix(_DRAFT)
            if draft == self._draft or (pid.isdecimal() and not psutil.pid_exists(int(pid))):
                shutil.rmtree(draft, ignore_errors=True)

    def _replace_earlier(self) -> None:
        # The sheet goes first: on Windows it cannot be moved while a spreadsheet has it open.
        names = (SHEET, PAGE, REPLAYS)
        if present := [name for name in names if os.path.lexists(self._folder / name)]:
            places = (self._folder / f"earlier-arena-{number}" for number in count(1))
            self.earlier = next(place for place in places if not os.path.lexists(place))
            self.earlier.mkdir()
            for name in present:
                (self._folder / name).rename(self.earlier / name)
        for name in names:
            (self._draft / name).rename(self._folder / name)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise cannot_write(self._folder, error, ANOTHER_OUT) from None


def _with_names(match: Played, names: Mapping[int, str]) -> Played:
    """Put the players' names in place of {first} and {second} in the captions."""
    players = {"{first}": names[match.seats[0]], "{second}": names[match.seats[1]]}
    frames = [
        replace(frame, caption=_SEAT.sub(lambda found: players[found[0]], frame.caption))
        for frame in match.result.frames
    ]
    return replace(match, result=replace(match.result, frames=frames))


def _replay_path(one: int, other: int) -> str:
    return f"{REPLAYS}/{min(one, other) + 1}-{max(one, other) + 1}.html"


def _rows(
    table: Sequence[LeaderboardRow], absentees: Sequence[Entrant]
) -> Iterator[Sequence[Cell]]:
    yield _COLUMNS.split()
    for row in table:
        who, forfeits = row.entrant, row.forfeits.total()
        percents = [round(100 * share, 2) for share in (row.score, row.low, row.high)]
        why = (
            [f"{plural(forfeits, 'forfeit')}: {row.first_forfeit[1]}"] if row.first_forfeit else []
        )
        notes = "; ".join([*why, *who.bot.notes])
        yield [row.rank, who.name, who.id, *percents, *row.record, forfeits, notes]
    for who in absentees:
        yield [None, who.name, who.id, *[None] * 7, "; ".join(who.bot.notes)]
