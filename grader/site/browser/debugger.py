"""Explain a failure in this process, with the search and the tracer of `grade explain`."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from grader.direct.student.traced_check import trace_check
from grader.explaining.debugging.debugger import SECONDS, Explainer
from grader.explaining.debugging.prober import Recorder
from grader.explaining.tracing.replay import trace_call, try_program
from grader.grading.planned_job import answer_of
from grader.grading.pool import Cancelled
from grader.model.course import Exercise
from grader.model.probes import Probed, Trace, Try
from grader.model.sources import Sources
from grader.site.browser.engine import BrowserEngine, laid_out


class BrowserDebugger(Explainer):
    """Nothing can interrupt its work, so it looks at the clock between two pieces of it."""

    def __init__(self, engine: BrowserEngine) -> None:
        super().__init__(engine, _Recorder())
        self._deadline = 0.0

    @contextmanager
    def time_limit(self) -> Iterator[None]:
        self._deadline = time.monotonic() + SECONDS
        yield

    def require_not_cancelled(self) -> None:
        if time.monotonic() > self._deadline:
            raise Cancelled


class _Recorder(Recorder):
    def ask(self, exercise: Exercise, sources: Sources, task: Trace | Try) -> Probed:
        answer = answer_of(exercise, sources)
        with laid_out(exercise, sources) as temporary:
            if isinstance(task, Trace) and task.check:
                return Probed(trace_check(answer, task, exercise.folder, f"{temporary}/tmp"))
            os.chdir(exercise.folder)
            sys.path.insert(0, str(exercise.folder))
            if isinstance(task, Trace):
                return Probed(trace_call(sources, task.call, task.most_lines, task.count))
            examples, stop_early = task.examples, task.stop_at_first_failure
            return Probed(behaviours=[try_program(p, examples, stop_early) for p in task.programs])
