"""The messages between the engine and a host, which is a process that runs checks."""

from __future__ import annotations

from msgspec import Struct

from grader.model.course import Exercise
from grader.model.isolation import Confinement
from grader.model.results import Picture
from grader.model.sources import Sources, Trace
from grader.model.statuses import Status


class Check(Struct, frozen=True):
    """A check as the course defines it. It is the same for every student."""

    id: str
    test: str  # the id without parameters, shared by the cases of a parametrized test
    title: str  # without parameters
    case: str  # the parameters' id, or ""
    hidden: bool
    weight: float  # of the whole test
    cases: int  # how many checks share that weight
    requires: tuple[str, ...]  # the ids of the checks that must pass first
    cpu_seconds: float
    direct: bool = False  # does it run inside the student's process?


class Outcome(Struct, omit_defaults=True):
    """How one check went, before it is scored and before `feedback` hides any of it."""

    status: Status
    credit: float = 0.0  # the fraction of its points that was earned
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
    used_objects: bool = False  # did anything but plain values cross the connection?
    met_the_boundary: bool = False  # did the student's code try what only a direct check allows?
    is_machine_fault: bool = False  # for a FAULT: the machine caused it, and not the course


class ImportProblem(Struct, frozen=True):
    """Something that stopped one of the student's files while it was being imported."""

    file: str
    note: str  # for the report, even if the checks found every name that they needed
    message: str  # the note and more, for a check that did not find a name
    trace: Trace
    is_syntax: bool = False


class ResumeState(Struct, frozen=True):
    """What a fresh process must know to go on with a job that another process began."""

    stops: list[tuple[str, int]] = []  # top-level statements that hang, and are not run again
    problems: list[ImportProblem] = []
    unbound_check: str | None = None  # this check starts before the student's code is imported


class HostSetup(Struct, tag=True):
    """The first message to a host."""

    confine: bool
    private: list[str]  # paths that the sandbox hides
    readable: list[str]  # paths that the sandbox shows
    secret: bytes


class JobOptions(Struct, frozen=True):
    """Ways to run an exercise's checks that differ from ordinary grading."""

    stop_at_first_failure: bool = False
    # Run the guarded checks in the student's process too, with their usual seeds. That process then
    # sees hidden checks, so nothing from such a run may ever reach the student.
    as_plain_pytest: bool = False
    only: tuple[str, ...] = ()  # the ids of the checks to run, whatever they require; () is all


class Job(Struct, tag=True):
    """Asks a host to run one exercise's checks on one student's files."""

    exercise: Exercise
    sources: Sources | None  # with None, the host only collects the checks
    options: JobOptions = JobOptions()
    settled: dict[str, Status] = {}  # the checks that an earlier process has finished
    resume: ResumeState = ResumeState()


class Planned(Struct, tag=True):
    """The checks are collected, and will run in this order."""

    checks: list[Check]
    used_seeds: bool


class Using(Struct, tag=True):
    """The running check has begun to use the student's code."""


class Imported(Struct, tag=True):
    """Importing the student's files has given new notes, or a new state to resume from."""

    notes: list[str]
    after_hidden: bool  # if so, the notes could quote the inputs of a hidden check
    resume: ResumeState


class Finished(Struct, tag=True):
    """One check has ended."""

    id: str
    outcome: Outcome


class Broken(Struct, tag=True):
    """The course or the grader is at fault, and this process can do nothing more."""

    message: str
    is_course_fault: bool = False
    has_no_checks: bool = False
    is_machine_fault: bool = False


class Ended(Struct, tag=True):
    """The job's process has gone. Any checks that are left need a fresh process."""

    cause: Status | None = None  # TIMEOUT or ERROR; None if the process ended normally


JobEvent = Confinement | Planned | Using | Imported | Finished | Broken | Ended
