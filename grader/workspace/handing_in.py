"""Pack a workspace's answers into the zip that the student hands in."""

from __future__ import annotations

import os
import posixpath
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.model.course import Course, Exercise
from grader.model.notebooks import is_notebook
from grader.model.results import ExerciseResult, Report, show_score
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.reports.remarks import fault_of, still_hidden, who_is_at_fault
from grader.submissions.blame import Refused, Unreadable
from grader.submissions.finding import find_sources
from grader.submissions.submission import Submission, open_submission, read_file
from grader.util.archives import zipped
from grader.util.errors import GraderError, UsageError
from grader.util.files import cannot_write, write_atomically
from grader.util.stored import STATE_FOLDER
from grader.util.terminal import style
from grader.util.text import first_few
from grader.util.updating import keep_copy

_USUAL_NAME = "submission.zip"


def zip_path(workspace: Path, option: Path | None) -> Path:
    if option is None or option.is_dir():
        return (option or workspace) / _USUAL_NAME
    if option.suffix.lower() != ".zip":
        raise UsageError(f"--out {option} must end in .zip, as in --out {_USUAL_NAME}.")
    return option


def pack_work(workspace: Path, course: Course, work: Mapping[str, Sources]) -> bytes:
    """Zip the files that grading uses, exactly as they were saved, in each exercise's folder."""
    submission = open_submission(workspace)
    try:
        answers = {
            f"{name}/{file}": content
            for name, sources in work.items()
            for file, content in _saved_files(submission, course.exercise(name), sources).items()
        }
    except (Refused, Unreadable) as error:
        raise GraderError(f"No zip was written. {error}") from None
    if not answers:
        reasons = (reason for sources in work.values() for reason in sources.absent.values())
        raise UsageError(f"There is nothing to hand in. {next(reasons, 'Run `grade list`.')}")
    return zipped(answers)


def _saved_files(submission: Submission, exercise: Exercise, sources: Sources) -> dict[str, bytes]:
    if sources.unreadable:
        raise Unreadable(sources.unreadable)
    # A helper that is not in the workspace is made by a notebook's %%writefile.
    helpers = [file for file in sources.files if file not in sources.origins]
    paths = {file: sources.path_in_submission(file) for file in helpers}
    for file in exercise.files:
        if origin := sources.origins.get(file):
            paths[_name_in_zip(file, origin)] = origin
    return {
        file: read_file(path, submission.files[path])
        for file, path in sorted(paths.items())
        if path in submission.files
    }


def _name_in_zip(file: str, origin: str) -> str:
    """Use the name that the exercise expects, so that nobody has to guess which file is meant."""
    is_in_cells = file.endswith(".py") and is_notebook(origin.lower())
    return f"{posixpath.splitext(file)[0]}.ipynb" if is_in_cells else file


def save_zip(path: Path, content: bytes, workspace: Path, course: Course) -> Path | None:
    """Write the zip. If it replaces an earlier one, return the place where that one is kept."""
    copy = None
    try:
        if os.path.lexists(path) and path.read_bytes() != content:
            if not _is_an_earlier_zip(path, course):
                raise UsageError(
                    f"{path} is already there, and `grade submit` did not make it. It was not "
                    "changed. Rename it, or choose another name with --out NAME.zip."
                )
            copy = keep_copy(path, workspace / STATE_FOLDER / "backups")
        write_atomically(path, content, durable=True)
    except OSError as error:
        advice = "Close any program that has it open, or choose another place with --out NAME.zip."
        raise cannot_write(path, error, advice) from None
    return copy


def _is_an_earlier_zip(path: Path, course: Course) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False
    folders = tuple(f"{exercise.name}/" for exercise in course.exercises)
    return all("/" in name for name in names) and any(name.startswith(folders) for name in names)


def warnings(path: Path, course: Course, work: Mapping[str, Sources]) -> Iterator[str]:
    """Say what the student may not expect of the zip at `path`."""
    packed, untouched = open_submission(path), []
    for name, sources in work.items():
        exercise = course.exercise(name)
        if sources.are_the_stubs(exercise.read(exercise.files)):
            untouched.append(name)
        for remark in dict.fromkeys([*sources.absent.values(), *sources.notes]):
            yield f"{name}: {remark}"
        if others := [f for f in sources.beside if not (exercise.folder / f).is_file()]:
            yield f"{name}: the zip also holds the rest of your folder: {first_few(others)}."
        if find_sources(packed, exercise, others=course.exercises).files != sources.files:
            yield (
                f"{name}: the zip is not read in the same way as your workspace. Save your answer "
                f"as {name}/{exercise.files[0]}, and run `grade submit` again."
            )
    if untouched:
        yield (
            f"You have not started {', '.join(untouched)}. The zip has only the untouched stub "
            f"for {'each' if untouched[1:] else 'it'}. If you did write an answer, save it and "
            "run `grade submit` again."
        )


def score_lines(report: Report, course: Course) -> Iterator[str]:
    """Give each exercise that was started a line, and add them all up."""
    shown = [each for each in report.exercises if each.started or each.status != Status.FAILED]
    width = max((len(each.name) for each in shown), default=0)
    yield from (f"  {each.name:<{width}}  {_outcome(each, course)}" for each in shown)
    if report.has_fault:
        yield from (fault_of(each) for each in shown if each.status == Status.FAULT)
        yield f"No total: {who_is_at_fault(report.exercises)}. You can still hand in the zip."
    elif report.max_score:
        yield style(f"Total: {show_score(report.score, report.max_score)}", bold=True)
    if report.scope == "visible":
        yield f"These are the visible checks only. {still_hidden(report.exercises)}"


def _outcome(result: ExerciseResult, course: Course) -> str:
    if result.status == Status.FAULT:
        return style("not graded", "magenta")
    score = f"{show_score(result.score, result.max_score):<9}  " if result.max_score else ""
    if result.status == Status.PASSED:
        is_by_hand = course.exercise(result.name).is_graded_only_by_hand
        verdict = "solved" if result.hidden_share is None else "the visible checks passed"
        return "a person will grade this" if is_by_hand else score + style(verdict, "green")
    if result.status == Status.MISSING:
        return score + style("missing", "red")
    return f"{score}{style('not solved', 'red')}; see `grade run {result.name}`"


def left_out(course: Course, chosen: Sequence[Exercise], work: Mapping[str, Sources]) -> list[str]:
    """Name the exercises that the student has worked on, but did not choose."""
    return [
        each.name
        for each in course.exercises
        if each not in chosen
        and work[each.name].origins
        and not work[each.name].are_the_stubs(each.read(each.files))
    ]
