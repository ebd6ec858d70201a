"""The process that takes jobs from the engine.

On Linux it forks a worker for each exercise, which collects the checks once and then forks again
for each job that runs guarded checks, so no state passes from one student to the next. Checks that
are only examples have no state, so their process takes the next job too. Elsewhere the host does
one job itself and exits. Either way it cleans up and ends when the engine's pipe closes.
"""

from __future__ import annotations

import gc
import os
import queue
import select
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from grader.model.jobs import Broken, Ended, HostSetup, Job
from grader.model.limits import MIB
from grader.model.machine import cause_of
from grader.model.statuses import KILLED_STATUSES, Status
from grader.running.trusted import preloading
from grader.running.trusted.launchers import Equipment, Launchers
from grader.running.trusted.parent import Parent
from grader.sandbox import launch
from grader.sandbox.processes import Leftovers
from grader.sandbox.witness import Witness
from grader.util.channel import Channel
from grader.util.system import CAN_FORK
from grader.util.text import load_the_decoder

if TYPE_CHECKING:
    from grader.running.trusted.collection import Checks, Grade

# Beyond a few, workers are kept only while memory is spare. Each also needs two open files.
_FEW_WORKERS, _MOST_WORKERS, _SPARE_BYTES = 24, 400, 1024 * MIB
# A job that was killed at this size may have used up the memory on a value from the student's code.
_HUGE_JOB_BYTES = 512 * MIB
_GRACE_SECONDS = 0.2


Serve = Callable[["Grade", "Checks"], None]
Work = Callable[[Job, Equipment, Serve], None]


def main() -> NoReturn:
    Parent(HostSetup | Job).serve(_host)


def _host(parent: Parent) -> None:
    with suppress(EOFError, BrokenPipeError, SystemExit):
        launch.start_early()
        gc.disable()  # imports leave no garbage, so collecting would waste time
        import_module("pytest")  # while `grade` reads the course
        setup: HostSetup = parent.channel.receive()
        launchers = Launchers(parent, setup)
        if CAN_FORK:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        import_module("grader.running.trusted.collection")
        gc.freeze()
        gc.enable()
        parent.say_ready([launchers.first])
        work = partial(_work, parent.channel, os.fsdecode(setup.secret))
        if CAN_FORK:
            _dispatch(parent.channel, launchers, work)
        else:
            _do_one(parent, launchers, work)


def _work(engine: Channel, secret: str, first: Job, equipment: Equipment, serve: Serve) -> None:
    """Collect the checks for a topic's first job, and have `serve` do the jobs."""
    from grader.guarded.trusted import denials
    from grader.running.trusted.collection import Checks

    launcher, direct, sandbox = equipment
    witness = Witness(launcher.folders, engine.send)

    def start(grade: Grade) -> None:
        if sandbox and checks.need_a_fork:
            grade = sandbox.apart(grade)
        serve(witness.watch(grade), checks)

    try:
        if launcher is not direct and preloading.decodes_text(first.exercise):
            load_the_decoder()
        if sandbox:
            sandbox.enter(first.exercise)
            denials.is_confined = True
        checks = Checks(first, launcher, direct, secret, witness.emit)
        checks.collect(start)
    except OSError as error:
        engine.send(Broken(cause_of(error) or "", is_machine_fault=True))


def _do_one(parent: Parent, launchers: Launchers, work: Work) -> None:
    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()

    def serve(grade: Grade, checks: Checks) -> None:
        job = first
        while job:
            grade(job)
            if job.sources is not None:
                return
            parent.channel.send(Ended())  # that job only warmed this process up
            job = jobs.get()

    parent.listen(jobs, _GRACE_SECONDS)
    if first := jobs.get():
        work(first, launchers.equip(first), serve)
        parent.channel.send(Ended())


def _dispatch(engine: Channel, launchers: Launchers, work: Work) -> None:
    workers: dict[object, _Worker] = {}
    try:
        while True:
            job = engine.receive()
            if job.topic not in workers:
                equipment = launchers.equip(job)
                if not _has_room_for_more(len(workers)):
                    # A class asks for the exercises in turn, so the newest is needed last.
                    workers.popitem()[1].kill()
                workers[job.topic] = _Worker(job, equipment, work, engine.reading, workers)
            worker = workers[job.topic]
            try:
                worker.channel.send(job)
                ready = select.select([engine.reading, worker.channel.reading], [], [])[0]
                if engine.reading in ready:
                    return  # the engine writes only between jobs, so its pipe has closed
                ended = worker.channel.receive()
            except (EOFError, BrokenPipeError):
                was_killed = workers.pop(job.topic).kill() in KILLED_STATUSES
                ended = Ended(Status.FAULT if was_killed else Status.ERROR)
            if ended.cause == Status.FAULT:
                return  # the job may have left half a message, so only closing the pipe is safe
            engine.send(ended)
            if worker.sandbox:
                worker.sandbox.sweep()
    finally:
        for worker in workers.values():
            worker.kill()


def _has_room_for_more(workers: int) -> bool:
    if workers < _FEW_WORKERS:
        return True
    import psutil

    return workers < _MOST_WORKERS and psutil.virtual_memory().available > _SPARE_BYTES


class _Worker:
    """A process that holds one exercise's collected checks."""

    def __init__(
        self,
        first: Job,
        equipment: Equipment,
        work: Work,
        unneeded: int,
        others: dict[object, _Worker],
    ) -> None:
        self.sandbox = equipment.sandbox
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
            work(first, equipment, partial(_serve, host))
        finally:
            os._exit(1)

    def kill(self) -> int:
        """Return the exit status, which is the worker's own if it had already ended."""
        with suppress(OSError):
            os.killpg(self._pid, signal.SIGKILL)
        self.channel.close()
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])


def _serve(host: Channel, grade: Grade, checks: Checks) -> NoReturn:
    gc.freeze()  # otherwise the garbage collector makes each fork copy every page
    leftovers = Leftovers()
    try:
        while True:
            job = host.receive()
            if not checks.need_a_fork:
                grade(job)
                host.send(Ended())
                continue
            pid = os.fork()
            if not pid:
                try:
                    # Other checks may run a student's text, which must not reach the host.
                    if not job.has_only_examples:
                        host.close()
                    grade(job)
                    while checks.are_as_new:
                        host.send(Ended())
                        grade(host.receive())
                    os._exit(0)
                finally:
                    os._exit(1)
            ended = _wait_for(pid)
            leftovers.end()
            host.send(ended)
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
