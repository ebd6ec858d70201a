"""Notice when the machine, and not the student's code, has spoilt a job.

Only what the trusted process sees for itself counts. An error that the student's code raises is no
evidence, because that code could then earn a blank score in place of a zero.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from contextlib import suppress

from grader.model import machine
from grader.model.jobs import Broken, Finished, Job, JobEvent
from grader.model.limits import SCRATCH_BYTES, SCRATCH_FILE_BYTES, SCRATCH_FILES
from grader.model.statuses import Status
from grader.sandbox import incidents
from grader.sandbox.folders import StudentFolders

_LAST_FILES = 16


class Witness:
    """Passes a job's events on to the engine, and tells it when they cannot be trusted."""

    def __init__(self, folders: StudentFolders, send: Callable[[JobEvent], None]) -> None:
        self._folders, self._send = folders, send
        self._had_room = True

    def watch(self, grade: Callable[[Job], None]) -> Callable[[Job], None]:
        """Return `grade`, made to measure the disk before the student's code can fill it."""

        def watched(job: Job) -> None:
            incidents.take()  # any that came after the last job's results were sent
            enough = SCRATCH_BYTES + 2 * SCRATCH_FILE_BYTES
            self._had_room = _has_room(self._folders.root, enough, SCRATCH_FILES + _LAST_FILES)
            grade(job)

        return watched

    def emit(self, event: JobEvent) -> None:
        incident = incidents.take()
        if not incident and _is_a_failure(event) and self._is_disk_full():
            incident = incidents.Incident(machine.full_disk(self._folders.root), not self._had_room)
        if incident and (incident.is_certain or isinstance(event, Broken)):
            event = Broken(incident.cause, is_machine_fault=True)
        elif incident and isinstance(event, Finished):
            event.outcome.is_machine_fault = True  # with any status but FAULT, this is a doubt
        self._send(event)

    def _is_disk_full(self) -> bool:
        return is_nearly_full(self._folders.root) and not self._folders.overflows()


def is_nearly_full(folder: str) -> bool:
    """Tell whether a write could have failed. The file that did not fit may be deleted by now."""
    return not _has_room(folder, SCRATCH_FILE_BYTES, _LAST_FILES)


def _has_room(folder: str, size: int, files: int) -> bool:
    with suppress(OSError, AttributeError):  # Windows has no `statvfs`
        if shutil.disk_usage(folder).free < size:
            return False
        disk = os.statvfs(folder)
        return not disk.f_files or disk.f_favail >= files
    return True


def _is_a_failure(event: JobEvent) -> bool:
    if isinstance(event, Finished):
        return event.outcome.status not in (Status.PASSED, Status.BLOCKED)
    return isinstance(event, Broken)
