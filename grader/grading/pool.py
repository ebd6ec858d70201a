"""Trusted child processes, and a pool that lends them to threads."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

from grader.grading.headstart import start
from grader.model.isolation import Confinement
from grader.model.jobs import Broken
from grader.model.machine import NOT_STARTED, MachineError, cause_of, persist
from grader.model.statuses import KILLED_STATUSES, Status
from grader.util.channel import Channel, Garbled
from grader.util.errors import CourseError, GraderError
from grader.util.system import CAN_FORK, keep_to_cores

Reply = TypeVar("Reply")


class Cancelled(Exception):
    """The pool was closed, or `cancel` was called, while this work was going on."""


class TrustedProcess(Generic[Reply]):
    """Runs `module.main` in a new interpreter. The process ends when its input is closed."""

    def __init__(
        self, module: str, setup: object, replies: object, core: int | None = None
    ) -> None:
        self.core = core
        self.is_spent = False  # it takes no more work
        self.topic: object = None  # what it has loaded, such as one exercise's checks
        try:
            self._process = start(module)
        except OSError as error:
            raise MachineError(cause_of(error)) from None
        if core is not None:
            keep_to_cores(self._process.pid, {core})
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._channel = Channel(self._replies.fileno(), self._requests.fileno(), expect=replies)
        self._sending = threading.Lock()
        self._confinement: Confinement | None = None
        self.send(setup)

    def ready(self) -> Confinement:
        """Wait until the process can take work."""
        if self._confinement is None:
            reply = self.receive()
            if not isinstance(reply, Confinement):
                raise failure(reply, NOT_STARTED)
            self._confinement = reply
        return self._confinement

    def send(self, message: object) -> None:
        with self._sending, suppress(OSError):  # `receive` finds out that it has gone
            if not self._requests.closed:
                self._channel.send(message)

    def receive(self) -> Reply | None:
        """Return the next message, or None if the process has gone."""
        try:
            reply: Reply = self._channel.receive()
        except (EOFError, Garbled, OSError):
            return None
        return reply

    def stop(self) -> None:
        """Tell the process to clean up and exit, even in the middle of its work."""
        self.is_spent = True
        with self._sending, suppress(OSError):
            self._requests.close()

    def how_it_ended(self) -> Status:
        """Say why a host went away in the middle of a job. FAULT means the machine's fault."""
        self.stop()
        status = self.wait()
        if CAN_FORK or status in KILLED_STATUSES:  # a host that forks runs no check itself
            return Status.FAULT
        # Without signals, pytest-timeout ends the whole process with status 1.
        return Status.TIMEOUT if status == 1 else Status.ERROR

    def wait(self) -> int:
        self._replies.close()  # it may be blocked on writing
        return self._process.wait()


def failure(reply: object, otherwise: str) -> GraderError:
    """Return the error for a reply that is not the expected one. None means no reply."""
    if isinstance(reply, Broken) and reply.is_machine_fault:
        return MachineError(reply.message)
    if isinstance(reply, Broken):
        return (CourseError if reply.is_course_fault else GraderError)(reply.message)
    return MachineError(otherwise)


class Pool(Generic[Reply]):
    """Up to `size` processes of one kind, started when they are needed. Any thread may use it.

    Each process gets `setup` as its first message, and sends messages of the type `replies`.
    If there are `cores`, each process and all that it starts keep to one of them.
    """

    def __init__(
        self, module: str, setup: object, replies: object, size: int, cores: Set[int] = frozenset()
    ) -> None:
        self._module, self._setup, self._replies, self._size = module, setup, replies, size
        self._guard = threading.Lock()
        self._slots = threading.Semaphore(size)
        self._cores = cores
        self._idle: list[TrustedProcess[Reply]] = []
        self._busy: set[TrustedProcess[Reply]] = set()
        self._idle.append(persist(self._start))
        self._cancelled: set[TrustedProcess[Reply]] = set()
        self._is_closed = False
        self._confinement: Confinement | None = None

    @property
    def confinement(self) -> Confinement:
        """The protection that this machine offers, or why there is none."""
        return self._confinement or persist(self._ask_for_confinement)

    @contextmanager
    def borrow(self, topic: object = None) -> Iterator[TrustedProcess[Reply]]:
        """Lend a process that is ready. One that has already worked on `topic` is preferred."""
        with self._slots:
            process = self._take(topic)
            try:
                self._confinement = process.ready()
                process.topic = topic or process.topic
                yield process
            except BaseException:
                process.stop()
                if self.is_cancelled(process):
                    raise Cancelled from None
                raise
            finally:
                self._give_back(process)

    def is_cancelled(self, process: TrustedProcess[Reply]) -> bool:
        return process in self._cancelled

    def cancel(self) -> None:
        """Stop the processes that are lent out. Each thread that has one gets Cancelled."""
        with self._guard:
            self._cancelled |= self._busy
            for process in self._busy:
                process.stop()

    def close(self) -> None:
        with self._guard:
            self._is_closed = True
            idle, self._idle = self._idle, []
        self.cancel()
        for process in idle:
            process.stop()
        for process in idle:
            process.wait()
        for _ in range(self._size):  # a busy process is cleaned up by the thread that has it
            self._slots.acquire(timeout=5)
        self._slots.release(self._size)

    def _ask_for_confinement(self) -> Confinement:
        with self.borrow() as process:
            return process.ready()

    def _start(self) -> TrustedProcess[Reply]:
        free = self._cores - {process.core for process in (*self._idle, *self._busy)}
        return TrustedProcess(self._module, self._setup, self._replies, min(free, default=None))

    def _take(self, topic: object) -> TrustedProcess[Reply]:
        with self._guard:
            if self._is_closed:
                raise Cancelled
            self._idle.sort(key=lambda idle: idle.topic == topic)
            process = self._idle.pop() if self._idle else self._start()
            if not CAN_FORK and topic and process.topic not in (None, topic):
                process.stop()  # without fork, a process can hold only one topic
                process.wait()
                process = self._start()
            self._busy.add(process)
        return process

    def _give_back(self, process: TrustedProcess[Reply]) -> None:
        with self._guard:
            self._busy.discard(process)
            self._cancelled.discard(process)
            if not (process.is_spent or self._is_closed):
                self._idle.append(process)
                return
        process.stop()
        process.wait()
