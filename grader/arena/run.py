"""One run of `grade arena`, from the download to the leaderboard."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from grader.arena import tournament
from grader.arena.publish import PAGE, REPLAYS, SHEET, Publisher
from grader.arena.standings import LeaderboardRow, standings
from grader.grading.referees import Referees, rehearse, require_match
from grader.model.course import Course, Exercise
from grader.model.matches import Entrant, Played
from grader.reports.remarks import PRACTICE_SEEDS, without_a_sandbox
from grader.submissions.download import describe, read_download
from grader.util import terminal
from grader.util.errors import GraderError, UsageError
from grader.util.system import all_cores
from grader.util.text import plural

T = TypeVar("T")

_LINES_OF_PROGRESS = 10


def hold_arena(
    course: Course,
    exercise: Exercise,
    submissions: Path,
    out: Path,
    *,
    rounds: int,
    isolation: str,
    jobs: int | None,
) -> None:
    """Play all the matches, write the results to `out`, and print the leaderboard."""
    require_match(course, exercise)
    entrants, absentees = _enter(course, exercise, submissions, out)
    pairs = math.comb(len(entrants), 2)
    terminal.say(
        f"{len(entrants)} bots will play {pairs * rounds:,} matches, {rounds} for each pair."
    )
    notes = [] if os.environ.get("GRADER_SECRET") else [PRACTICE_SEEDS]
    notes += [without_a_sandbox()] if isolation == "process" else []
    publisher = Publisher(out, f"{exercise.name}: the leaderboard")
    jobs = min(jobs or all_cores(), pairs)
    with (
        Referees(
            course, exercise, isolation=isolation, jobs=jobs, private=[submissions]
        ) as referees,
        publisher.drafting(),
    ):
        rehearse(referees, exercise)
        warm = _counted(tournament.warm_up(referees, entrants), len(entrants), "bots loaded")
        by_name = {entrant.name: entrant for entrant in warm}
        entrants = [by_name[entrant.name] for entrant in entrants]

        def matches() -> Iterator[Played]:
            pairings = tournament.round_robin(referees, exercise, entrants, rounds)
            for pairing in _counted(pairings, pairs, "pairs have played", is_logged=True):
                publisher.write_replay(entrants, pairing)
                yield from pairing

        table = standings(entrants, matches())
        publisher.write_leaderboard(table, absentees, notes)
    terminal.say("", *_table_lines(table, absentees), "", *notes)
    if publisher.earlier:
        terminal.say(f"The results that were there are now in {publisher.earlier}.")
    terminal.say(f"Wrote {out / SHEET}. Open {out / PAGE} for the cross table and the replays.")


def _enter(
    course: Course, exercise: Exercise, submissions: Path, out: Path
) -> tuple[list[Entrant], list[Entrant]]:
    if submissions.resolve().is_relative_to(out.resolve() / REPLAYS) or (
        submissions.resolve() == out.resolve()
    ):
        raise UsageError(f"--out {out} would mix the results with the submissions. Choose another.")
    download = read_download(submissions, course.exercises, skip=[out])
    terminal.say(describe(download))
    if download.strays:
        terminal.say(f"These belong to no student and were left out: {', '.join(download.strays)}.")
    entrants, absentees = tournament.gather(download.students, course, exercise)
    # A missing bot would change everybody's score, so a leaderboard without it would be wrong.
    causes = [f"{who.name}: {why}" for who in absentees if (why := who.bot.sources.unreadable)]
    if causes := causes or download.warnings:
        raise GraderError(
            "\n  ".join(
                ["The machine or the download is at fault, so no match was played.", *causes[:10]]
            )
        )
    if len(entrants) < 2:
        why = f" {absentees[0].name}: {absentees[0].bot.notes[-1]}" if absentees else ""
        raise UsageError(
            f"An arena needs two bots or more, and {submissions} holds {len(entrants)}. Each "
            f"student should have {' and '.join(exercise.files)}.{why}"
        )
    return entrants, absentees


def _counted(items: Iterable[T], total: int, what: str, is_logged: bool = False) -> Iterator[T]:
    """Show progress as a bar. Without a terminal, print a few lines if `is_logged`."""
    step = math.ceil(total / _LINES_OF_PROGRESS)
    with terminal.ProgressBar() as bar:
        bar.show(0, f"0 of {total:,} {what}")
        for done, item in enumerate(items, 1):
            label = f"{done:,} of {total:,} {what}"
            bar.show(done / total, label)
            if is_logged and not sys.stderr.isatty() and (done % step == 0 or done == total):
                terminal.say(label, err=True)
            yield item


def _table_lines(table: Sequence[LeaderboardRow], absentees: Sequence[Entrant]) -> Iterator[str]:
    yield "rank   score    95% interval  won-drawn-lost  student"
    for row in table:
        record = "-".join(map(str, row.record))
        yield (
            f"{row.rank:>4}  {row.score:>6.1%}  {100 * row.low:>5.1f} to {100 * row.high:>5.1f}  "
            f"{record:>14}  {row.entrant.name}"
        )
    remarks = [
        f"{row.entrant.name}, {plural(row.forfeits.total(), 'forfeit')}: {row.first_forfeit[1]}"
        for row in table
        if row.first_forfeit
    ]
    remarks += [f"{who.name} has no bot: {who.bot.notes[-1]}" for who in absentees]
    yield from ["", *remarks] if remarks else []
