"""A student's code for one exercise, as the checks see it: restarts and pipes stay behind this."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from grader.check_process.connection.check_end import TOO_MUCH_OUTPUT, Link
from grader.check_process.connection.log import Abort, Call, Record, student_trace
from grader.explain import errors as problems
from grader.explain.errors import Problem
from grader.model.limits import MIB, OUTPUT_BYTES
from grader.model.sources import Sources
from grader.remote.proxies import is_remote, ref_of
from grader.sandbox.folders import write_files
from grader.sandbox.launch import Launcher
from grader.sandbox.processes import Process
from grader.sandbox.watchdog import FOLDER_FULL, Allowance

# Importing may take this many times the exercise's `cpu_seconds`.
IMPORT_FACTOR = 3
_MOST_RESTARTS = 4


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


class Student:
    """Call `begin` before each check and `finish` after it, and `close` at the end."""

    def __init__(
        self,
        launcher: Launcher,
        sources: Sources,
        given: Mapping[str, bytes],
        cpu_seconds: float,
        memory_mb: int,
    ) -> None:
        self.sources = sources
        self.record = Record()
        self.problems: list[Problem] = []  # met while importing
        self.stops: list[tuple[str, int]] = []  # top-level statements that are not run again
        # Requests that bring a new process in line with the check's, such as a patched clock.
        self.setup: Callable[[], list[tuple[str, tuple[Any, ...]]]] = list
        self.quiet_imports = False  # drop what is printed on import?
        self._launcher, self._given = launcher, given
        self._given_modules = {module_name(file) for file in given if file.endswith(".py")}
        self._cpu_seconds, self._memory_bytes = cpu_seconds, memory_mb * MIB
        self._allowance = Allowance(cpu_seconds)
        self._link: Link | None = None
        self._links: list[Link] = []
        self._modules: dict[str, Any] = {}
        self._at_start: Callable[[], None] | None = None
        self._step: tuple[str, int] | None = None
        # Launched first: once it is, no process of an earlier student is left to read these files.
        self._spare: Process | None = launcher.launch()
        launcher.box.fill({**sources.files, **given})
        self.folder = launcher.box.scratch

    @property
    def has_run(self) -> bool:
        return self._spare is None

    @property
    def has_filled_its_folder(self) -> bool:
        return any(link.did == FOLDER_FULL for link in self._links)

    def begin(self, cpu_seconds: float) -> None:
        """Start a check, with its own record, time allowance and working folder."""
        self._allowance = Allowance(cpu_seconds)
        self.restart_record()
        box = self._launcher.box
        self.change_folder(tempfile.mkdtemp(dir=box.work))
        write_files(self.folder, self._given)
        os.makedirs(box.scratch, exist_ok=True)
        if link := self._running():
            link.before_request[:] = [a for a in link.before_request if a is not self._at_start]
            link.watchdog.charge_to(self._allowance)
        self._at_start = None

    def restart_record(self) -> Record:
        """Forget what has happened in this check so far."""
        self.record = Record()
        # A dead link must learn of the new check, to tell a stale object from a fresh failure.
        for link in self._links:
            link.record = self.record
        return self.record

    def finish(self) -> float:
        """End a check; return the CPU seconds that the student's code used in it."""
        if link := self._running():
            link.watchdog.charge_to(Allowance(self._cpu_seconds))
            link.check_limits()
        return self._allowance.cpu

    def close(self) -> None:
        if self._spare:
            self._spare.end()
        for link in self._links:
            link.close()
        self._launcher.box.empty()

    def module(self, name: str) -> Any:
        """Return a proxy for one of the student's modules, importing it if need be."""
        self.record.used = True
        if self._running() and name in self._modules:
            return self._modules[name]
        file = self.file_of(name)
        if file in self.sources.absent:
            raise self.record.aborted(Abort("missing", self.sources.absent[file]))
        if self._link and not self._link.alive and self.record.abort:
            raise self.record.abort
        for _ in range(_MOST_RESTARTS):
            with suppress(_Restart):
                self._modules[name] = module = self._import(name)
                ref_of(module).label = ""
                return module
        raise self.record.aborted(Abort("error", self.problems[-1].message))

    def file_of(self, module: str) -> str:
        stem = module.replace(".", "/")
        package = f"{stem}/__init__.py"
        is_package = package in self.sources.files or package in self.sources.absent
        return package if is_package else f"{stem}.py"

    def path_of(self, module: str) -> str:
        return os.path.join(self._launcher.box.code, *self.file_of(module).split("/"))

    def map_calls(self, function: Any, calls: list[tuple[Any, ...]]) -> Iterator[Any]:
        if not is_remote(function):
            return (function(*args) for args in calls)
        link: Any = ref_of(function).peer
        return link.map_calls(function, calls)  # type: ignore[no-any-return]

    def place(self, value: Any) -> Any:
        return (self._running() or self._restart()).request("place", None, (value,))

    def run_script(self, file: str, stdin: str, args: list[str]) -> tuple[str, int]:
        record = self.record
        record.used, record.script_error = True, None
        if file in self.sources.absent:
            raise record.aborted(Abort("missing", self.sources.absent[file]))
        typed = f", typing {stdin!r}" if stdin else ""
        call = Call(" ".join(["python", file, *args]) + typed, None, None, record.printed)
        record.calls.append(call)
        failure: Problem | None = None

        def failed(file: str, kind: str, text: str, trace: Any, column: int | None) -> None:
            nonlocal failure
            failure = self._problem(file, kind, text, trace, column)
            record.script_error = problems.describe_error(self.sources, kind, text, failure.trace)

        with self._file(stdin) as (_, input_path), self._file("") as (output, output_path):
            link = self._start()
            link.notices["problem"] = failed
            earlier = record.abort
            try:
                status = link.request(
                    "script", None, (file, tuple(args), input_path, output_path), call
                )
            except Abort:
                if link.exit_status is None:
                    raise
                status, record.abort = link.exit_status, earlier
            finally:
                link.close()
                printed = output.read(OUTPUT_BYTES)
                if record.abort:
                    print(printed.decode(errors="replace"), end="")
        if len(printed) >= OUTPUT_BYTES:
            raise record.aborted(Abort("error", f"Your code {TOO_MUCH_OUTPUT}."))
        if failure and failure.is_syntax:
            raise record.aborted(Abort("error", failure.message, failure.trace))
        call.result = printed.decode(errors="replace"), status if type(status) is int else 1
        return call.result  # type: ignore[no-any-return]

    def tell(self, operation: str, *args: Any) -> None:
        """Make a request of the running process, if any, before the check next uses it."""
        if link := self._running():
            link.before_request.append(lambda: _quietly(link, operation, args))

    def before_next_use(self, action: Callable[[], None]) -> None:
        self._at_start = action
        if link := self._running():
            link.before_request.append(action)

    def change_folder(self, folder: str) -> None:
        if folder == self.folder:
            return
        self.folder = folder
        if link := self._running():
            link.before_request.append(lambda: _notify(link, "chdir", folder))

    def _running(self) -> Link | None:
        return self._link if self._link and self._link.alive else None

    def _restart(self) -> Link:
        self._modules = {}
        self._link = self._start()
        return self._link

    def _start(self) -> Link:
        action, self._at_start = self._at_start, None
        if action:
            action()
        process, self._spare = self._spare or self._launcher.launch(), None
        link = Link(
            process,
            self.sources,
            self._given_modules,
            self._memory_bytes,
            self.record,
            Allowance(max(IMPORT_FACTOR * self._cpu_seconds, 10)),  # for Python's own start
        )
        self._links.append(link)
        link.notices |= {"step": self._note_step, "problem": self._note_problem}
        cells = tuple(
            (file, tuple(line for line, _ in self.sources.cells.get(file, [(1, 0)])))
            for file in self.sources.files
            if file.endswith(".py")
        )
        graded, scratch = tuple(self.sources.origins), self._launcher.box.scratch
        settings = (self._memory_bytes, graded, cells, tuple(self.stops), scratch)
        link.request("start", None, settings)
        _notify(link, "chdir", self.folder)
        for operation, args in self.setup():
            _quietly(link, operation, args)
        link.watchdog.charge_to(self._allowance)
        return link

    def _import(self, name: str) -> Any:
        link = self._running() or self._restart()
        record, self._step = self.record, None
        earlier, printed = record.abort, record.printed
        allowance = link.watchdog.charge_to(Allowance(IMPORT_FACTOR * self._cpu_seconds))
        link.muted = self.quiet_imports
        try:
            module = link.request("import", None, (name,))
            link.check_limits()
            if not link.alive:
                raise record.abort or Abort("error", link.did)
        except Abort as abort:
            if link.alive or self._step is None or self._step in self.stops:
                raise
            record.abort = earlier
            file, line = self._step
            self.stops.append(self._step)
            trace = [(file, line or 1, ""), *(e for e in abort.trace if e[:2] != (file, line))]
            self.problems.append(
                problems.stopped_import(self.sources, file, f"{link.did} on import", trace)
            )
            raise _Restart from None
        except Exception as error:
            trace = student_trace(error) or []
            message = problems.describe_error(self.sources, type(error).__name__, str(error), trace)
            status = "missing" if isinstance(error, ModuleNotFoundError) and not trace else "error"
            raise record.aborted(Abort(status, message, trace)) from None
        finally:
            link.muted, record.printed = False, printed
            link.watchdog.charge_to(allowance)
        if not is_remote(module):
            raise record.aborted(Abort("error", f"{self.file_of(name)} replaced its own module."))
        return module

    def _note_step(self, file: str, line: int) -> None:
        if file in self.sources.files and type(line) is int and 0 <= line < 10**9:
            self._step = file, line

    def _note_problem(self, *facts: Any) -> None:
        problem = self._problem(*facts)
        if problem not in self.problems and len(self.problems) < 20:
            self.problems.append(problem)

    def _problem(self, file: str, kind: str, text: str, trace: Any, column: int | None) -> Problem:
        lines = [("" + name, 0 + line, "" + function) for name, line, function in trace]
        return problems.import_problem(
            self.sources, "" + file, kind[:80], text[:2000], lines, column
        )

    @contextmanager
    def _file(self, text: str) -> Iterator[tuple[Any, str]]:
        handle, path = tempfile.mkstemp(dir=self._launcher.box.work)
        with os.fdopen(handle, "r+b") as file:
            file.write(text.encode())
            file.flush()
            yield file, path
        with suppress(OSError):
            os.unlink(path)


class _Restart(Exception):
    """A top-level statement ended the process; the next one will stop before it."""


def _notify(link: Link, subject: str, *args: Any) -> None:
    with suppress(OSError):  # the next request finds out that the process has gone
        link.notify(subject, *args)


def _quietly(link: Link, operation: str, args: tuple[Any, ...]) -> None:
    waiting, link.before_request = link.before_request, []  # they keep their order
    try:
        with suppress(Exception):  # such as a patch of a module that the student's side lacks
            link.request(operation, None, args)
    finally:
        link.before_request = waiting
