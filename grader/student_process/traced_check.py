"""Record a call that cannot be made alone, such as a method's, by running its visible check."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

import pytest

from grader.checking import determinism
from grader.checking.blame import Answer
from grader.checking.local import LocalRunner
from grader.checking.output import KeptOutput
from grader.model.probes import Recording, Setting, Trace
from grader.model.statuses import Status
from grader.student_process import direct_end
from grader.student_process.loader import Loader
from grader.student_process.probe_end import ProbeEnd
from grader.tracing.cells import first_lines
from grader.tracing.tracer import Endless, Tracer


def warm_up() -> type[ProbeEnd]:
    direct_end.warm_up()
    return _CheckEnd


class _CheckEnd(ProbeEnd):
    def record(self, setting: Setting, task: Trace, folder: Path, scratch: str) -> Recording:
        """The recording is empty if the check does not fail here as it did in grading."""
        assert task.check
        sources, check = setting.sources, task.check
        paths = {os.path.join(folder, *file.split("/")): file for file in sources.files}
        tracer = Tracer(task.call, paths, task.most_lines, task.count)
        answer = Answer(sources, setting.given, {}, setting.cpu_seconds, setting.memory_mb)
        runner = LocalRunner(folder, answer, os.path.dirname(scratch))
        loader = _Loader(str(folder), lambda *_: None)
        loader.graded = tuple(sources.origins)
        loader.cells = {
            file: first_lines(sources, file) for file in sources.files if file.endswith(".py")
        }

        statuses = []

        def run() -> None:
            with suppress(Endless), tracer.watching():
                statuses.append(runner.run(check, None, KeptOutput()).status)

        determinism.install(scratch)
        runner.collect([check.partition("::")[0]], run, loader)
        return Recording() if Status.PASSED in statuses else tracer.recording()


class _Loader(Loader):
    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        self.install()  # now, to come before pytest's own import hook
