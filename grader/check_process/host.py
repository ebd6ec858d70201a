"""The process that takes jobs from the engine.

On Linux it forks a worker for each exercise, which collects the checks once and then forks again
for each job, so no state passes from one student to the next. Elsewhere it does one job itself and
exits. Either way it cleans up and ends as soon as the engine's pipe closes.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from grader.model.jobs import Broken, Ended, Job, Ready, Setup
from grader.sandbox.launch import Launcher
from grader.util.channel import Channel
from grader.util.errors import GraderError
from grader.util.system import CAN_FORK

if TYPE_CHECKING:
    from grader.check_process.collection import Grade

_MOST_WORKERS = 24


def main() -> NoReturn:
    engine = Channel(os.dup(0), os.dup(1), expect=Setup | Job)
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1):
        os.dup2(nothing, standard)
    launcher = None
    try:
        setup = engine.receive()
        launcher = Launcher(setup.confine, setup.private, setup.readable)
        if CAN_FORK:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        gc.disable()  # importing makes nothing to collect
        from grader.check_process.collection import with_checks

        gc.freeze()
        gc.enable()
        measures, unavailable, leak = launcher.confinement
        engine.send(Ready(list(measures), unavailable, leak))
        os.dup2(nothing, 2)
        started = launcher

        def work(job: Job, serve: Callable[[Grade], None]) -> None:
            with_checks(job.exercise, started, os.fsdecode(setup.secret), engine.send, serve)

        if CAN_FORK:
            _dispatch(engine, work)
        else:
            _do_one(engine, launcher, work)
    except (EOFError, BrokenPipeError, SystemExit):
        pass
    except BaseException as error:
        with suppress(OSError):
            engine.send(
                Broken(str(error) if isinstance(error, GraderError) else _cannot_start(error))
            )
    finally:
        if launcher:
            launcher.close()
        os._exit(0)


def _cannot_start(error: BaseException) -> str:
    return f"The grader could not start: {error!r}. Try reinstalling kata-grader."


Work = Callable[[Job, "Callable[[Grade], None]"], None]


def _do_one(engine: Channel, launcher: Launcher, work: Work) -> None:
    import queue
    import threading

    def exit_with_the_engine() -> None:
        with suppress(EOFError, OSError):
            while True:
                jobs.put(engine.receive())
        launcher.close()
        os._exit(0)

    def serve(grade: Grade) -> None:
        grade(current := job)
        while current.sources is None:  # that only warmed this process up
            engine.send(Ended())
            grade(current := jobs.get())

    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=exit_with_the_engine, daemon=True).start()
    job = jobs.get()
    work(job, serve)
    engine.send(Ended())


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
                    return  # it speaks only between jobs, so it has gone
                ended = worker.channel.receive()
            except (EOFError, BrokenPipeError):
                workers.pop(job.exercise).kill()
                ended = Ended("error")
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
    gc.freeze()  # or the collector would touch, and so copy, every page in each fork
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
            host.send(Ended({0: None, -signal.SIGPROF: "timeout"}.get(status, "error")))
    finally:
        os._exit(0)
