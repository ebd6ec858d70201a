"""Who plays whom, and on which seeds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from msgspec.structs import replace

from grader import api
from grader.grading import answers
from grader.grading.referees import Pool
from grader.model.course import Course, Exercise
from grader.model.matches import Bot, Entrant, Fixture, Played, match_file
from grader.submissions.finding import find_sources
from grader.submissions.students import Student
from grader.util.errors import CourseError, UsageError


def require_match(course: Course, exercise: Exercise) -> None:
    if exercise.fault:
        raise CourseError(exercise.fault)
    if not match_file(exercise).is_file():
        others = [each.name for each in course.exercises if match_file(each).is_file()]
        raise UsageError(
            f"{exercise.name} has no match: there is no {match_file(exercise)}. "
            + (f"These have one: {', '.join(others)}. " if others else "")
            + "docs/arena.md says how to write one."
        )
    if not any(file.endswith(".py") for file in exercise.files):
        raise CourseError(f"{exercise.name} has a match, so its `files` must name a Python file.")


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


def rehearse(pool: Pool, exercise: Exercise) -> None:
    """Play the reference against itself, so that a broken match is not blamed on the students."""
    reference = Bot(answers.reference(exercise).sources)
    if not reference.sources.origins:
        return
    (result,) = pool.each(pool.play, [Fixture((reference, reference), seed=0)])
    if forfeit := result.forfeit:
        raise CourseError(
            f"{forfeit.place or match_file(exercise)}: the reference answer forfeits a match "
            f"against itself. {forfeit.reason} Mend the match, or solutions/{exercise.name}."
        )


def prove_match(course: Course, exercise: Exercise, isolation: str) -> None:
    """Raise CourseError if the exercise has a match and it is broken."""
    if match_file(exercise).is_file():
        require_match(course, exercise)
        with Pool(course, exercise, isolation=isolation, jobs=1) as pool:
            rehearse(pool, exercise)


def warm_up(pool: Pool, entrants: Sequence[Entrant]) -> Iterator[Entrant]:
    """Import each bot once, so that a hang on import is waited for once and not in every match."""

    def imported(entrant: Entrant) -> Entrant:
        bot = pool.try_import(entrant.bot)
        return replace(entrant, bot=replace(bot, notes=[*entrant.bot.notes, *bot.notes]))

    return pool.each(imported, entrants)


def round_robin(
    pool: Pool, exercise: Exercise, entrants: Sequence[Entrant], rounds: int
) -> Iterator[list[Played]]:
    """Yield each pairing's matches, in whatever order they finish. The seats alternate."""

    def play_pairing(pair: tuple[int, int]) -> list[Played]:
        # By name, so that a late entry changes nobody else's matches.
        names = "/".join(entrants[number].name for number in pair)
        matches = []
        for seed in api.held_out_seeds(f"arena/{exercise.name}/{names}", rounds):
            fixture = Fixture((entrants[pair[0]].bot, entrants[pair[1]].bot), seed)
            matches.append(Played(pair, pool.play(fixture)))
            pair = pair[1], pair[0]
        return matches

    return pool.each(play_pairing, combinations(range(len(entrants)), 2))
