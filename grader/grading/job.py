"""Run one job to its end. If a process ends early, a new one runs the remaining checks."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from grader.grading.totals import Totals
from grader.model.course import Exercise
from grader.model.jobs import (
    Broken,
    Ended,
    Finished,
    Imported,
    Job,
    JobEvent,
    JobOptions,
    Planned,
    ResumeState,
    Using,
)
from grader.model.machine import KILLED, MachineError, persist
from grader.model.outcomes import CHANGING_IDS, Check, Outcome
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.util.terminal import ShowProgress, no_progress

_MOST_DOUBTS = 2


@dataclass
class Grading:
    """The outcomes of one submission's checks for one exercise, before any is hidden or scored."""

    exercise: Exercise
    sources: Sources
    checks: list[Check] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by id, in running order
    notes: list[str] = field(default_factory=list)
    hidden_notes: list[str] = field(default_factory=list)  # made after a hidden check began
    fault: str | None = None
    has_no_checks: bool = False  # one kind of fault
    is_machine_fault: bool = False  # another kind: the machine or the download, not the course
    used_seeds: bool = False
    plan: list[Check] = field(default_factory=list)  # all the course's checks, even if fewer ran
    # `comparison` fills these in. They are for the instructor alone.
    first_run: dict[str, Outcome] = field(default_factory=dict)
    second_run: dict[str, Outcome] = field(default_factory=dict)
    is_second_run_spoilt: bool = False  # by the machine
    passing_plainly: list[str] = field(default_factory=list)  # the ids of checks that failed
    undecided: list[str] = field(default_factory=list)  # they earned points with no second verdict

    def failures(self) -> dict[str, Outcome]:
        return {id: each for id, each in self.outcomes.items() if each.status != Status.PASSED}


def run_to_the_end(
    exercise: Exercise,
    sources: Sources,
    events_of: Callable[[Job], Generator[JobEvent]],
    options: JobOptions,
    show: ShowProgress = no_progress,
) -> Grading:
    """Run the job. If the machine spoils it, nothing of it is kept and it starts again."""
    if fault := exercise.fault or sources.unreadable:
        return Grading(exercise, sources, fault=fault, is_machine_fault=not exercise.fault)
    attempts: list[_Attempt] = []

    def attempt() -> Grading:
        # What may be either the machine's doing or the code's is the code's if it keeps happening.
        doubts = sum(each.was_in_doubt for each in attempts)
        attempts.append(_Attempt(Grading(exercise, sources), options, show, doubts < _MOST_DOUBTS))
        return attempts[-1].run(events_of)

    try:
        grading = persist(attempt)
    except MachineError as error:
        checks = max((each.grading.checks for each in attempts), key=len)
        fault = f"This could not be graded, and that is not the fault of the submission. {error}"
        return Grading(exercise, sources, checks, fault=fault, is_machine_fault=True)
    return grading


class _Attempt:
    """One run of a job from its first check. It raises MachineError if it cannot be trusted."""

    def __init__(
        self, grading: Grading, options: JobOptions, show: ShowProgress, may_doubt: bool
    ) -> None:
        self.grading = grading
        self.was_in_doubt = False
        self._options, self._show, self._may_doubt = options, show, may_doubt
        self._resume = ResumeState()
        self._totals = Totals()
        self._by_id: dict[str, Check] = {}
        self._is_planned = self._is_using = False

    def run(self, events_of: Callable[[Job], Generator[JobEvent]]) -> Grading:
        grading, sources = self.grading, self.grading.sources
        is_empty = not sources.origins
        while not grading.fault:
            settled = {id: outcome.status for id, outcome in grading.outcomes.items()}
            job = Job(
                grading.exercise,
                None if is_empty else sources,
                self._options,
                settled,
                self._resume,
            )
            with closing(events_of(job)) as events:  # closing it early stops the host
                self._follow(events)
            if is_empty and not grading.fault:
                cause = sources.why_absent
                grading.outcomes = {
                    c.id: Outcome(Status.MISSING, message=cause) for c in grading.checks
                }
            if len(grading.outcomes) == len(grading.checks) or (
                self._options.stop_at_first_failure and grading.failures()
            ):
                break
        return grading

    def _follow(self, events: Iterator[JobEvent]) -> None:
        """Record one process's events, until it ends or is about to run a check past the limit."""
        grading, only = self.grading, self._options.only
        self._is_planned = self._is_using = False
        for event in events:
            match event:
                case Planned():
                    grading.plan = event.checks
                    grading.checks = [c for c in event.checks if not only or c.id in only]
                    if lost := grading.outcomes.keys() - {c.id for c in event.checks}:
                        grading.fault = f"{min(lost).partition('[')[0]}: {CHANGING_IDS}"
                        grading.outcomes = {}
                        return
                    grading.used_seeds |= event.used_seeds
                    self._by_id, self._is_planned = {c.id: c for c in event.checks}, True
                case Using():
                    self._is_using = True
                case Imported():
                    notes = grading.hidden_notes if event.after_hidden else grading.notes
                    notes.extend(event.notes)
                    self._resume = event.resume
                case Finished():
                    self._record(event.id, event.outcome)
                case Broken(is_machine_fault=True):
                    raise MachineError(event.message)
                case Broken():
                    grading.fault, grading.has_no_checks = event.message, event.has_no_checks
                case Ended(cause=Status.FAULT):
                    raise MachineError(KILLED)
                case Ended() if event.cause and not grading.fault:
                    self._record_early_end(event.cause)
            if isinstance(event, Planned | Finished):
                done, total = len(grading.outcomes), len(grading.checks)
                self._show(done / total, f"{grading.exercise.name}: {done} of {total} checks")
            if isinstance(event, Finished | Ended) and (
                left_out := self._totals.past_the_limit(grading.checks, grading.outcomes)
            ):
                grading.outcomes |= left_out
                return

    def _record(self, id: str, outcome: Outcome) -> None:
        if outcome.is_machine_fault and outcome.status == Status.FAULT:
            raise MachineError(outcome.message)
        if outcome.is_machine_fault and self._may_doubt:
            self.was_in_doubt = True
            raise MachineError(KILLED)
        outcome.is_machine_fault = self._is_using = False
        self._totals.add(self._by_id[id], outcome)
        self.grading.outcomes[id] = outcome
        self.grading.used_seeds |= outcome.used_seeds

    def _record_early_end(self, cause: Status) -> None:
        grading = self.grading
        due = next((check for check in grading.checks if check.id not in grading.outcomes), None)
        if not self._is_planned:
            folder = grading.exercise.folder
            grading.fault = f"{folder}: the process ended while loading the checks."
        elif due and self._is_using:
            what = "ran out of time" if cause == Status.TIMEOUT else "crashed"
            message = f"The check {what} on a value from your code. Is that value far too large?"
            outcome = Outcome(cause, message=message, behaviour=message)
            outcome.is_machine_fault = cause == Status.ERROR  # memory may have been short
            self._record(due.id, outcome)
        elif due:
            message = f"{due.test} ended its own process before it used the student's code."
            self._record(due.id, Outcome(Status.FAULT, message=message))
