"""Collect an exercise's direct checks against its model answer, and run them for a job."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.check_process.direct.process import MOST_PROBLEMS, DirectProcess, Stopped
from grader.checking.blame import Answer
from grader.checking.messages import Done, Run, Start, safe_outcome, safe_text, without_blame
from grader.checking.plan import cases_of, file_of, renamed_cases
from grader.checking.sequence import Tell
from grader.checking.stubs import stub_names
from grader.explain.errors import import_problem, stopped_import
from grader.explain.stops import action_of
from grader.model.course import is_hidden
from grader.model.direct_files import files_for
from grader.model.jobs import DirectPlan, Job, JobEvent, Using
from grader.model.outcomes import CHANGING_IDS, Check, Collected, ImportProblem, Outcome
from grader.model.seeds import derive_seeds, direct_secret
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.model.visibility import DIRECT_PLAN_FILE
from grader.sandbox.launch import Launcher
from grader.sandbox.watchdog import Allowance
from grader.util import stored
from grader.util.errors import CourseError
from grader.util.files import write_files

_MOST_RESTARTS = 4
_WITHOUT_A_REFERENCE = (
    "There is no reference answer, so the direct checks were collected against the stub."
)


class Group(NamedTuple):
    """The files that share a process. Visible checks must not see what hidden ones get."""

    hidden: bool
    direct: bool  # False for guarded files that are run as plain pytest


class DirectRunner:
    """Runs the checks of `files` in confined processes, one group at a time."""

    can_go_on = True

    def __init__(
        self, first: Job, launcher: Launcher, secret: str, emit: Callable[[JobEvent], None]
    ) -> None:
        assert first.model_answer
        exercise = self._exercise = first.exercise
        self._launcher, self._secret, self._emit = launcher, secret, emit
        self._model, self._has_reference = first.model_answer, exercise.solution.is_dir()
        is_plain = first.options.as_plain_pytest
        self.files = [f for f in exercise.check_files() if is_plain or exercise.is_direct(f)]
        self._groups: dict[Group, list[str]] = {}
        for file in self.files:
            name = file.relative_to(exercise.folder).as_posix()
            self._groups.setdefault(self._group_of(name), []).append(name)
        self._course_files: dict[Group, dict[str, bytes]] = {}
        self._compiled: dict[Group, dict[str, bytes]] = {}
        self._expected = {file: stub_names(stub) for file, stub in exercise.python_files.items()}
        self._plan = DirectPlan(checks=[])
        self._process: DirectProcess | None = None
        self._group: Group | None = None
        self._ids: list[str] = []
        self._renamed: dict[str, str] = {}  # the id there of a planned check, if that differs
        self._used_seeds = False
        self._sources = self._model
        self._tell: Tell
        self._stops: list[tuple[str, int]] = []
        self._problems: list[ImportProblem] = []
        self._unloadable: dict[str, Outcome] = {}  # by file of checks

    def collect(self) -> DirectPlan:
        """Return the checks, which never depend on a student's code. Raises CourseError."""
        kept = self._stored_plan()
        checks = [c for c in kept.checks if self._is_known(c)] if kept else []
        for group, files in self._groups.items():
            self._course_files[group] = files_for(self._exercise, files)
            if not (kept and group.direct):
                checks += self._collect(group)
        used_seeds = self._used_seeds or bool(kept and kept.used_seeds)
        self._plan = DirectPlan(checks=checks, used_seeds=used_seeds)
        return self._plan

    @contextmanager
    def working_on(self, job: Job, tell: Tell) -> Iterator[None]:
        assert job.sources
        self._sources, self._tell = job.sources, tell
        self._stops, self._problems, self._unloadable = [], [], {}  # those of the last student
        try:
            yield
        finally:
            self._close()

    def run(self, check: Check, following: Check | None) -> Outcome:
        self._emit(Using())
        self._used_seeds, file = False, file_of(check.id)
        process = self._process_for(file)
        if process is None:
            return replace(self._unloadable[file])
        claimed = self._ask(process, check, following)
        self._tell_problems(process)
        outcome = safe_outcome(claimed, self._sources)
        outcome.output, outcome.cpu_seconds = process.output.text(), claimed.cpu_seconds
        if claimed.call_output is not None:
            outcome.output = safe_text(claimed.call_output)
        outcome.used_seeds = self._used_seeds
        if claimed.status == Status.FAULT:
            return self._course_fault(check) or without_blame(outcome)
        if self._has_other_cases(check) and (fault := self._course_fault(check)):
            return fault
        hangs = (p for p in self._problems if p.trace and p.trace[0][:2] in self._stops)
        if outcome.status == Status.MISSING and (cause := next(hangs, None)):
            # The process cannot know why it was told to stop before that name.
            outcome.status, outcome.message = Status.ERROR, cause.message
            outcome.file, outcome.line, _ = cause.trace[-1]
        return outcome

    def leave_out(self, check: Check, following: Check | None) -> None:
        if self._process and self._process.is_alive and (id := self._id_of(check)):
            with suppress(Stopped):
                request = Run(id, self._id_of(following), is_left_out=True)
                self._process.ask(request, Done, Allowance(check.cpu_seconds))

    def _ask(self, process: DirectProcess, check: Check, following: Check | None) -> Outcome:
        allowance = Allowance(check.cpu_seconds)
        try:
            request = Run(self._id_of(check) or check.id, self._id_of(following))
            done = process.ask(request, Done, allowance)
            outcome = done.outcome
            if done.is_spent:
                process.close()
        except Stopped as stopped:
            call, status = process.last_call or None, stopped.stop.status
            message = f"{'call:':<10}{call}\n{stopped.message}" if call else stopped.message
            behaviour = f"{call} {status}" if call else message
            outcome = Outcome(status, message=message, call=call, behaviour=behaviour)
            outcome.call_output = process.last_call_output
            if stopped.trace:
                outcome.file, outcome.line, _ = stopped.trace[-1]
        outcome = outcome or Outcome(Status.ERROR, message="The check reported no result.")
        outcome.cpu_seconds = allowance.cpu
        return outcome

    def _id_of(self, check: Check | None) -> str | None:
        """Return a check's id in the running process, or None if that process lacks the check."""
        id = check and self._renamed.get(check.id, check.id)
        return id if id in self._ids else None

    def _has_other_cases(self, check: Check) -> bool:
        """Tell whether the process has enough cases of a test, but not this one."""
        return not self._id_of(check) and len(cases_of(check.test, self._ids)) >= check.cases

    def _take_ids(self, process: DirectProcess) -> None:
        self._ids = process.collect().ids
        planned = [check.id for check in self._plan.checks]
        # A stored plan may have been made with another secret, so its cases go by their place.
        self._renamed = renamed_cases(planned, self._ids, by_place=self._plan.used_seeds)

    def _process_for(self, file: str) -> DirectProcess | None:
        """Return a process that has collected `file`, or None if loading it never ends."""
        group = self._group_of(file)
        if self._process and self._process.is_alive and self._group == group:
            return None if file in self._unloadable else self._process
        while file not in self._unloadable:
            files = [each for each in self._groups[group] if each not in self._unloadable]
            process = self._launch(group, files, self._sources, self._stops)
            try:
                self._take_ids(process)
                return process
            except Stopped as stopped:
                self._note_stop(process, stopped, files)
            finally:
                self._tell_problems(process)
        return None

    def _note_stop(self, process: DirectProcess, stopped: Stopped, files: list[str]) -> None:
        step = process.step
        if step and step not in self._stops and len(self._stops) < _MOST_RESTARTS:
            self._stops.append(step)
            trace = [(*step, ""), *(line for line in stopped.trace if line[:2] != step)]
            action = f"{action_of(stopped.stop)} on import"
            self._tell_problem(stopped_import(self._sources, step[0], action, trace))
            return
        message = f"This happened while the checks were being loaded.\n{stopped.message}"
        outcome = Outcome(stopped.stop.status, message=message, behaviour=message)
        culprits = [process.check_file] if process.check_file and not step else files
        self._unloadable |= dict.fromkeys(culprits, outcome)

    def _tell_problems(self, process: DirectProcess) -> None:
        while process.problems:
            p = process.problems.pop(0)
            self._tell_problem(
                import_problem(self._sources, p.file, p.kind, p.text, p.trace, p.column, p.scene)
            )

    def _tell_problem(self, problem: ImportProblem) -> None:
        if problem not in self._problems and len(self._problems) < MOST_PROBLEMS:
            self._problems.append(problem)
            self._tell([problem.note], None)

    def _course_fault(self, check: Check) -> Outcome | None:
        """Return a fault only if the check is broken for the reference answer too."""
        if not self._has_reference:
            return None  # a stub may fail any check in any way
        group = self._group_of(file_of(check.id))
        process = self._launch(group, [file_of(check.id)], self._model, [])
        try:
            self._take_ids(process)
            if self._has_other_cases(check):
                return Outcome(Status.FAULT, message=f"{check.test}: {CHANGING_IDS}")
            outcome = self._ask(process, check, None)
        except Stopped:
            return None
        finally:
            self._close()
        if outcome.status == Status.FAULT:
            return Outcome(Status.FAULT, message=self._as_in_the_course(outcome.message))
        return None

    def _collect(self, group: Group) -> list[Collected]:
        files = self._groups[group]
        process = self._launch(group, files, self._model, [], not self._has_reference)
        try:
            ready = process.collect()
            fault = self._as_in_the_course(ready.fault)
        except Stopped as stopped:
            place = self._exercise.folder / process.check_file
            fault = f"{place} could not be loaded, as the answer {action_of(stopped.stop)}."
        finally:
            self._close()
        if fault:
            raise CourseError(fault if self._has_reference else f"{fault}\n{_WITHOUT_A_REFERENCE}")
        self._compiled[group] = ready.compiled
        return [check for check in ready.checks if self._is_known(check)]

    def _launch(
        self,
        group: Group,
        files: list[str],
        sources: Sources,
        stops: list[tuple[str, int]],
        is_the_stub: bool | None = None,
    ) -> DirectProcess:
        self._close()
        exercise, folders = self._exercise, self._launcher.folders
        course, top = self._course_files[group], f"{exercise.name}/"
        # A student's spare file must not stand in for the course's, or change how pytest works.
        taken = {Path(name).name for name in course if name.endswith(".py")} | {"conftest.py"}
        own = {
            file: content
            for file, content in sources.files.items()
            if file in sources.origins
            or not (top + file in course or file in (*taken, "__init__.py"))
        }
        answer = Answer(
            replace(sources, files=own),
            list(exercise.given),
            self._expected,
            exercise.cpu_seconds,
            exercise.memory_mb,
        )
        start = Start(exercise.name, answer, files, list(stops), folders.scratch, is_the_stub)
        start.compiled = self._compiled.get(group, {})
        secret = self._secret
        if group.direct:
            secret = direct_secret(secret, f"{exercise.name}:{group.hidden}")

        def seeds(purpose: str, count: int) -> list[int]:
            self._used_seeds = True
            return derive_seeds(secret, purpose, count)

        # Launch first. That ends every earlier student's process, which could read these files.
        self._process, self._group = DirectProcess(self._launcher, start, seeds), group
        folders.fill(course)
        write_files(folders.code, {top + file: content for file, content in own.items()})
        return self._process

    def _close(self) -> None:
        if self._process:
            self._process.close()
            self._launcher.folders.empty()
        self._process, self._ids = None, []

    def _stored_plan(self) -> DirectPlan | None:
        path = self._exercise.folder / DIRECT_PLAN_FILE
        try:
            return None if self._has_reference else stored.load(path, DirectPlan)
        except stored.NewerFormat as error:
            raise CourseError(str(error)) from None
        except stored.Damaged:
            raise CourseError(f"{path} is damaged. Get a new copy of the course.") from None

    def _group_of(self, file: str) -> Group:
        return Group(is_hidden(file), self._exercise.is_direct(self._exercise.folder / file))

    def _is_known(self, check: Collected) -> bool:
        return any(file_of(check.id) in files for files in self._groups.values())

    def _as_in_the_course(self, text: str) -> str:
        """Name the course's own files, and not their temporary copies."""
        real = os.fspath(self._exercise.folder.parent)
        return safe_text(text.replace(self._launcher.folders.code, real))
