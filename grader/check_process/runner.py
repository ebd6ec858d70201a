"""Run the planned checks on one student's code, and report how each went."""

from __future__ import annotations

import math
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Generator
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import pytest
import pytest_timeout

from grader.check_process.backend import GuardedBackend
from grader.check_process.binding import Binder
from grader.check_process.check_timer import when_time_is_up
from grader.check_process.connection.log import CheckLog
from grader.check_process.connection.student_code import StudentCode
from grader.check_process.names import StudentNames
from grader.check_process.output import KeptOutput
from grader.check_process.patches import Patches
from grader.check_process.placeholders import Placeholder
from grader.check_process.plan import Plan
from grader.check_process.transcript import explain_failure
from grader.explain.abort import Abort
from grader.explain.evidence import Comparison
from grader.model.course import Exercise
from grader.model.jobs import (
    Check,
    Finished,
    Imported,
    Job,
    JobEvent,
    Outcome,
    ResumeState,
    Using,
)
from grader.model.limits import MIB
from grader.model.statuses import Status
from grader.remote.proxies import is_remote
from grader.sandbox.launch import Launcher
from grader.util.system import CAN_FORK
from grader.util.text import printable

# A check's own code gets this long, on top of what the student's may take.
_OWN_SECONDS = 60
_OWN_MEMORY_BYTES = 3072 * MIB


class Runner:
    """Runs one exercise's checks for a job, and sends each outcome to the engine.

    It is also a pytest plugin, so that it sees each failure as an exception and not as text.
    """

    def __init__(
        self,
        exercise: Exercise,
        launcher: Launcher,
        names: StudentNames,
        patches: Patches,
        backend: GuardedBackend,
        emit: Callable[[JobEvent], None],
    ) -> None:
        self.backend = backend
        self._exercise, self._launcher, self._emit = exercise, launcher, emit
        self._names, self._patches = names, patches
        self._binder = Binder(names)
        self._given = exercise.read(exercise.given)
        self._plan: Plan = []
        self._student: StudentCode
        self._failure: Outcome | None = None
        self._comparison: Comparison | None = None
        self._is_blocked = False
        self._fixtures_with_results: set[str] = set()  # shared ones that used the student's code
        self._needs_fresh_process = False
        self._unbound: str | None = None  # see `ResumeState.unbound_check`
        self._problems_told = 0
        self._after_hidden = False

    def prepare(self, plan: Plan) -> None:
        """Do what is the same for every student."""
        self._plan = plan
        modules = self._binder.course_modules()
        modules += [item.module for _, item in plan if isinstance(item, pytest.Function)]
        modules += filter(_is_conftest, plan[0][1].config.pluginmanager.get_plugins())
        modules = list(dict.fromkeys(modules))
        self._binder.find_placeholders(modules)
        self._patches.watch_modules_imported_by(modules)
        for check, item in plan:
            _ = item.location  # pytest caches it
            if not item.get_closest_marker("timeout"):
                item.add_marker(pytest.mark.timeout(4 * _OWN_SECONDS + 15 * check.cpu_seconds))

    def run(self, job: Job) -> None:
        if job.sources is None:
            return
        exercise = self._exercise
        student = StudentCode(
            self._launcher, job.sources, self._given, exercise.cpu_seconds, exercise.memory_mb
        )
        self._student = self._names.student = self.backend.student = student
        student.setup = self._patches.in_force
        student.stops, student.problems = list(job.resume.stops), list(job.resume.problems)
        self._unbound, self._problems_told = job.resume.unbound_check, len(student.problems)
        tempfile.tempdir = self._launcher.folders.scratch
        _limit_own_memory()
        try:
            self._run_due(job)
        finally:
            _limit_own_cpu(0)
            os.chdir(self._launcher.folders.root)  # Windows cannot remove a current folder
            student.close()

    def _run_due(self, job: Job) -> None:
        """Run checks until all are done, or until the rest need a fresh process."""
        statuses = dict(job.settled)
        self._after_hidden = any(check.hidden and check.id in statuses for check, _ in self._plan)
        due = [(check, item) for check, item in self._plan if check.id not in statuses]
        titles = {check.id: check.title for check, _ in self._plan}
        for (check, item), following in zip(due, [*(i for _, i in due[1:]), None], strict=True):
            outcome: Outcome | None
            if blocker := next(
                (id for id in check.requires if statuses[id] != Status.PASSED), None
            ):
                self._is_blocked = True  # pytest must still tear its shared fixtures down
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
                self._is_blocked = False
                outcome = Outcome(Status.BLOCKED, message=f"Waits for: {titles[blocker]}")
            elif (outcome := self._attempt(check, item, following)) is None:
                return
            statuses[check.id] = outcome.status
            self._emit(Finished(check.id, outcome))
            is_enough = job.options.stop_at_first_failure and outcome.status != Status.PASSED
            if is_enough or self._needs_fresh_process or self._student.has_filled_its_folder:
                return

    def _attempt(
        self, check: Check, item: pytest.Item, following: pytest.Item | None
    ) -> Outcome | None:
        """Run a check. Return None if the check must be tried again in a fresh process.

        The student's code must never cause a course fault. But it can break a later check,
        through a cached result, a lost object or a changed folder. So a fault counts only if it
        happens in a process where the student's code has not run before.
        """
        student = self._student
        ran_before = student.has_run
        try:
            outcome = self._run_one(check, item, following)
        except Exception as error:
            if not student.has_run:
                raise
            self._needs_fresh_process = True
            message = f"Your code kept the check from running ({type(error).__name__})."
            return None if ran_before else Outcome(Status.ERROR, message=message)
        is_stale = student.log.abort and student.log.abort.is_stale
        if (outcome.status == Status.FAULT or is_stale) and ran_before:
            return None
        if outcome.status == Status.FAULT and student.has_run and check.id != self._unbound:
            self._unbound = check.id
            self._tell_state([])
            return None
        return outcome

    def _run_one(self, check: Check, item: pytest.Item, following: pytest.Item | None) -> Outcome:
        student, output = self._student, KeptOutput()
        sys.stdout = sys.stderr = output.stream
        self._failure = self._comparison = None
        self.backend.pictures, self.backend.used_seeds = [], False
        _limit_own_cpu(_OWN_SECONDS + 5 * check.cpu_seconds)

        student.begin(check.cpu_seconds)
        os.chdir(student.folder)
        student.quiet_imports = True
        has_constants = False
        if check.id != self._unbound:
            has_constants = self._binder.bind() | self._bind_parameters(item)
        student.quiet_imports = False
        self._tell_problems()
        self._after_hidden |= check.hidden
        log = student.restart_log()
        fixtures = getattr(item, "fixturenames", ())
        log.used = has_constants or not self._fixtures_with_results.isdisjoint(fixtures)
        if log.used:
            self._emit(Using())
        else:
            student.before_next_use(lambda: self._emit(Using()))

        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)

        cpu_seconds = student.finish()
        self._tell_problems()
        if log.abort and not (self._failure and self._failure.status == log.abort.status):
            self._fail(log.abort, replace=True)
        outcome = self._failure or Outcome(Status.PASSED, 1.0)
        outcome.output = output.text()
        log.annotate(outcome)
        outcome.pictures, outcome.used_seeds = self.backend.pictures, self.backend.used_seeds
        outcome.metrics, outcome.cpu_seconds = _metrics(item), cpu_seconds
        return outcome

    def _bind_parameters(self, item: pytest.Item) -> bool:
        """Replace the placeholders among a check's parameters; return whether any is plain."""
        found = []

        def bound(value: Any) -> Any:
            if type(value) is Placeholder:
                found.append(self._binder.value_of(value))
                return found[-1]
            if type(value) in (list, tuple) and len(value) < 100:
                count = len(found)
                items = type(value)(map(bound, value))
                return items if len(found) > count else value
            return value

        parameters = getattr(getattr(item, "callspec", None), "params", {})
        for name, value in parameters.items():
            with suppress(RecursionError):
                parameters[name] = bound(value)
        return any(not is_remote(value) and type(value) is not Placeholder for value in found)

    def _tell_problems(self) -> None:
        student = self._student
        if new := student.problems[self._problems_told :]:
            self._problems_told = len(student.problems)
            self._tell_state([problem.note for problem in new])

    def _tell_state(self, notes: list[str]) -> None:
        """Give the engine what a fresh process would need in order to go on."""
        student = self._student
        resume = ResumeState(student.stops, student.problems, self._unbound)
        self._emit(Imported(notes, self._after_hidden, resume))

    def _fail(self, error: BaseException, *, replace: bool = False) -> None:
        if self._failure is None or replace:
            student = self._student
            self._failure = explain_failure(
                student.log.abort or error, student, self._names.course, self._comparison
            )

    # pytest's hooks.

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        if self._is_blocked:
            pytest.skip()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object]
    ) -> Generator[None, object, object]:
        log = self._student.log
        used_before, log.used = log.used, False
        try:
            return (yield)
        finally:
            if log.used and fixturedef.scope != "function":
                self._fixtures_with_results.add(fixturedef.argname)
            log.used |= used_before

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, object, object]:
        self._student.log.calls.clear()  # a fixture's calls are not what this check is about
        try:
            return (yield)
        except (KeyboardInterrupt, pytest.exit.Exception) as error:
            raise RuntimeError(f"the check ended with {type(error).__name__}") from None

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> None:
        self._comparison = op, left, right

    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        if call.excinfo and not self._is_blocked:
            self._fail(call.excinfo.value)
        outcome: Literal["failed", "passed"] = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, outcome, None, call.when)  # type: ignore[arg-type]

    @pytest.hookimpl(wrapper=True)
    def pytest_timeout_set_timer(
        self, settings: pytest_timeout.Settings
    ) -> Generator[None, object, object]:
        """Replace pytest-timeout's failure, because Hypothesis would try to shrink that one."""

        def time_is_up() -> None:
            log: CheckLog = self._student.log
            message = f"The check was still running after its limit of {settings.timeout:g} s."
            raise log.aborted(Abort(Status.TIMEOUT if log.used else Status.FAULT, message))

        is_set = yield
        if settings.method == "signal":
            when_time_is_up(settings.timeout or 0, time_is_up)
        return is_set


def _is_conftest(plugin: object) -> bool:
    return str(getattr(plugin, "__file__", "")).endswith("conftest.py")


def _metrics(item: pytest.Item) -> dict[str, float]:
    metrics: dict[str, float] = {}
    for name, value in item.user_properties:
        with suppress(OverflowError):
            if issubclass(type(value), Real | Decimal) and math.isfinite(value):  # type: ignore[arg-type]
                is_whole = type(value) is int and abs(value) < 2**53
                metrics[printable(str(name))] = value if is_whole else float(value)  # type: ignore[assignment, arg-type]
    return metrics


def _limit_own_cpu(seconds: float) -> None:
    """Set a CPU timer for this process.

    A plain value can keep a check busy inside C, as in `sum(range(10**18))`. Only a signal can
    end that.
    """
    if CAN_FORK:
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _limit_own_memory() -> None:
    if CAN_FORK:
        import resource
        import threading

        threading.stack_size(MIB)  # stacks count too, and a check may start a thousand threads
        with suppress(ValueError, OSError), open("/proc/self/statm", "rb") as sizes:
            most = int(sizes.read().split()[5]) * resource.getpagesize() + _OWN_MEMORY_BYTES
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))
