"""An engine that runs every check as a direct check, in this process and with no sandbox."""

from __future__ import annotations

import io
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any

import pytest
from msgspec.structs import replace

from grader.direct.student.answer_loader import AnswerLoader
from grader.direct.student.local import LocalRunner
from grader.direct.student.restoring import left_as_it_was, restored
from grader.explaining.words.errors import stopped_import
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.grading.planned_job import PlannedJob, answer_of
from grader.model.course import Course, Exercise
from grader.model.jobs import Ended, Job, JobEvent, JobOptions, Planned
from grader.model.limits import OUTPUT_BYTES
from grader.model.outcomes import Check, Outcome
from grader.model.sources import Sources, modules_of
from grader.model.statuses import Status
from grader.model.typist import Typist
from grader.running.loading import own_tests
from grader.running.shared import determinism
from grader.running.shared.blame import Answer
from grader.running.shared.messages import Problem, ScriptEnded, safe_outcome, without_blame
from grader.running.shared.plan import file_of
from grader.running.shared.working_folder import WorkingFolder, files_in
from grader.site.browser.keyboard import keyboard
from grader.site.browser.limits import Alarm, Tell
from grader.util import chance
from grader.util.files import write_files


class BrowserEngine(Engine):
    """`plans` has each exercise's checks, as `grade site` collected them."""

    def __init__(self, course: Course, plans: dict[str, list[Check]], tell: Tell) -> None:
        self.course, self.secret, self.tell = course, "", tell
        self.alarm = Alarm(tell)
        self.printed_on_import = ""  # in the last job
        self._plans = plans
        determinism.install(tempfile.gettempdir())

    @property
    def isolation(self) -> str:
        return "process"

    def _judged(self, grading: Grading, options: JobOptions) -> Grading:
        return grading  # every check has run as under plain pytest already

    def _events_of(self, job: Job) -> Generator[JobEvent]:
        plan = self._plans[job.exercise.name]
        events: list[JobEvent] = [Planned(plan, False)]
        if sources := job.sources:
            answer = answer_of(job.exercise, sources)
            with laid_out(job.exercise, sources) as temporary:
                runner = LocalRunner(job.exercise.folder, answer, temporary)
                printed = runner.output  # each check gets another
                _Job(runner, self.alarm, self.tell).grade(job, plan, events.append)
                self.printed_on_import = printed.text()
        yield from (*events, Ended())


@contextmanager
def laid_out(exercise: Exercise, sources: Sources) -> Iterator[str]:
    """Put the student's files in place of the stubs, and yield a temporary folder."""
    stubs = exercise.read(exercise.files)
    helpers = [path for file in sources.files if not (path := exercise.folder / file).exists()]
    modules = modules_of(sources.files, sources.pythonpath)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary,
        left_as_it_was(str(exercise.course_root), ["__main__", *modules]),
    ):
        write_files(exercise.folder, sources.files)
        try:
            yield temporary
        finally:
            write_files(exercise.folder, stubs)
            for path in helpers:  # or they would pass for files of the course
                path.unlink(missing_ok=True)


class _Job(PlannedJob):
    """The alarm keeps the limits, and a program runs in this process."""

    def __init__(self, runner: LocalRunner, alarm: Alarm, tell: Tell) -> None:
        super().__init__(runner, _Loader(runner.working_folder, runner.answer, alarm))
        self._alarm, self._tell, self._printed = alarm, tell, _Printed()

    def grade(self, job: Job, plan: list[Check], emit: Callable[[JobEvent], None]) -> None:
        def printed() -> int:
            return runner.output.size + self._printed.tell()

        runner = self.runner
        self._alarm.restart(job.exercise.cpu_seconds)
        files = list(dict.fromkeys(file_of(check.id) for check in plan))
        folders = [runner.working_folder.originals, runner.working_folder.path]
        with self._alarm.watching(folders, runner.answer.sources, printed):
            self.collect(files, lambda: self.run_plan(job, plan, emit), self)

    def run(self, check: Check, following: Check | None) -> Outcome:
        self._tell("check", check.title)
        self._alarm.restart(check.cpu_seconds)
        outcome = super().run(check, following)
        if (abort := self._alarm.abort) and outcome.status != abort.status:  # it was caught
            outcome = replace(self.runner.explain(abort), pictures=outcome.pictures)
        self._alarm.abort = None
        if outcome.status == Status.FAULT:  # there is no reference answer here to prove that
            outcome = without_blame(outcome)
        output, outcome = outcome.output, safe_outcome(outcome, self.runner.answer.sources)
        outcome.output, outcome.cpu_seconds = output, self._alarm.seconds
        return outcome

    def execute(
        self, file: str, stdin: str | Typist, args: list[str], seed: int
    ) -> tuple[bytes, ScriptEnded]:
        folder = self.runner.working_folder
        modules = ["__main__", *modules_of(folder.files, self.runner.answer.sources.pythonpath)]
        loader, printed = ProgramLoader(folder, self.runner.answer), _Printed()
        with left_as_it_was(None, modules), restored(vars(self), "_printed"):
            sys.meta_path[:] = [f for f in sys.meta_path if not isinstance(f, AnswerLoader)]
            self._printed = printed
            sys.stdout = io.TextIOWrapper(printed, "utf-8", newline="\n", write_through=True)
            chance.seed(seed)
            with keyboard(stdin, printed, folder) as screen:
                status, _ = loader.run_as_main(file, args)
        abort = self._alarm.abort
        stopped = (abort.status, abort.message, abort.trace) if abort else None
        if screen.at_the_stop is not None:
            return screen.at_the_stop[:OUTPUT_BYTES], ScriptEnded(0)
        return printed.getvalue()[:OUTPUT_BYTES], ScriptEnded(status, loader.ended_by, stopped)

    def run_pytest(self, *arguments: str) -> str:
        folder = arguments[0]
        modules = modules_of(files_in(folder), self.runner.answer.sources.pythonpath)
        with left_as_it_was(folder, list(modules)), restored(vars(self._alarm), "folders"):
            self._alarm.folders = [folder]
            sys.meta_path[:] = [f for f in sys.meta_path if not isinstance(f, AnswerLoader)]
            return own_tests.run_pytest(*arguments)

    @pytest.hookimpl(tryfirst=True)
    def pytest_timeout_set_timer(self, settings: Any) -> bool:
        """Let the alarm obey `@pytest.mark.timeout`."""
        self._alarm.lower_limit(settings.timeout)
        return True


class _Loader(AnswerLoader):
    def __init__(self, folder: WorkingFolder, answer: Answer, alarm: Alarm) -> None:
        super().__init__(folder, answer)
        self._alarm = alarm

    def on_problem(self, problem: Problem) -> None:
        if abort := self._alarm.abort:
            self.problems.append(
                stopped_import(self.sources, problem.file, abort.action, abort.trace)
            )
            self._alarm.restart()
        else:
            super().on_problem(problem)


class ProgramLoader(AnswerLoader):
    """Runs one program, and keeps the exception that ended it."""

    ended_by: Problem | None = None

    def on_problem(self, problem: Problem) -> None:
        self.ended_by = problem


class _Printed(io.BytesIO):
    def close(self) -> None:
        """Stay readable after the program's stream has gone."""
