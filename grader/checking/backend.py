"""Serve `grader.api` to checks that run beside the student's code."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import PurePath
from typing import Any

from grader.checking import messages
from grader.checking.blame import Answer
from grader.checking.local import LocalRunner
from grader.explain.abort import Abort, stopped_by, too_much_output
from grader.explain.errors import describe_error, import_problem
from grader.model import backends
from grader.model.limits import MIB, OUTPUT_BYTES
from grader.model.results import Picture
from grader.model.statuses import Status
from grader.util import chance


class LocalBackend(backends.Backend):
    """A subclass says how a program is run. Call `begin` before each check."""

    def __init__(self, runner: LocalRunner, answer: Answer) -> None:
        self.pictures: list[Picture] = []
        self._runner, self._answer = runner, answer
        self._script_seeds = count()

    def execute(
        self, file: str, stdin: str, args: list[str], seed: int
    ) -> tuple[bytes, messages.ScriptEnded]:
        """Run a program. Return what it printed, up to the limit, and how it ended."""
        raise NotImplementedError

    def begin(self, id: str) -> None:
        self.pictures, self._script_seeds = [], count(chance.seed_for(id) + 1)

    def attach_picture(self, caption: str, text: str, svg: str | None) -> None:
        self.pictures.append(messages.safe_picture(Picture(caption, text, svg)))
        del self.pictures[: -messages.MOST_PICTURES]

    def map_calls(self, function: Callable[..., Any], calls: list[Any]) -> Any:
        return (self._runner.log.call(function, arguments) for arguments in calls)

    def locate(self, file: str) -> str:
        self._runner.log.count += 1
        return str(self._runner.blame.folder / self._known(file))

    def run_script(self, file: str, stdin: str, args: list[str]) -> backends.ScriptResult:
        file, runner, sources = self._known(file), self._runner, self._answer.sources
        typed = f", typing {stdin!r}" if stdin else ""
        call = runner.log.add_script(" ".join(["python", file, *args]) + typed)
        runner.script_error = None
        printed, ended = self.execute(file, stdin, args, next(self._script_seeds))
        output = printed.decode(errors="replace")
        if ended.stopped:
            with suppress(ValueError):
                print(output[:MIB], end="")
            abort = Abort(*ended.stopped)
            abort.is_about_a_call = True
            raise abort
        if len(printed) >= OUTPUT_BYTES:
            raise too_much_output(sources, ended.problem.trace if ended.problem else [])
        if found := ended.problem:
            if found.column is not None:
                problem = import_problem(
                    sources, file, found.kind, found.text, found.trace, found.column
                )
                raise stopped_by(problem)
            runner.script_error = describe_error(
                sources, found.kind, found.text, found.trace, found.scene
            )
        call.result = output, ended.exit_status
        return backends.ScriptResult(output, ended.exit_status)

    def _known(self, file: str) -> str:
        """Return the exercise's file that a path ends with."""
        answer, parts = self._answer, PurePath(file).parts
        files = (*answer.sources.origins, *answer.sources.absent, *answer.given)
        for known in sorted(files, key=len, reverse=True):
            if parts[-len(PurePath(known).parts) :] == PurePath(known).parts:
                if known in answer.sources.absent:
                    raise Abort(Status.MISSING, answer.sources.absent[known])
                return known
        raise Abort(Status.FAULT, f"{file!r} is none of the exercise's files: {', '.join(files)}.")
