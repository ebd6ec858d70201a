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
from grader.model.jobs import Ended, HostSetup, Job
from grader.model.statuses import Status
from grader.util.channel import Channel
from grader.util.system import CAN_FORK

if TYPE_CHECKING:
    from grader.check_process.collection import Grade

_MOST_WORKERS = 24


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
            with_checks(job.exercise, launcher, os.fsdecode(setup.secret), engine.send, serve)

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
                workers.pop(job.exercise).kill()
                ended = Ended(Status.ERROR)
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

    def kill(self) -> None:
        with suppress(OSError):
            os.killpg(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        self.channel.close()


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
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            host.send(Ended({0: None, -signal.SIGPROF: Status.TIMEOUT}.get(status, Status.ERROR)))
    finally:
        os._exit(0)
