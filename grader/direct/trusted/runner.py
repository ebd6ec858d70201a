"""Collect an exercise's direct checks against its model answer, and run them for a job."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from grader.direct.trusted.notebook_run import NotebookRun
from grader.direct.trusted.process import DirectProcess, Stopped
from grader.explaining.words.stops import action_of, stop_on_import
from grader.model.course import is_hidden
from grader.model.direct_files import files_for, second_run_files
from grader.model.jobs import DirectPlan, Job, JobEvent, Using
from grader.model.limits import IMPORT_PROBLEMS, IMPORT_RESTARTS
from grader.model.notebooks import places
from grader.model.outcomes import CHANGING_IDS, Check, Collected, ImportProblem, Outcome
from grader.model.seeds import derive_seeds, direct_secret
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.model.visibility import stored_plan
from grader.running.shared.blame import Answer
from grader.running.shared.messages import Done, Run, Start, safe_outcome, safe_text, without_blame
from grader.running.shared.plan import cases_of, file_of, renamed_cases
from grader.running.shared.sequence import Tell
from grader.sandbox.launch import Launcher
from grader.sandbox.watchdog import Allowance
from grader.util import chance
from grader.util.errors import CourseError
from grader.util.files import write_files
from grader.util.text import labelled

_WITHOUT_A_REFERENCE = (
    "There is no reference answer, so the direct checks were collected against the stub."
)


class _Group(Enum):
    """The checks that share a process."""

    VISIBLE = auto()
    HIDDEN = auto()
    IN_NOTEBOOK = auto()  # both kinds, since a notebook runs only once


class DirectRunner:
    """Runs the checks of `files` in confined processes: the visible ones, then the hidden ones.

    The files are the direct ones or, for a second run, the guarded ones.
    """

    can_go_on = True

    def __init__(
        self, first: Job, launcher: Launcher, secret: str, emit: Callable[[JobEvent], None]
    ) -> None:
        assert first.model_answer
        exercise = self._exercise = first.exercise
        self._launcher, self._secret, self._emit = launcher, secret, emit
        self._model, self._second_run = first.model_answer, first.options.second_run
        wanted = self._second_run is None
        self.files = [file for file in exercise.check_files() if exercise.is_direct(file) == wanted]
        names = {file: file.relative_to(exercise.folder).as_posix() for file in self.files}
        in_notebook = [name for file, name in names.items() if places.has_the_marker(file)]
        self._groups: dict[_Group, list[str]] = {}
        self._group_of: dict[str, _Group] = {}
        for name in names.values():
            group = _Group.HIDDEN if is_hidden(name) else _Group.VISIBLE
            group = self._group_of[name] = _Group.IN_NOTEBOOK if name in in_notebook else group
            self._groups.setdefault(group, []).append(name)
        self.plan: Sequence[Check] = ()  # set once the guarded checks are collected too
        self._course_files = cache(self._read_course_files)
        self._compiled: dict[_Group, dict[str, bytes]] = {}
        self._expected = {file: stub.kinds for file, stub in first.stubs.items()}
        self._planned: list[str] = []
        self._ids_may_vary = self._second_run is not None
        self._jobs = 0
        self._process: DirectProcess | None = None
        self._group = _Group.VISIBLE  # of the running process
        self._ids: list[str] = []
        self._renamed: dict[str, str] = {}  # the id there of a planned check, if that differs
        # The rest is about the current job.
        self._sources = self._model
        self._tell: Tell
        self._used_seeds = self._import_met_a_limit = False
        self._stops: list[tuple[str, int]] = []
        self._problems: list[ImportProblem] = []
        self._unloadable: dict[str, Outcome] = {}  # by file of checks
        self._from_notebook: dict[str, Outcome] | None = None  # by check

    def collect(self) -> DirectPlan:
        """Return the checks, which never depend on a student's code. Raises CourseError."""
        if kept := stored_plan(self._exercise):
            checks = list(filter(self._is_known, kept.checks))
        else:
            checks = [check for group in self._groups for check in self._collect(group)]
        self._planned = [check.id for check in checks]
        # A stored plan may have been made with another secret.
        self._ids_may_vary = kept.used_seeds if kept else self._used_seeds
        return DirectPlan(checks=checks, used_seeds=self._ids_may_vary)

    @contextmanager
    def working_on(self, job: Job, tell: Tell) -> Iterator[None]:
        assert job.sources
        self._jobs += 1
        if second := job.options.second_run:
            self._second_run, self._planned = second, [check.id for check in second.plan]
            self.plan = second.plan
            # Compiling the checks ahead costs a process, so it is not done for a single job.
            for group in self._groups if self._jobs == 2 else ():
                with suppress(CourseError):
                    self._collect(group)
        self._sources, self._tell = job.sources, tell
        self._used_seeds = self._import_met_a_limit = False
        self._stops, self._problems, self._unloadable = [], [], {}
        self._from_notebook = None
        try:
            yield
        finally:
            self._close()

    def run(self, check: Check, following: Check | None) -> Outcome:
        self._emit(Using())
        file = file_of(check.id)
        if self._group_of[file] is _Group.IN_NOTEBOOK and self._from_notebook is None:
            self._from_notebook = self._run_notebook(file)
        outcome = (self._from_notebook or {}).get(check.id)
        if outcome is None:
            process = self._process_for(file)
            outcome = self._run_in(process, check, following) if process else self._unloadable[file]
        return replace(outcome, used_seeds=self._used_seeds)

    def _run_notebook(self, file: str) -> dict[str, Outcome]:
        """Start again after each line that ends the process, and leave that line out."""
        run = NotebookRun(self.plan, self._run_in)
        while process := self._process_for(file):
            try:
                if run.reaches_the_end(process):
                    break
            except Stopped as stopped:
                self._note_stop(process, stopped, self._groups[_Group.IN_NOTEBOOK])
            finally:
                self._tell_problems(process)
        return run.outcomes

    def _run_in(self, process: DirectProcess, check: Check, following: Check | None) -> Outcome:
        claimed = self._ask(process, check, following)
        self._tell_problems(process)
        outcome = safe_outcome(claimed, self._sources)
        outcome.output, outcome.cpu_seconds = process.output.text(), claimed.cpu_seconds
        if claimed.call_output is not None:
            outcome.output = safe_text(claimed.call_output)
        lacks_a_name = outcome.status == Status.MISSING or outcome.import_failure is not None
        outcome.met_a_limit = claimed.met_a_limit or (lacks_a_name and self._import_met_a_limit)
        hangs = (p for p in self._problems if p.trace and p.trace[0][:2] in self._stops)
        if claimed.status == Status.FAULT:
            outcome.suspicion = self._as_in_the_course(claimed.message)
            outcome.message = outcome.behaviour = without_blame(claimed).message
        elif self._has_other_cases(check):
            outcome.suspicion = f"{check.test}: {CHANGING_IDS}"
        elif outcome.status == Status.MISSING and (cause := next(hangs, None)):
            # The process cannot know why it was told to stop before that name.
            outcome.status, outcome.message = Status.ERROR, cause.message
            outcome.cause = cause.cause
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
            seed = chance.answer_seed(check.id, is_direct=check.direct)
            request = Run(self._id_of(check) or check.id, self._id_of(following), seed=seed)
            done = process.ask(request, Done, allowance)
            outcome = done.outcome
            if done.is_spent:
                outcome = outcome and replace(outcome, met_a_limit=True)
                process.close()
        except Stopped as stopped:
            call, status = process.last_call or None, stopped.stop.status
            message = f"{labelled('call', call)}\n{stopped.message}" if call else stopped.message
            behaviour = f"{call} {status}" if call else message
            outcome = Outcome(status, message=message, call=call, behaviour=behaviour)
            outcome.call_output = process.last_call_output
            outcome.met_a_limit = stopped.stop.is_a_limit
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

    def _process_for(self, file: str) -> DirectProcess | None:
        """Return a process that has collected `file`, or None if loading it never ends."""
        group = self._group_of[file]
        if self._process and self._process.is_alive and self._group is group:
            return None if file in self._unloadable else self._process
        while file not in self._unloadable:
            files = [each for each in self._groups[group] if each not in self._unloadable]
            process = self._launch(group, files, self._sources, self._stops)
            try:
                self._ids = process.collect().ids
                self._renamed = renamed_cases(self._planned, self._ids, by_place=self._ids_may_vary)
                return process
            except Stopped as stopped:
                self._note_stop(process, stopped, files)
            finally:
                self._tell_problems(process)
        return None

    def _note_stop(self, process: DirectProcess, stopped: Stopped, files: list[str]) -> None:
        step = process.step
        self._import_met_a_limit |= stopped.stop.is_a_limit
        if step and step not in self._stops and len(self._stops) < IMPORT_RESTARTS:
            self._stops.append(step)
            self._tell_problem(stop_on_import(self._sources, step, stopped.stop, stopped.trace))
            return
        message = f"This happened while the checks were being loaded.\n{stopped.message}"
        outcome = Outcome(stopped.stop.status, message=message, behaviour=message)
        outcome.met_a_limit = stopped.stop.is_a_limit
        is_in_a_file = process.check_file and not step and self._group is not _Group.IN_NOTEBOOK
        culprits = [process.check_file] if is_in_a_file else files
        self._unloadable |= dict.fromkeys(culprits, outcome)

    def _tell_problems(self, process: DirectProcess) -> None:
        while process.problems:
            problem = process.problems.pop(0)
            self._import_met_a_limit |= problem.kind == MemoryError.__name__
            self._tell_problem(problem.explained(self._sources))

    def _tell_problem(self, problem: ImportProblem) -> None:
        if problem not in self._problems and len(self._problems) < IMPORT_PROBLEMS:
            self._problems.append(problem)
            self._tell([problem.note], None)

    def _collect(self, group: _Group) -> list[Collected]:
        is_the_stub = not self._exercise.solution.is_dir()
        process = self._launch(group, self._groups[group], self._model, [], is_the_stub)
        try:
            ready = process.collect()
            self._compiled[group], fault = ready.compiled, self._as_in_the_course(ready.fault)
        except Stopped as stopped:
            place = self._exercise.folder / process.check_file
            fault = f"{place} could not be loaded, as the answer {action_of(stopped.stop)}."
        finally:
            self._close()
        if fault:
            raise CourseError(f"{fault}\n{_WITHOUT_A_REFERENCE}" if is_the_stub else fault)
        return list(filter(self._is_known, ready.checks))

    def _launch(
        self,
        group: _Group,
        files: list[str],
        sources: Sources,
        stops: list[tuple[str, int]],
        is_the_stub: bool | None = None,
    ) -> DirectProcess:
        self._close()
        exercise, folders = self._exercise, self._launcher.folders
        course, top = self._course_files(group), f"{exercise.name}/"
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
            exercise.dialogues,
        )
        start = Start(exercise.name, answer, files, list(stops), folders.scratch, is_the_stub)
        start.compiled = self._compiled.get(group, {})
        secret = self._secret
        if not (self._second_run and self._second_run.has_real_seeds):
            secret = direct_secret(secret, f"{exercise.name}:{group is not _Group.VISIBLE}")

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

    def _read_course_files(self, group: _Group) -> dict[str, bytes]:
        files = self._groups[group]
        if self._second_run:
            return second_run_files(self._exercise, any(map(is_hidden, files)))
        if group is _Group.IN_NOTEBOOK and (self._exercise.folder / places.SETUP).is_file():
            files = [*files, places.SETUP]
        return files_for(self._exercise, files)

    def _is_known(self, check: Collected) -> bool:
        return any(file_of(check.id) in files for files in self._groups.values())

    def _as_in_the_course(self, text: str) -> str:
        """Name the course's own files, and not their temporary copies."""
        real = os.fspath(self._exercise.folder.parent)
        return safe_text(text.replace(self._launcher.folders.code, real))
