"""Collect an exercise's checks, guarded and direct, and make one plan of them."""

from __future__ import annotations

import io
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pytest

from grader.direct.trusted.runner import DirectRunner
from grader.explaining.words.abort import USE_DIRECT
from grader.guarded.trusted import denials, guards
from grader.guarded.trusted.backend import GuardedBackend
from grader.guarded.trusted.imports import ImportHook
from grader.guarded.trusted.names import StudentNames, too_early
from grader.guarded.trusted.patches import Patches
from grader.guarded.trusted.placeholders import Placeholder
from grader.guarded.trusted.runner import Runner
from grader.model import backends
from grader.model.course import Exercise
from grader.model.jobs import Broken, Job, JobEvent, Planned
from grader.model.machine import cause_of
from grader.model.outcomes import Check
from grader.running.shared import determinism, items, session
from grader.running.shared.plan import make_plan
from grader.running.shared.sequence import CheckRunner, run_in_order
from grader.running.shared.text_checks import Dialogues
from grader.sandbox import CHECKS_FOLDER
from grader.sandbox.launch import Launcher
from grader.util import chance
from grader.util.errors import CourseError
from grader.util.text import printable

Grade = Callable[[Job], None]


class Checks:
    """One exercise's checks. `first` is the job for which they are collected."""

    def __init__(
        self,
        first: Job,
        launcher: Launcher,
        direct_launcher: Launcher | None,
        secret: str,
        emit: Callable[[JobEvent], None],
    ) -> None:
        self._exercise, self._launcher, self._emit = first.exercise, launcher, emit
        self._secret, self._stubs = secret, first.stubs
        self._guarded: Runner | None = None
        self._is_second_run = first.options.second_run is not None
        self._direct = direct_launcher and DirectRunner(first, direct_launcher, secret, emit)

    @property
    def need_a_fork(self) -> bool:
        """Guarded checks run in this process, and could leave something for the next student."""
        return self._guarded is not None

    @property
    def are_as_new(self) -> bool:
        """Tell whether this process can grade the next student too, after a job has ended."""
        return self._guarded is not None and self._guarded.is_as_new

    def collect(self, serve: Callable[[Grade], None]) -> None:
        """Collect the checks, then call `serve` with a function that does a job."""
        direct = self._direct.files if self._direct else []
        guarded = [file for file in self._exercise.check_files() if file not in direct]
        try:
            if self._direct and self._is_second_run:
                serve(partial(self._run_again, self._direct))
            elif guarded:
                self._collect_guarded(guarded, lambda found: serve(self._plan(found)))
            else:
                serve(self._plan([]))
        except CourseError as error:
            broken = Broken(printable(str(error)), has_no_checks=isinstance(error, _NoChecks))
            serve(lambda job: self._emit(broken))

    def _collect_guarded(
        self, files: list[Path], go_on: Callable[[list[pytest.Item]], None]
    ) -> None:
        exercise, launcher, folder = self._exercise, self._launcher, self._exercise.folder
        sys.dont_write_bytecode = True  # grading never changes the course
        first = (folder / each for each in exercise.pythonpath)
        sys.path[:0] = map(str, (*first, folder, *session.helper_folders(folder)))
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = printed = io.StringIO()
        names = StudentNames(exercise, self._stubs)
        patches = Patches(names)
        backend = backends.current = GuardedBackend(exercise, self._secret)
        guard = guards.install(names)
        determinism.install(os.path.join(launcher.folders.root, CHECKS_FOLDER))
        chance.seed(0)
        os.chdir(folder)
        collector = _Collector(names, go_on)
        self._guarded = Runner(exercise, launcher, names, patches, backend, self._emit)
        dialogues = Dialogues((*exercise.files, *exercise.given), exercise.dialogues)
        plugins: list[object] = [collector, self._guarded, dialogues, *filter(None, [guard])]
        session.run_pytest(folder, files, launcher.folders.work, plugins)
        if collector.error:
            raise collector.error
        if not collector.has_gone_on:
            faults = [*names.faults, *collector.faults, printed.getvalue().strip()[-2000:]]
            raise CourseError(faults[0]) if faults[0] else _NoChecks(exercise)

    def _plan(self, found: list[pytest.Item]) -> Grade:
        exercise, by_id = self._exercise, items.identify(found)
        guarded = [items.describe(id, item, exercise.cpu_seconds) for id, item in by_id.items()]
        direct = self._direct.collect() if self._direct else None
        plan = make_plan(exercise, [*guarded, *(direct.checks if direct else [])])
        if not plan:
            raise _NoChecks(exercise)
        if self._direct:
            self._direct.plan = plan
        used_seeds = bool(direct and direct.used_seeds)
        if self._guarded:
            used_seeds |= self._guarded.backend.used_seeds
            if own := [(check, by_id[check.id]) for check in plan if check.id in by_id]:
                self._guarded.prepare(own)

        def runner_of(id: str) -> CheckRunner:
            runner = self._guarded if id in by_id else self._direct
            assert runner
            return runner

        def do(job: Job) -> None:
            self._emit(Planned(plan, used_seeds, None if job.sources else direct))
            if job.sources:
                self._run(job, plan, runner_of)

        return do

    def _run_again(self, runner: DirectRunner, job: Job) -> None:
        assert job.options.second_run
        plan = list(job.options.second_run.plan)
        self._emit(Planned(plan, False))
        self._run(job, plan, lambda id: runner)

    def _run(self, job: Job, plan: list[Check], runner_of: Callable[[str], CheckRunner]) -> None:
        try:
            run_in_order(job, plan, runner_of, self._emit)
        except OSError as error:
            self._emit(Broken(printable(cause_of(error) or ""), is_machine_fault=True))
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{os.path.basename(where.filename)} line {where.lineno}"
            self._emit(Broken(printable(f"The grader failed: {error!r} ({place}).")))


class _NoChecks(CourseError):
    def __init__(self, exercise: Exercise) -> None:
        super().__init__(
            f"{exercise.folder} has no checks. Add a function named test_... to a file named "
            "test_*.py, there or in hidden/."
        )


class _Collector:
    """A pytest plugin that passes the guarded checks to `go_on` instead of running them."""

    def __init__(self, names: StudentNames, go_on: Callable[[list[pytest.Item]], None]) -> None:
        self.faults: list[str] = []
        self.has_gone_on = False
        self.error: Exception | None = None  # what `go_on` raised, which pytest would swallow
        self._names, self._go_on = names, go_on

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        ImportHook(self._names).install()  # now, to come before pytest's own import hook
        session.explain_asserts_in(session.helper_folders(self._names.exercise.folder))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[pytest.Item] | None:
        return [] if type(obj) is Placeholder else None

    def pytest_exception_interact(
        self, node: pytest.Collector, call: pytest.CallInfo[object]
    ) -> None:
        if call.when == "collect" and call.excinfo:
            self._note(node.path, call.excinfo.value)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Iterator[None]:
        try:
            return (yield)
        except BaseException as error:
            self._note(self._names.exercise.folder, error)
            raise

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not (self.faults or self._names.faults or session.testsfailed):
            self.has_gone_on = True
            try:
                self._go_on(session.items)
            except Exception as error:
                self.error = error
        return True

    def _note(self, file: Path, error: BaseException) -> None:
        fault = session.collection_fault(file, error, self._names.course)
        cause = session.real_cause(error)
        # Built-in code rejects a placeholder without asking it, and names only its class.
        if isinstance(cause, TypeError) and Placeholder.__name__ in str(cause):
            why = too_early("A name from the student's file is used")
            fault += f"\n{why} {USE_DIRECT}"
        self.faults.append(fault + denials.advice_for(cause))
