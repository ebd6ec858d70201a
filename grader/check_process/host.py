"""The process that takes jobs from the engine.

On Linux it forks a worker for each exercise, which collects the checks once and then forks again
for each job, so no state passes from one student to the next. Elsewhere it does one job itself and
exits. Either way it cleans up and ends as soon as the engine's pipe closes.
"""

from __future__ import annotations

import gc
import os
import queue
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from grader.check_process.parent import Parent
from grader.model.jobs import Broken, Ended, HostSetup, Job
from grader.model.limits import MIB
from grader.model.machine import cause_of
from grader.model.statuses import KILLED_STATUSES, Status
from grader.sandbox.witness import Witness
from grader.util.channel import Channel
from grader.util.system import CAN_FORK

if TYPE_CHECKING:
    from grader.check_process.collection import Grade

_MOST_WORKERS = 24
# A job that was killed at this size may have used up the memory on a value from the student's code.
_HUGE_JOB_BYTES = 512 * MIB


Work = Callable[[Job, "Callable[[Grade], None]"], None]


def main() -> NoReturn:
    Parent(HostSetup | Job).serve(_host)


def _host(parent: Parent) -> None:
    engine = parent.channel
    with suppress(EOFError, BrokenPipeError, SystemExit):
        setup: HostSetup = engine.receive()
        launcher = parent.new_launcher(setup.confine, setup.private, setup.readable)
        if CAN_FORK:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        gc.disable()  # imports leave no garbage, so collecting would waste time
        from grader.check_process.collection import with_checks

        gc.freeze()
        gc.enable()
        parent.say_ready()

        def work(job: Job, serve: Callable[[Grade], None]) -> None:
            witness, secret = Witness(launcher.folders, engine.send), os.fsdecode(setup.secret)
            try:
                with_checks(
                    job.exercise, launcher, secret, witness.emit, lambda g: serve(witness.watch(g))
                )
            except OSError as error:
                engine.send(Broken(cause_of(error) or "", is_machine_fault=True))

        if CAN_FORK:
            _dispatch(engine, work)
        else:
            _do_one(parent, work)


def _do_one(parent: Parent, work: Work) -> None:
    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()

    def serve(grade: Grade) -> None:
        job = first
        while job:
            grade(job)
            if job.sources is not None:
                return
            parent.channel.send(Ended())  # that job only warmed this process up
            job = jobs.get()

    parent.listen(jobs)
    if first := jobs.get():
        work(first, serve)
        parent.channel.send(Ended())


def _dispatch(engine: Channel, work: Work) -> None:
    import select

    workers: dict[object, _Worker] = {}
    try:
        while True:
            job = engine.receive()
            if job.exercise not in workers:
                if len(workers) == _MOST_WORKERS:
                    workers.pop(next(iter(workers))).kill()
                workers[job.exercise] = _Worker(job, work, engine.reading, workers)
            worker = workers[job.exercise]
            try:
                worker.channel.send(job)
                if (
                    engine.reading
                    in select.select([engine.reading, worker.channel.reading], [], [])[0]
                ):
                    return  # the engine writes only between jobs, so its pipe has closed
                ended = worker.channel.receive()
            except (EOFError, BrokenPipeError):
                was_killed = workers.pop(job.exercise).kill() in KILLED_STATUSES
                ended = Ended(Status.FAULT if was_killed else Status.ERROR)
            if ended.cause == Status.FAULT:
                return  # the job may have left half a message, so only closing the pipe is safe
            engine.send(ended)
    finally:
        for worker in workers.values():
            worker.kill()


class _Worker:
    """A process that holds one exercise's collected checks."""

    def __init__(self, first: Job, work: Work, unneeded: int, others: dict[object, _Worker]):
        jobs, to_worker = os.pipe()
        from_worker, endings = os.pipe()
        self.channel = Channel(from_worker, to_worker, expect=Ended)
        host = Channel(jobs, endings, expect=Job)
        self._pid = os.fork()
        if self._pid:
            with suppress(OSError):
                os.setpgid(self._pid, self._pid)
            host.close()
            return
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for worker in (self, *others.values()):
                worker.channel.close()
            os.close(unneeded)
            work(first, lambda grade: _serve(host, grade))
        finally:
            os._exit(1)

    def kill(self) -> int:
        """Return the exit status, which is the worker's own if it had already ended."""
        with suppress(OSError):
            os.killpg(self._pid, signal.SIGKILL)
        self.channel.close()
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])


def _serve(host: Channel, grade: Grade) -> NoReturn:
    gc.freeze()  # otherwise the garbage collector makes each fork copy every page
    try:
        while True:
            job = host.receive()
            pid = os.fork()
            if not pid:
                try:
                    host.close()
                    grade(job)
                    os._exit(0)
                finally:
                    os._exit(1)
            host.send(_wait_for(pid))
    except OSError:  # it could not fork
        host.send(Ended(Status.FAULT))
    finally:
        os._exit(0)


def _wait_for(job: int) -> Ended:
    _, ending, usage = os.wait4(job, 0)
    status = os.waitstatus_to_exitcode(ending)
    if status in KILLED_STATUSES and usage.ru_maxrss * 1024 < _HUGE_JOB_BYTES:
        return Ended(Status.FAULT)
    return Ended({0: None, -signal.SIGPROF: Status.TIMEOUT}.get(status, Status.ERROR))
