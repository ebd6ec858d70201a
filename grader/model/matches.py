"""The arena's data. These records are also the messages to and from its referees."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from grader.model.course import Exercise
from grader.model.results import Picture
from grader.model.sources import Sources


def match_file(exercise: Exercise) -> Path:
    return exercise.folder / "hidden" / "arena.py"


class Bot(Struct, frozen=True, tag=True):
    """The code of one player.

    A referee that receives a Bot imports the code once, and replies with `stops` and `notes` set.
    """

    sources: Sources
    stops: list[tuple[str, int]] = []  # top-level statements that hang, and are not run again
    notes: list[str] = []


class Entrant(Struct, frozen=True):
    """A student's bot, with the name under which it plays."""

    name: str  # unique
    id: str
    bot: Bot


class MatchRequest(Struct, frozen=True, tag=True):
    """Asks a referee to play one match."""

    bots: tuple[Bot, Bot]
    seed: int


class Forfeit(Struct, frozen=True):
    """Why a player lost a match by breaking a rule or a limit."""

    seat: int  # 0 for the first player, 1 for the second
    reason: str  # one line with none of the student's code, since the whole class may read it
    place: str = ""  # the line of the course that refused the move, if one did


class MatchResult(Struct, frozen=True, tag=True):
    """How a match ended. `frames` are the pictures of its replay."""

    points: tuple[float, float]
    forfeit: Forfeit | None = None
    frames: list[Picture] = []

    def share(self, seat: int) -> float:
        """Return a player's share of the points, from 0 to 1."""
        total = sum(self.points)
        return self.points[seat] / total if total else 0.5


class Played(Struct, frozen=True):
    """A finished match, with the entrants who played it."""

    seats: tuple[int, int]  # the entrants, by number
    result: MatchResult


class RefereeSetup(Struct, frozen=True, tag=True):
    """The first message to a referee. `private` names the paths that the sandbox hides."""

    exercise: Exercise
    confine: bool
    private: list[str]
