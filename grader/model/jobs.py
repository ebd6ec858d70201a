"""The messages between the engine and a host, which is a process that runs checks."""

from __future__ import annotations

from msgspec import Struct

from grader.model.course import Exercise
from grader.model.isolation import Confinement
from grader.model.outcomes import Check, Collected, ImportProblem, Outcome
from grader.model.sources import Sources, StubNames
from grader.model.statuses import Status
from grader.util.stored import Stored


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
    # These two say which fork servers are started at once.
    has_guarded_checks: bool = True
    expects_second_runs: bool = False


class SecondRun(Struct, frozen=True):
    """Run guarded checks inside the student's process, as plain pytest does."""

    plan: tuple[Check, ...]  # from the first run
    has_real_seeds: bool


class JobOptions(Struct, frozen=True):
    """Ways to run an exercise's checks that differ from ordinary grading."""

    stop_at_first_failure: bool = False
    only: tuple[str, ...] = ()  # the ids of the checks to run, whatever they require; () is all
    second_run: SecondRun | None = None


class Job(Struct, tag=True):
    """Asks a host to run one exercise's checks on one student's files."""

    exercise: Exercise
    sources: Sources | None  # with None, the host only collects the checks
    options: JobOptions = JobOptions()
    settled: dict[str, Status] = {}  # the checks that an earlier process has finished
    resume: ResumeState = ResumeState()
    # Direct checks are collected against this answer. It is the reference, or else the stub.
    # For a second run it serves only to compile the checks.
    model_answer: Sources | None = None
    has_only_examples: bool = False  # see `grading.examples`
    stubs: dict[str, StubNames] = {}  # by Python file

    @property
    def topic(self) -> tuple[Exercise, bool]:
        """Jobs with the same topic can use the same collected checks."""
        return self.exercise, self.options.second_run is not None


class ReferenceRecord(Struct):
    """What the course's own answers did when it was released."""

    guarded: dict[str, bool]  # by id: did the reference answer pass this guarded check?
    plain: dict[str, bool]  # did it pass that check under plain pytest?
    broken_by_the_stub: list[str]  # the checks for which the stub gave a `suspicion`
    ids: list[str]  # of all the checks


class DirectPlan(Stored):
    """What a copy of the course without its answers stores: first of all, the direct checks."""

    checks: list[Collected]
    used_seeds: bool = False  # were seeds drawn during collection? Then ids may vary.
    reference: ReferenceRecord | None = None
    hidden_share: float | None = None  # of the points, if hidden checks were left out of this copy
    advice: dict[str, str] = {}  # by the digest of a failure pattern


class Planned(Struct, tag=True):
    """The checks are collected, and will run in this order."""

    checks: list[Check]
    used_seeds: bool
    direct: DirectPlan | None = None  # sent only if the job has no sources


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
