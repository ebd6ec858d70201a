"""Run an exercise's visible checks in the kernel's process, with the runner of direct checks."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from grader.direct.student.local import LocalRunner
from grader.direct.student.restoring import left_as_it_was
from grader.grading.job import Grading
from grader.grading.planned_job import PlannedJob, answer_of
from grader.model import visibility
from grader.model.course import Course, Exercise
from grader.model.jobs import Finished, Job, JobEvent
from grader.model.outcomes import Check, Collected, Outcome
from grader.model.sources import Sources, module_name
from grader.model.statuses import Status
from grader.model.visibility import Audience
from grader.running.shared import messages
from grader.running.shared.plan import file_of, make_plan
from grader.util.errors import CourseError, UsageError, nearest
from grader.util.files import write_files
from grader.workspace.in_notebook import kernel
from grader.workspace.in_notebook.kernel import RunCell
from grader.workspace.in_notebook.time_limit import time_limit
from grader.workspace.notebook_importer import NotebookImporter

_STOPPED = "This check took too long, or you stopped it. Look for a loop that never ends."


def run_checks(
    shell: Any, course: Course, exercise: Exercise, saved: Sources, names: Sequence[str]
) -> Grading:
    """`saved` has the student's files as they are on the disk."""
    cells = kernel.cells_run(shell)
    notebook = _running_file(exercise, saved, cells)
    public = visibility.course_files(course, [exercise], Audience.WORKSPACE)
    files = [file for file in exercise.check_names() if f"{exercise.name}/{file}" in public]
    if names and all(any(_is_file(name, file) for file in files) for name in names):
        files = [file for file in files if any(_is_file(name, file) for name in names)]
    if not files:
        raise UsageError(f"{exercise.name} has no checks that you can run here.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as made:
        temporary = os.path.realpath(made)
        folder = Path(temporary, "exercises", exercise.name)
        write_files(folder.parent, public)
        write_files(folder, saved.files)
        own = [module_name(file) for file in exercise.python_files]
        with left_as_it_was(temporary, own):
            ran = {cell.path: (cell.label, cell.code) for cell in cells}
            runner = _Runner(folder, answer_of(exercise, saved), temporary, ran)
            runner.in_notebook.live = shell.user_ns
            path = runner.working_folder.copy_of(str(folder / notebook))
            sys.path[:0] = runner.working_folder.path, str(folder)
            sys.meta_path.insert(0, NotebookImporter(saved, Path(runner.working_folder.path)))
            os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = temporary
            with kernel.known_as(shell.user_module, module_name(notebook), path):
                visible = replace(exercise, scope="visible", rules=None, rubric=())
                return _Job(runner).grade(Grading(visible, saved), files, names)


def _running_file(exercise: Exercise, saved: Sources, cells: list[RunCell]) -> str:
    """Choose the file that the kernel stands for: the one that has most of the cells it ran."""

    def likeness(file: str) -> tuple[bool, int]:
        code = saved.files.get(file, b"").decode()
        is_a_notebook = file in saved.cells or exercise.python_files[file].suffix != ".py"
        return is_a_notebook, sum(len(cell.code) for cell in cells if cell.code.strip() in code)

    if not exercise.python_files:
        raise UsageError(f"{exercise.name} has no Python to check. Run: grade run {exercise.name}")
    return max(exercise.python_files, key=likeness)


class _Runner(LocalRunner):
    """Explains a check that was stopped, too."""

    def explain(self, error: BaseException) -> Outcome:
        if isinstance(error.__context__ or error, KeyboardInterrupt):
            return Outcome(Status.TIMEOUT, message=_STOPPED)
        outcome = super().explain(error)
        if outcome.status == Status.FAULT:  # there is no reference answer here to prove that
            return messages.without_blame(outcome)
        return outcome


class _Job(PlannedJob):
    """Runs checks on the kernel's variables, until one is stopped."""

    def grade(self, grading: Grading, files: list[str], names: Sequence[str]) -> Grading:
        errors: list[Exception] = []

        def record(event: JobEvent) -> None:
            if isinstance(event, Finished):
                grading.outcomes[event.id] = event.outcome

        def run_them() -> None:
            try:
                chosen = _chosen(self.runner.describe(is_the_stub=True), names)
                plan = grading.checks = make_plan(grading.exercise, chosen)
                for check in plan:
                    grading.outcomes[check.id] = Outcome(Status.BLOCKED, message="Not run.")
                self.run_plan(Job(grading.exercise, None), plan, record)
            except (CourseError, UsageError) as error:  # pytest would take it for its own fault
                errors.append(error)

        self.collect(files, run_them)
        if errors:
            raise UsageError(str(errors[0]).replace(f"{self.runner.blame.folder}{os.sep}", ""))
        return grading

    def run(self, check: Check, following: Check | None) -> Outcome:
        outcome = Outcome(Status.TIMEOUT, message=_STOPPED)
        with suppress(KeyboardInterrupt), time_limit(check.cpu_seconds):
            outcome = super().run(check, following)
        self.can_go_on = outcome.status != Status.TIMEOUT
        return outcome


def _chosen(checks: list[Collected], names: Sequence[str]) -> list[Collected]:
    """Keep the checks that are named. They do not wait for those that are not."""
    if not names:
        return checks
    ids = {check.id for name in names for check in _called(name, checks)}
    tests = {check.test.rpartition("::")[2] for check in checks if check.id in ids}
    return [
        replace(check, requires=tuple(r for r in check.requires if r[0].split("::")[-1] in tests))
        for check in checks
        if check.id in ids
    ]


def _called(name: str, checks: list[Collected]) -> list[Collected]:
    """Find the file `test_NAME.py`, or else the test `test_NAME`, or else each `test_NAME_...`."""
    wanted = _bare(name)
    parts = {check.id: [_bare(part) for part in check.test.split("::")[1:]] for check in checks}
    found = (
        [check for check in checks if _is_file(name, file_of(check.id))]
        or [check for check in checks if wanted in parts[check.id]]
        or [check for check in checks if any(p.startswith(f"{wanted}_") for p in parts[check.id])]
    )
    if not found:
        known = [_bare(PurePosixPath(file_of(check.id)).name) for check in checks]
        known = list(dict.fromkeys([*known, *(each[0] for each in parts.values())]))
        near = nearest(wanted, known)
        advice = f"Did you mean {near!r}?" if near else "To run all the checks, call check()."
        raise UsageError(f"There is no visible check called {name!r}. {advice}")
    return found


def _is_file(name: str, file: str) -> bool:
    return _bare(name) == _bare(PurePosixPath(file).name)


def _bare(name: str) -> str:
    """Let "Q1.2", "q1_2" and "test_q1_2.py" be the same name."""
    name = re.sub(r"\W", "_", name.lower().removesuffix(".py"))
    return name.removeprefix("test").removesuffix("_test").strip("_")
