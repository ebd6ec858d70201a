"""The arena's plain data, which is also what the command and its referees say to each other."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from grader.model.course import Exercise
from grader.model.results import Picture
from grader.model.sources import Sources


def match_file(exercise: Exercise) -> Path:
    return exercise.folder / "hidden" / "arena.py"


class Bot(Struct, frozen=True, tag=True):
    """As a request, it asks for the code to be imported once, and is answered by another Bot."""

    sources: Sources
    stops: list[tuple[str, int]] = []  # top-level statements that hang, and are not run again
    notes: list[str] = []


class Entrant(Struct, frozen=True):
    name: str  # unique
    id: str
    bot: Bot


class MatchRequest(Struct, frozen=True, tag=True):
    """A match to be played."""

    bots: tuple[Bot, Bot]
    seed: int


class Forfeit(Struct, frozen=True):
    seat: int  # 0 for the first player, 1 for the second
    reason: str  # one line with none of the student's code, since the whole class may read it
    place: str = ""  # the line of the course that refused the move, if one did


class MatchResult(Struct, frozen=True, tag=True):
    points: tuple[float, float]
    forfeit: Forfeit | None = None
    frames: list[Picture] = []

    def share(self, seat: int) -> float:
        """Return a player's share of the points, from 0 to 1."""
        total = sum(self.points)
        return self.points[seat] / total if total else 0.5


class Played(Struct, frozen=True):
    seats: tuple[int, int]  # the entrants, by number
    result: MatchResult


class RefereeSetup(Struct, frozen=True, tag=True):
    exercise: Exercise
    confine: bool
    private: list[str]
