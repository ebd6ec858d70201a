"""What the machine has done to the students' processes that this trusted process started.

A process is started and ended deep inside a check, where any exception could be caught. So the
incident is kept here, until the code that reports the job or the match takes it.
"""

from __future__ import annotations

from typing import NamedTuple


class Incident(NamedTuple):
    """Something that the machine did. `model.machine` has the words for its cause."""

    cause: str
    is_certain: bool = True  # False if the student's code could have brought it about


_noted: list[Incident] = []


def note(cause: str, *, is_certain: bool = True) -> None:
    _noted.append(Incident(cause, is_certain))


def take() -> Incident | None:
    """Return the most certain incident since the last call, if there was any."""
    found = max(_noted, key=lambda incident: incident.is_certain, default=None)
    _noted.clear()
    return found
