"""Who plays whom, and on which seeds."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from msgspec.structs import replace

from grader.grading.referees import Referees
from grader.model.course import Course, Exercise
from grader.model.matches import Bot, Entrant, MatchRequest, Played
from grader.model.seeds import derive_seeds
from grader.submissions.finding import find_sources
from grader.submissions.students import Student
from grader.util.parallel import as_finished


def gather(
    students: Iterable[Student], course: Course, exercise: Exercise
) -> tuple[list[Entrant], list[Entrant]]:
    """Return those who have a bot, and those who have none."""
    entrants: list[Entrant] = []
    absentees: list[Entrant] = []
    for student in students:
        sources = find_sources(student.open(), exercise, alone=True, others=course.exercises)
        notes = [*student.notes, *sources.notes, *sources.absent.values()]
        entrant = Entrant(student.label, student.id, Bot(sources, notes=list(dict.fromkeys(notes))))
        (entrants if sources.origins else absentees).append(entrant)
    return entrants, absentees


def warm_up(referees: Referees, entrants: Sequence[Entrant]) -> Iterator[Entrant]:
    """Import each bot once, so that a hang on import is waited for once and not in every match."""

    def imported(entrant: Entrant) -> Entrant:
        bot = referees.try_import(entrant.bot)
        return replace(entrant, bot=replace(bot, notes=[*entrant.bot.notes, *bot.notes]))

    return as_finished(imported, entrants, referees.jobs)


def round_robin(
    referees: Referees, exercise: Exercise, entrants: Sequence[Entrant], rounds: int
) -> Iterator[list[Played]]:
    """Yield each pairing's matches, in whatever order they finish. The seats alternate."""

    secret = os.environ.get("GRADER_SECRET", "")

    def play_pairing(pair: tuple[int, int]) -> list[Played]:
        # Seeds depend on the names, so that a late entry changes nobody else's matches.
        names = "/".join(entrants[number].name for number in pair)
        matches = []
        for seed in derive_seeds(secret, f"arena/{exercise.name}/{names}", rounds):
            request = MatchRequest((entrants[pair[0]].bot, entrants[pair[1]].bot), seed)
            matches.append(Played(pair, referees.play(request)))
            pair = pair[1], pair[0]
        return matches

    return as_finished(play_pairing, combinations(range(len(entrants)), 2), referees.jobs)
