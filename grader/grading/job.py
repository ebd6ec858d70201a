"""Run one job to its end. If a process ends early, a new one runs the remaining checks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from grader.model.course import Exercise
from grader.model.jobs import (
    Broken,
    Check,
    Ended,
    Finished,
    Imported,
    Job,
    JobEvent,
    JobOptions,
    Outcome,
    Planned,
    ResumeState,
    Using,
)
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.util.terminal import ShowProgress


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

    def failures(self) -> dict[str, Outcome]:
        return {id: each for id, each in self.outcomes.items() if each.status != Status.PASSED}


def run_to_the_end(
    exercise: Exercise,
    sources: Sources,
    events_of: Callable[[Job], Iterator[JobEvent]],
    options: JobOptions,
    show: ShowProgress,
) -> Grading:
    grading = Grading(exercise, sources, fault=exercise.fault or sources.unreadable)
    grading.is_machine_fault = not exercise.fault and sources.unreadable is not None
    is_empty = not sources.origins
    resume = ResumeState()
    while not grading.fault:
        settled = {id: outcome.status for id, outcome in grading.outcomes.items()}
        job = Job(exercise, None if is_empty else sources, options, settled, resume)
        is_using = is_planned = False
        for event in events_of(job):
            match event:
                case Planned():
                    grading.checks, is_planned = event.checks, True
                    grading.used_seeds |= event.used_seeds
                    if options.only:
                        grading.checks = [c for c in event.checks if c.id in options.only]
                case Using():
                    is_using = True
                case Imported():
                    (grading.hidden_notes if event.after_hidden else grading.notes).extend(
                        event.notes
                    )
                    resume = event.resume
                case Finished():
                    grading.outcomes[event.id], is_using = event.outcome, False
                    grading.used_seeds |= event.outcome.used_seeds
                case Broken():
                    grading.fault, grading.has_no_checks = event.message, event.has_no_checks
                case Ended() if event.cause and not grading.fault:
                    _record_early_end(grading, event.cause, is_planned, is_using)
            if isinstance(event, Planned | Finished):
                done, total = len(grading.outcomes), len(grading.checks)
                show(done / total, f"{exercise.name}: {done} of {total} checks")
        if is_empty and not grading.fault:
            cause = "\n".join(dict.fromkeys(sources.absent.values()))
            grading.outcomes = {
                c.id: Outcome(Status.MISSING, message=cause) for c in grading.checks
            }
        if len(grading.outcomes) == len(grading.checks) or (
            options.stop_at_first_failure and grading.failures()
        ):
            break
    return grading


def _record_early_end(grading: Grading, cause: Status, is_planned: bool, is_using: bool) -> None:
    due = next((check for check in grading.checks if check.id not in grading.outcomes), None)
    if not is_planned:
        grading.fault = f"{grading.exercise.folder}: the process ended while loading the checks."
    elif due and is_using:
        what = "ran out of time" if cause == Status.TIMEOUT else "crashed"
        message = f"The check {what} on a value from your code. Is that value far too large?"
        grading.outcomes[due.id] = Outcome(cause, message=message, behaviour=message)
    elif due:
        message = f"{due.test} ended its own process before it used the student's code."
        grading.outcomes[due.id] = Outcome(Status.FAULT, message=message)
