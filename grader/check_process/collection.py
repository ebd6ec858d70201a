"""Have pytest collect an exercise's checks, with no student's code and no outside settings."""

from __future__ import annotations

import io
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
import pytest_timeout

from grader.check_process import determinism, guards
from grader.check_process.backend import GuardedBackend
from grader.check_process.imports import ImportHook
from grader.check_process.names import StudentNames
from grader.check_process.patches import Patches
from grader.check_process.placeholders import Placeholder
from grader.check_process.plan import make_plan
from grader.check_process.runner import Runner
from grader.model import backends
from grader.model.course import Exercise
from grader.model.jobs import Broken, Job, JobEvent, Planned
from grader.model.machine import cause_of
from grader.sandbox.launch import Launcher
from grader.util.errors import CourseError
from grader.util.text import printable

Grade = Callable[[Job], None]

_UNUSED_PLUGINS = (
    "cacheprovider debugging doctest faulthandler pastebin setuponly "
    "setupplan stepwise terminal terminalprogress threadexception unraisableexception"
)


def with_checks(
    exercise: Exercise,
    launcher: Launcher,
    secret: str,
    emit: Callable[[JobEvent], None],
    serve: Callable[[Grade], None],
) -> None:
    """Collect the checks, then call `serve` with a function that does a job."""
    folder, shared = exercise.folder, exercise.folder.parent / "_shared"
    sys.dont_write_bytecode = True  # grading never changes the course
    sys.path[:0] = map(str, (folder, folder / "hidden", shared, shared / "hidden"))
    sys.stdin = io.StringIO()
    sys.stdout = sys.stderr = printed = io.StringIO()
    names = StudentNames(exercise)
    patches = Patches(names)
    backend = backends.current = GuardedBackend(exercise, secret)
    guard = guards.install(names)
    determinism.install(launcher.folders.root)
    os.chdir(folder)
    collector = _Collector(exercise, names, serve, emit)
    collector.runner = Runner(exercise, launcher, names, patches, backend, emit)

    files = exercise.check_files()
    if files:
        arguments = [
            *("-c", os.devnull, "--rootdir", str(folder), "--confcutdir", str(folder.parent)),
            *("--import-mode=importlib", "--capture=no", "-pgrader.markers"),
            *("--basetemp", os.path.join(launcher.folders.work, "pytest")),
            *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
            *([] if _mentions_logs(folder, shared) else ["-pno:logging"]),
            *map(str, files),
        ]
        pytest.main(
            arguments, plugins=[pytest_timeout, collector, collector.runner, *filter(None, [guard])]
        )
    if not collector.has_served:
        message = collector.faults[0] if collector.faults else printed.getvalue().strip()[-2000:]
        fault = names.faults[0] if names.faults else message or _no_checks(exercise)
        is_empty = not (names.faults or message)
        serve(lambda job: emit(Broken(printable(fault), has_no_checks=is_empty)))


def _mentions_logs(folder: Path, shared: Path) -> bool:
    """Tell whether the checks use `caplog`. Capturing logs is slow, so it is off otherwise."""
    files = (*folder.rglob("*.py"), *shared.rglob("*.py"), *folder.parent.glob("conftest.py"))
    return any(b"caplog" in file.read_bytes() for file in files if file.is_file())


def _no_checks(exercise: Exercise) -> str:
    return (
        f"{exercise.folder} has no checks. Add a function named test_... to a file named "
        "test_*.py, there or in hidden/."
    )


class _Collector:
    """A pytest plugin that hands the collected checks to the runner instead of running them."""

    runner: Runner

    def __init__(
        self,
        exercise: Exercise,
        names: StudentNames,
        serve: Callable[[Grade], None],
        emit: Callable[[JobEvent], None],
    ) -> None:
        self.faults: list[str] = []
        self.has_served = False
        self._exercise, self._names, self._serve, self._emit = exercise, names, serve, emit

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        ImportHook(self._names).install()  # now, to come before pytest's own import hook
        shared = self._exercise.folder.parent / "_shared"
        helpers = (self._exercise.folder / "hidden", shared, shared / "hidden")
        stems = {file.stem for folder in helpers for file in folder.glob("*.py")}
        pytest.register_assert_rewrite(*(name for name in stems if name not in sys.modules))

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.trace = config.option.usepdb = False  # its unittest support reads these
        # pytest's own comparison text is never shown, and can cost more than the check.
        for hook in config.hook.pytest_assertrepr_compare.get_hookimpls():
            if hook.plugin_name == "assertion":
                hook.function = lambda *args: None  # type: ignore[misc]

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[pytest.Item] | None:
        return [] if type(obj) is Placeholder else None

    def pytest_exception_interact(
        self, node: pytest.Collector, call: pytest.CallInfo[object]
    ) -> None:
        if call.when == "collect" and call.excinfo:
            self.faults.append(_collection_fault(node.path, call.excinfo.value, self._names))

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Iterator[None]:
        try:
            return (yield)
        except BaseException as error:
            self.faults.append(_collection_fault(self._exercise.folder, error, self._names))
            raise

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if self.faults or self._names.faults or session.testsfailed:
            return True
        try:
            plan = make_plan(self._exercise, session.items)
        except CourseError as error:
            self.faults.append(str(error))
            return True
        if plan:
            self.runner.prepare(plan)
            planned = Planned([check for check, _ in plan], self.runner.backend.used_seeds)
            self.has_served = True
            self._serve(lambda job: self._do(job, planned))
        return True

    def _do(self, job: Job, planned: Planned) -> None:
        self._emit(planned)
        try:
            self.runner.run(job)
        except OSError as error:
            self._emit(Broken(printable(cause_of(error) or ""), is_machine_fault=True))
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{os.path.basename(where.filename)} line {where.lineno}"
            self._emit(Broken(printable(f"The grader failed: {error!r} ({place}).")))


def _collection_fault(file: Path, error: BaseException, names: StudentNames) -> str:
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, SyntaxError):
        place, text = f"{error.filename} line {error.lineno}", error.msg
    else:
        place, text = names.course.place_of(error) or str(file), str(error)
    return f"{file} could not be loaded.\n{place}: {type(error).__name__}: {text}"
