"""What the engine and the process that runs checks say to each other."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from grader.model.course import Exercise
from grader.model.results import Picture
from grader.model.sources import Sources


class Check(Struct, frozen=True):
    """A check as the course defines it, whoever is graded."""

    id: str
    test: str  # the id without parameters, shared by the cases of a parametrized test
    title: str  # without parameters
    case: str  # the parameters' id, or ""
    hidden: bool
    weight: float  # of the whole test
    cases: int
    requires: tuple[str, ...]  # ids
    cpu_seconds: float


class Outcome(Struct, omit_defaults=True):
    """How one check went, before it is scored and before `feedback` hides any of it."""

    status: str
    credit: float = 0.0
    message: str = ""
    output: str = ""
    call: str | None = None
    expected: str | None = None
    got: str | None = None
    file: str | None = None
    line: int | None = None
    behaviour: str = ""  # the same for two programs that go wrong in the same way
    pictures: list[Picture] = []
    metrics: dict[str, float] = {}
    cpu_seconds: float = 0.0
    used_seeds: bool = False


class Setup(Struct, tag=True):
    confine: bool
    private: list[str]
    readable: list[str]
    secret: bytes


class Job(Struct, tag=True):
    exercise: Exercise
    sources: Sources | None  # None only collects the checks
    stop_at_first_failure: bool = False
    # For going on in a fresh process: the statuses so far, and the last `Imported.memory`.
    settled: dict[str, str] = {}
    memory: Any = None


class Ready(Struct, tag=True):
    measures: list[str]
    unavailable: str | None
    leak: str | None


class Planned(Struct, tag=True):
    checks: list[Check]
    used_seeds: bool


class Using(Struct, tag=True):
    """The running check has begun to use the student's code."""


class Imported(Struct, tag=True):
    notes: list[str]
    after_hidden: bool  # could they carry the inputs of a hidden check?
    memory: Any


class Finished(Struct, tag=True):
    id: str
    outcome: Outcome


class Broken(Struct, tag=True):
    """The course or the grader is at fault, and nothing more can be checked."""

    message: str


class Ended(Struct, tag=True):
    """The job's process has gone. With `cause` None it chose to, and any checks left are due."""

    cause: str | None = None  # "timeout" or "error"


Event = Ready | Planned | Using | Imported | Finished | Broken | Ended
