"""A host's fork servers. Only the host starts them, because a worker is confined."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from grader.model.jobs import HostSetup, Job
from grader.running.trusted import preloading
from grader.running.trusted.parent import Parent
from grader.sandbox.launch import Launcher

if TYPE_CHECKING:
    from grader.sandbox.checks import ChecksSandbox

_DIRECT_END = "grader.direct.student.direct_end:warm_up"


class Equipment(NamedTuple):
    """What a worker needs for the jobs of one topic."""

    launcher: Launcher  # for guarded checks, or else the same as `direct`
    direct: Launcher | None  # for direct checks or a second run
    sandbox: ChecksSandbox | None  # confines the guarded checks


class Launchers:
    """Starts each fork server once. Exercises that preload the same libraries share one."""

    def __init__(self, parent: Parent, setup: HostSetup) -> None:
        self._parent, self._setup = parent, setup
        self._started: dict[tuple[bool, tuple[str, ...]], Launcher] = {}
        self._sandboxes: dict[tuple[Launcher, ...], ChecksSandbox] = {}
        self.first = self._start(is_direct=not setup.has_guarded_checks)
        if setup.expects_second_runs:
            self._start(is_direct=True)

    def _start(self, *, is_direct: bool, libraries: tuple[str, ...] = ()) -> Launcher:
        """This does not wait until the server is ready."""
        setup, key = self._setup, (is_direct, libraries)
        if key not in self._started:
            readable, end = ([], _DIRECT_END) if is_direct else (setup.readable, "")
            self._started[key] = self._parent.new_launcher(
                setup.confine, setup.private, readable, end, libraries
            )
        return self._started[key]

    def equip(self, job: Job) -> Equipment:
        exercise, is_second = job.exercise, job.options.second_run is not None
        guarded = direct = None
        if exercise.has_guarded_checks and not is_second:
            guarded = self._start(is_direct=False, libraries=preloading.beside_a_guard(exercise))
        if exercise.direct or is_second or not job.has_only_examples:
            # A second run is likely, and its server can import pytest during the first run.
            server = self._start(is_direct=True, libraries=preloading.beside_checks(exercise))
            direct = server if exercise.direct or is_second else None
        in_use = tuple(filter(None, (guarded, direct)))
        for each in in_use:
            each.confinement.require("sandbox" if self.first.confinement.measures else "auto")
        is_confined = guarded and exercise.confine_checks and guarded.confinement.can_confine_checks
        return Equipment(in_use[0], direct, self._sandbox_with(in_use) if is_confined else None)

    def _sandbox_with(self, launchers: tuple[Launcher, ...]) -> ChecksSandbox:
        from grader.sandbox.checks import ChecksSandbox

        if launchers not in self._sandboxes:
            self._sandboxes[launchers] = ChecksSandbox(launchers, self._setup.private)
        return self._sandboxes[launchers]
