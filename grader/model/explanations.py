"""What `grade explain` finds out about a failure: the steps of the call, and the faulty line."""

from __future__ import annotations

from enum import StrEnum

from msgspec import Struct


class Step(Struct, kw_only=True, omit_defaults=True):
    """One line that ran. All values are Python text."""

    file: str
    line: int
    variables: dict[str, str]  # those that this line changed, or a new call's arguments
    number: int = 0  # from 1. Where numbers are missing, steps of a long run were left out.
    function: str = ""
    depth: int = 0  # how many calls of the student's code are waiting for this one
    is_call: bool = False  # does a function begin here?
    returned: str | None = None
    raised: str | None = None  # the kind of exception
    code: str = ""  # the text of the line
    where: str = ""  # the line as its author knows it, which differs in a notebook


class Suspect(Struct, frozen=True, kw_only=True):
    """A line whose change made the checks pass. The message never gives the change away."""

    file: str
    line: int
    message: str
    code: str = ""
    where: str = ""


class Search(StrEnum):
    """How the search for the faulty line ended, or why there was none."""

    FOUND = "found"
    NOT_FOUND = "not_found"
    OUT_OF_TIME = "out_of_time"
    TURNED_OFF = "turned_off"  # by `explain = false`
    WITHHELD = "withheld"  # by `feedback = "verdict"`
    NOT_RUN = "not_run"


class Explanation(Struct, frozen=True, kw_only=True):
    """The first failing check of one exercise. `grade explain --json` writes this record."""

    format: int = 1
    exercise: str
    check: str | None = None  # None if no check fails
    call: str | None = None
    steps: list[Step] = []
    suspects: list[Suspect] = []  # empty unless a changed program passed every check
    fix: dict[str, str] | None = None  # each changed file, whole
    diff: str | None = None  # the same change, as a few lines
    search: Search = Search.NOT_RUN
    notes: list[str] = []
