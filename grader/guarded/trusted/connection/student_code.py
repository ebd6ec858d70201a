"""Start, restart and end the processes that run a student's code for one exercise."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, BinaryIO

import msgspec

from grader.explaining.words.abort import Abort, stopped_by
from grader.explaining.words.errors import describe_error
from grader.explaining.words.stops import stop_on_import
from grader.guarded.trusted.connection.check_end import CheckEnd
from grader.guarded.trusted.connection.log import CheckLog, LoggedUse, student_trace
from grader.guarded.wire.proxies import is_remote, ref_of
from grader.model.backends import ScriptResult, command_line
from grader.model.limits import IMPORT_FACTOR, IMPORT_PROBLEMS, IMPORT_RESTARTS, MIB, OUTPUT_BYTES
from grader.model.outcomes import ImportProblem
from grader.model.sources import Sources, modules_of
from grader.model.statuses import Status, StopReason
from grader.model.typist import Typist
from grader.running.shared import scripts
from grader.running.shared.messages import Problem
from grader.running.shared.working_folder import WorkingFolder, leaving_nothing_in
from grader.sandbox.launch import Launcher
from grader.sandbox.processes import Process
from grader.sandbox.watchdog import Allowance
from grader.util.files import write_files

_PYTEST_SECONDS = 2  # to import pytest and start it


class StudentCode:
    """One student's answer as the checks see it. It hides the processes and their restarts.

    Call `begin` before each check, `finish` after each check, and `close` at the end.
    """

    def __init__(
        self,
        launcher: Launcher,
        sources: Sources,
        given: Mapping[str, bytes],
        cpu_seconds: float,
        memory_mb: int,
    ) -> None:
        self.sources = sources
        self.log = CheckLog()
        self.problems: list[ImportProblem] = []  # met while importing
        self.stops: list[tuple[str, int]] = []  # top-level statements that are not run again
        # Requests that bring a new process in line with the check's, such as a patched clock.
        self.setup: Callable[[], list[tuple[str, tuple[Any, ...]]]] = list
        self.quiet_imports = False  # drop what is printed on import?
        self.files_read: set[str] = set()  # the student's files whose text a check has read
        self._launcher, self._given = launcher, given
        self._pythonpath = list(sources.pythonpath)
        self._given_modules = modules_of(given, self._pythonpath)
        self._cpu_seconds, self._memory_bytes = cpu_seconds, memory_mb * MIB
        self._allowance = Allowance(cpu_seconds)
        self._connection: CheckEnd | None = None
        self._connections: list[CheckEnd] = []
        self._modules: dict[str, Any] = {}
        self._at_start: Callable[[], None] | None = None
        self._step: tuple[str, int] | None = None
        # Launch first. That ends every earlier student's process, which could read these files.
        self._spare: Process | None = launcher.launch()
        launcher.folders.fill({**sources.files, **given})
        self.temporary_folder, self.code_folder = launcher.folders.root, launcher.folders.code
        self.folder = launcher.folders.scratch  # the current folder
        self.first_folder = launcher.folders.copies  # the folder in which each check begins
        files = (*sources.files, *given)
        self.working_folder = WorkingFolder(self.first_folder, self.code_folder, files)
        self._seed, self._script_seeds = 0, count(1)
        self._clean_copy: str | None = None

    @property
    def is_running(self) -> bool:
        return self._running() is not None

    @property
    def has_run(self) -> bool:
        return self._spare is None

    @property
    def objects_received(self) -> int:
        return sum(connection.references.received for connection in self._connections)

    @property
    def has_filled_its_folder(self) -> bool:
        return any(c.stop and c.stop.reason is StopReason.FULL_FOLDER for c in self._connections)

    def begin(self, cpu_seconds: float) -> None:
        """Start a check, with its own log and time allowance, in the working folder."""
        if connection := self._running():
            connection.before_request[:] = [
                each for each in connection.before_request if each is not self._at_start
            ]
        self._at_start, self._seed = None, 0  # as when pytest collects, and imports the answer
        self.working_folder.put_back(self._files_in_use)
        self._allowance = Allowance(cpu_seconds)
        self.restart_log()
        self.folder = ""  # always send the folder, as the student's code may have left it
        self.change_folder(self.first_folder)
        os.makedirs(self._launcher.folders.scratch, exist_ok=True)
        if connection := self._running():
            connection.watchdog.charge_to(self._allowance)

    def seed(self, number: int) -> None:
        """Seed the student's code for this check. Its programs get the seeds that follow."""
        self._seed, self._script_seeds = number, count(number + 1)
        self._mention("seed", number)

    def _files_in_use(self, names: set[str]) -> list[str]:
        with suppress(Abort, Exception):  # a process that has ended needs no file
            connection = self._running()
            found = connection and connection.request("in use", None, (tuple(names),))
            if type(found) is tuple:
                return [name for name in found if type(name) is str]
        return []

    def clean_copy(self) -> str:
        """Return a folder with the exercise's files, which the student's code cannot change."""
        self.note_use()
        if self._clean_copy is None:
            self._clean_copy = tempfile.mkdtemp(dir=self.temporary_folder)
            own = {file: self.sources.files[file] for file in self.sources.origins}
            write_files(self._clean_copy, {**own, **self._given})
        return self._clean_copy

    def restart_log(self) -> CheckLog:
        """Forget what has happened in this check so far."""
        self.log = CheckLog()
        # A dead connection needs the new log too, to tell a stale object from a fresh failure.
        for connection in self._connections:
            connection.log = self.log
        return self.log

    def finish(self) -> float:
        """End a check; return the CPU seconds that the student's code used in it."""
        if connection := self._running():
            connection.watchdog.charge_to(Allowance(self._cpu_seconds))
            connection.check_limits()
        return self._allowance.cpu

    def close(self) -> None:
        if self._spare:
            self._spare.end()
        for connection in self._connections:
            connection.close()
        self._launcher.folders.empty()
        if self._clean_copy:
            shutil.rmtree(self._clean_copy, ignore_errors=True)

    def module(self, name: str, *, is_strict: bool = False) -> Any:
        """Return a proxy for one of the student's modules, importing it if need be.

        A strict import is Python's own: its first error is raised, and it may ask for input.
        """
        self.log.used = True
        if not self.has_imported(name):
            module = self._load(name, is_strict, "import anew", name, is_strict, ())
            self._modules[name] = module
        return self._modules[name]

    def has_imported(self, name: str) -> bool:
        return self.is_running and name in self._modules

    def load_anew(self, name: str, forget: Iterable[str]) -> Any:
        """Import a module strictly, as if the modules in `forget` had never been imported."""
        return self._load(name, True, "import anew", name, True, tuple(forget))

    def load_copy(self, name: str, as_name: str, is_strict: bool) -> Any:
        """Run a module's file as a separate module, under another name."""
        return self._load(name, is_strict, "import file", as_name, is_strict, self.path_of(name))

    def run(self, operation: str, *args: Any) -> Any:
        """Make a request that belongs to no object, and start a process for it if need be."""
        if self._connection and not self._connection.alive and self.log.abort:
            raise self.log.abort
        try:
            return (self._running() or self._restart()).request(operation, None, args)
        except SyntaxError as error:
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> BaseException:
        """A syntax error has no lines to show, but the student's process has said where it is."""
        problem = next((each for each in self.problems if each.is_syntax), None)
        if isinstance(error, SyntaxError) and problem:
            return self.log.aborted(stopped_by(problem))
        return error

    def _load(self, name: str, is_strict: bool, operation: str, *args: Any) -> Any:
        self.log.used = True
        file = self.file_of(name)
        if file in self.sources.absent:
            raise self.log.aborted(Abort(Status.MISSING, self.sources.absent[file]))
        if self._connection and not self._connection.alive and self.log.abort:
            raise self.log.abort
        for _ in range(IMPORT_RESTARTS):
            with suppress(_Restart):
                module = self._import(name, is_strict, operation, args)
                ref_of(module).label = ""
                return module
        raise self.log.aborted(stopped_by(self.problems[-1]))

    def file_of(self, module: str) -> str:
        known = modules_of((*self.sources.files, *self.sources.absent), self._pythonpath)
        return known.get(module) or f"{module.replace('.', '/')}.py"

    def import_from(self, folder: str) -> None:
        """Put a folder of the answer first on the import path."""
        if folder not in self._pythonpath:
            self._pythonpath.insert(0, folder)
            self._given_modules |= modules_of(self._given, [folder])
            self.tell("import from", folder)

    def path_of(self, module: str) -> str:
        return os.path.join(self.first_folder, *self.file_of(module).split("/"))

    def read(self, file: str) -> bytes:
        """Return a file as it was handed in. Reading it counts as a use of the student's code."""
        if file in self._given:
            return self._given[file]
        self.note_use()
        if file in self.sources.absent:
            raise self.log.aborted(Abort(Status.MISSING, self.sources.absent[file]))
        self.files_read.add(file)
        return self.sources.files[file]

    def note_use(self) -> None:
        """Record a use of the student's answer that needs no request."""
        if not self.log.used and self._at_start:
            self._at_start()
        self.log.used = True

    def map_calls(self, function: Any, calls: list[tuple[Any, ...]]) -> Iterator[Any]:
        if not is_remote(function):
            return (function(*args) for args in calls)
        connection: Any = ref_of(function).connection
        return connection.map_calls(function, calls)  # type: ignore[no-any-return]

    def place(self, value: Any) -> Any:
        return (self._running() or self._restart()).request("place", None, (value,))

    def run_script(self, file: str, stdin: str | Typist, args: list[str]) -> ScriptResult:
        log = self.log
        log.used, log.script_error = True, None
        if file in self.sources.absent:
            raise log.aborted(Abort(Status.MISSING, self.sources.absent[file]))
        call = LoggedUse(command_line(file, stdin, args), None, None, log.printed)
        log.calls.append(call)
        problem: Problem | None = None

        def failed(*facts: Any) -> None:
            nonlocal problem
            problem = _as_problem(facts)

        def hear() -> bytes:
            is_over = typist and typist.has_stopped
            printed.extend(new := b"" if is_over else output.read(OUTPUT_BYTES - len(printed)))
            return new

        printed = bytearray()
        text, typist = ("", stdin) if isinstance(stdin, Typist) else (stdin, None)
        with self._file(text) as (_, input_path), self._file("") as (output, output_path):
            connection = self._start(next(self._script_seeds))
            connection.notices["problem"] = failed
            if typist:
                connection.operations["question"] = lambda _: typist.answer(hear())
            earlier, request = log.abort, (file, tuple(args), input_path, output_path, bool(typist))
            try:
                status = connection.request("script", None, request, call)
            except Abort:
                if not (connection.stop and connection.stop.reason is StopReason.EXITED):
                    raise
                status, log.abort = connection.stop.exit_status, earlier
            finally:
                connection.close()
                hear()
                call.callee = command_line(file, stdin, args)
                if log.abort:
                    print(printed.decode(errors="replace"), end="")
        try:
            log.script_error = scripts.judge_ending(self.sources, bytes(printed), problem)
        except Abort as abort:
            raise log.aborted(abort) from None
        result = printed.decode(errors="replace"), status if type(status) is int else 1
        call.result = result
        return ScriptResult.of(*result, stdin)

    def run_pytest(self, arguments: tuple[str, ...]) -> str:
        """Run the student's tests. They can read secret code, so only their reply is kept."""
        log, earlier = self.log, self.log.abort
        with leaving_nothing_in(self._launcher.folders.work):
            connection = self._start(0)
            connection.watchdog.charge_to(Allowance(self._allowance.limit + _PYTEST_SECONDS))
            for handlers in (connection.notices, connection.operations):
                handlers.update(dict.fromkeys(handlers, lambda *_: None))
            try:
                reply = connection.request("tests", None, arguments)
            except Abort as abort:
                log.abort = earlier
                if not (connection.stop and connection.stop.reason is StopReason.EXITED):
                    raise log.aborted(scripts.tests_stopped(abort.status)) from None
                reply = ""
            except Exception:
                reply = ""
            finally:
                connection.close()
        return reply if type(reply) is str else ""

    def tell(self, operation: str, *args: Any) -> None:
        """Make a request of the running process, if any, before the check next uses it."""
        if connection := self._running():
            connection.before_request.append(lambda: _quietly(connection, operation, args))

    def before_next_use(self, callback: Callable[[], None]) -> None:
        self._at_start = callback
        if connection := self._running():
            connection.before_request.append(callback)

    def change_folder(self, folder: str) -> None:
        if folder == self.folder:
            return
        self.folder = folder
        self._mention("chdir", folder)

    def _mention(self, subject: str, *args: Any) -> None:
        """Like `tell`, for what needs no reply."""
        if connection := self._running():
            connection.before_request.append(lambda: connection.mention(subject, *args))

    def _running(self) -> CheckEnd | None:
        return self._connection if self._connection and self._connection.alive else None

    def _restart(self) -> CheckEnd:
        self._modules = {}
        self._connection = self._start(self._seed)
        return self._connection

    def _start(self, seed: int) -> CheckEnd:
        callback, self._at_start = self._at_start, None
        if callback:
            callback()
        process, self._spare = self._spare or self._launcher.launch(), None
        connection = CheckEnd(
            process,
            self.sources,
            self._given_modules,
            self._memory_bytes,
            self.log,
            Allowance(max(IMPORT_FACTOR * self._cpu_seconds, 10)),  # for Python's own start
        )
        self._connections.append(connection)
        connection.notices |= {"step": self._note_step, "problem": self._note_problem}
        cells = tuple(
            (file, tuple(self.sources.cell_starts(file)))
            for file in self.sources.files
            if file.endswith(".py")
        )
        graded, scratch = tuple(self.sources.origins), self._launcher.folders.scratch
        settings = (self._memory_bytes, graded, cells, tuple(self.stops), scratch)
        copies = self.first_folder, tuple(self.working_folder.files)
        connection.request("start", None, (*settings, *copies, tuple(self._pythonpath)))
        connection.mention("chdir", self.folder)
        connection.mention("seed", seed)
        for operation, args in self.setup():
            _quietly(connection, operation, args)
        connection.watchdog.charge_to(self._allowance)
        return connection

    def _import(self, name: str, is_strict: bool, operation: str, args: tuple[Any, ...]) -> Any:
        connection = self._running() or self._restart()
        log, self._step = self.log, None
        earlier, printed = log.abort, log.printed
        allowance = connection.watchdog.charge_to(Allowance(IMPORT_FACTOR * self._cpu_seconds))
        connection.muted = self.quiet_imports
        try:
            module = connection.request(operation, None, args)
            connection.check_limits()
            if not connection.alive:
                raise connection.gone()
        except Abort as abort:
            if connection.stop is None or self._step is None or self._step in self.stops:
                raise
            log.abort = earlier
            self.stops.append(self._step)
            problem = stop_on_import(self.sources, self._step, connection.stop, abort.trace)
            self.problems.append(problem)
            raise _Restart from None
        except Exception as error:
            if is_strict:
                raise self._explained(error) from None
            trace = student_trace(error) or []
            message = describe_error(self.sources, type(error).__name__, str(error), trace)
            status = (
                Status.MISSING
                if isinstance(error, ModuleNotFoundError) and not trace
                else Status.ERROR
            )
            raise log.aborted(Abort(status, message, trace)) from None
        finally:
            connection.muted, log.printed = False, printed
            connection.watchdog.charge_to(allowance)
        if not is_remote(module):
            raise log.aborted(Abort(Status.ERROR, f"{self.file_of(name)} replaced its own module."))
        return module

    def _note_step(self, file: str, line: int) -> None:
        if file in self.sources.files and type(line) is int and 0 <= line < 10**9:
            self._step = file, line

    def _note_problem(self, *facts: Any) -> None:
        problem = _as_problem(facts).explained(self.sources)
        if problem not in self.problems and len(self.problems) < IMPORT_PROBLEMS:
            self.problems.append(problem)

    @contextmanager
    def _file(self, text: str) -> Iterator[tuple[BinaryIO, str]]:
        handle, path = tempfile.mkstemp(dir=self._launcher.folders.work)
        with os.fdopen(handle, "r+b") as file:
            file.write(text.encode())
            file.flush()
            yield file, path
        with suppress(OSError):
            os.unlink(path)


class _Restart(Exception):
    """A top-level statement ended the process; the next one will stop before it."""


def _as_problem(facts: tuple[Any, ...]) -> Problem:
    """Check what the student's process has sent. An error here ends that process."""
    problem = msgspec.convert(dict(zip(Problem.__struct_fields__, facts, strict=True)), Problem)
    if problem.column is not None and not problem.trace:
        raise ValueError("a syntax error has a line")
    return problem


def _quietly(connection: CheckEnd, operation: str, args: tuple[Any, ...]) -> None:
    waiting, connection.before_request = connection.before_request, []  # they keep their order
    try:
        with suppress(Exception):  # such as a patch of a module that the student's side lacks
            connection.request(operation, None, args)
    finally:
        connection.before_request = waiting
