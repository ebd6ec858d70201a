"""Decide what a new handout does to each exercise and file of a workspace. Nothing is written."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from grader.model import visibility
from grader.model.course import Course, Exercise, course_settings
from grader.model.locate import WORKSPACE_FILE, Location
from grader.model.settings import to_toml
from grader.model.sources import is_unchanged
from grader.model.visibility import Audience
from grader.model.workspace_files import (
    COURSE_FOLDER,
    release_times,
    released_digests,
    workspace_files,
)
from grader.util.errors import UsageError
from grader.util.files import walk
from grader.util.updating import content_digest, has_digest
from grader.workspace.progress import current_work
from grader.workspace.starting import copied_digests
from grader.workspace.update.handout import COURSE_SETTINGS, EXERCISES, Handout

_RECORDS = (f"{COURSE_FOLDER}/released.json", f"{COURSE_FOLDER}/times.json")


@dataclass
class Plan:
    """What will change. Files are named by their paths in the workspace."""

    workspace: Path
    old: Course | None  # None if the workspace's course has gone
    new: Handout
    added: list[str] = field(default_factory=list)  # these three name exercises
    withdrawn: list[str] = field(default_factory=list)
    staying: list[str] = field(default_factory=list)  # they came in another handout
    writes: dict[str, bytes | None] = field(default_factory=dict)  # None removes the file
    to_copy: list[str] = field(default_factory=list)  # edited, so copied before they are replaced
    kept: list[str] = field(default_factory=list)  # the student's, although the course's changed
    revised: list[str] = field(default_factory=list)  # what the instructor has changed
    old_files: dict[str, bytes] = field(default_factory=dict)  # as the course had them before
    digests: dict[str, str] = field(default_factory=dict)  # the next record of what was released
    times: dict[str, float] = field(default_factory=dict)
    is_order_known: bool = True  # is it certain that the handout is not older?

    @property
    def was_a_handout(self) -> bool:
        return self.old is None or self.old.root == self.workspace.resolve() / COURSE_FOLDER


def make_plan(workspace: Path, old: Course | None, new: Handout, force: bool) -> Plan:
    plan = Plan(workspace, old, new)
    times = release_times(workspace).read(float) if plan.was_a_handout else {}
    if not force:
        _require_the_same_course(old, new)
        _require_no_older(times, new)
    _sort_exercises(plan, times)
    _FileSorter(plan).sort()
    return plan


def _require_the_same_course(old: Course | None, new: Handout) -> None:
    if old and old.title.casefold().split() != new.course.title.casefold().split():
        raise UsageError(
            f'That handout is for the course "{new.course.title}", but this workspace is for '
            f'"{old.title}". Nothing was changed.\nFor another course, unzip the handout into a '
            "new folder and work there. If only the course's name has changed, add --force."
        )


def _require_no_older(times: dict[str, float], new: Handout) -> None:
    if any(new.times.get(e.name, 0) < times.get(e.name, 0) for e in new.course.exercises):
        raise UsageError(
            "That handout is older than the one in this workspace, so nothing was changed.\nRun "
            "`grade update` in the folder that has your answers, and name the newest download. "
            "If you really want the older lessons and checks, add --force."
        )


def _sort_exercises(plan: Plan, times: dict[str, float]) -> None:
    """An absent exercise was withdrawn only if it came with one that is in the new handout.

    So a course can also have a separate handout for each week.
    """
    before = [each.name for each in plan.old.exercises] if plan.old else []
    now = [each.name for each in plan.new.course.exercises]
    if plan.was_a_handout and (released := released_digests(plan.workspace).read(str)):
        # An interrupted update may have written a part of a new exercise.
        before = [name for name in before if f"{EXERCISES}{name}/exercise.toml" in released]
    replaced = {times.get(name, 0) for name in before if name in now}
    plan.is_order_known = bool(plan.new.times) or not replaced
    plan.added = [name for name in now if name not in before]
    for name in before:
        if name not in now:
            is_replaced = plan.is_order_known and times.get(name, 0) in replaced
            (plan.withdrawn if is_replaced or not plan.was_a_handout else plan.staying).append(name)
    plan.times = {name: times[name] for name in plan.staying if name in times} | plan.new.times


class _FileSorter:
    """Compares three versions of each file: the old handout's, the new one's and the student's."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._top = plan, plan.workspace
        self._old_exercises = [e for e in plan.old.exercises if not e.fault] if plan.old else []
        plan.old_files = _old_files(plan, self._old_exercises)
        released = released_digests(self._top).read(str) if plan.was_a_handout else {}
        copied = copied_digests(self._top).read(str)
        original = {name: content_digest(data) for name, data in plan.old_files.items()}
        self._records = (original, copied, released)  # a later one is the more exact
        self._before = original | copied | released
        exercises = (*self._old_exercises, *plan.new.course.exercises)
        self._stubs = {f"{each.name}/{file}" for each in exercises for file in each.files}
        self._replaceable = {n for each in plan.new.course.exercises for n in _never_graded(each)}

    def sort(self) -> None:
        plan = self._plan
        wanted = {name: data for name, data in plan.new.files.items() if name not in _RECORDS}
        if plan.staying:
            wanted[COURSE_SETTINGS] = self._joined_settings()
        plan.digests = {name: content_digest(data) for name, data in wanted.items()}
        # The folder of a withdrawn exercise stays whole if the student has worked in it.
        worked_in = [name for name in plan.withdrawn if self._has_work(name)]
        elsewhere = self._answered_elsewhere()
        for name in sorted({*wanted, *self._before} - set(_RECORDS)):
            owner = name.removeprefix(EXERCISES).partition("/")[0]
            is_needed = owner in plan.staying or (plan.staying and owner == "_shared")
            if name not in wanted and is_needed:
                plan.digests[name] = self._before[name]
            elif name.partition("/")[0] not in worked_in and self._is_inside(name):
                self._sort_file(name, wanted.get(name), name in elsewhere)

    def _sort_file(self, name: str, content: bytes | None, is_answered_elsewhere: bool) -> None:
        plan, path = self._plan, self._top / name
        is_revised = content is None or not has_digest(content, self._before.get(name))
        if is_revised:
            plan.revised.append(name)
        found = path.read_bytes() if path.is_file() else None
        if content_digest(found) == content_digest(content):
            return
        if is_answered_elsewhere:  # a fresh stub would be graded in place of that answer
            plan.kept += [name] if is_revised else []
        elif found is None or name.startswith(f"{COURSE_FOLDER}/") or self._is_intact(name, found):
            plan.writes[name] = content
        elif name == WORKSPACE_FILE or (is_revised and self._may_replace(name, found, content)):
            plan.writes[name] = content
            plan.to_copy.append(name)
        elif is_revised:
            plan.kept.append(name)

    def _may_replace(self, name: str, found: bytes, content: bytes | None) -> bool:
        """Tell whether an edited file is certain not to be a part of an answer."""
        if name in self._stubs:  # an editor may have changed only its spacing
            stub = self._plan.old_files.get(name)
            return stub is not None and is_unchanged(name, found, stub)
        is_general = name in ("README.md", "requirements.txt") or name.startswith("_shared/")
        return content is not None and (is_general or name in self._replaceable)

    def _is_intact(self, name: str, found: bytes) -> bool:
        return any(has_digest(found, record.get(name)) for record in self._records)

    def _is_inside(self, name: str) -> bool:
        """A record is a file that anyone can edit, so its names are not trusted."""
        return Path(os.path.normpath(self._top / name)).is_relative_to(self._top)

    def _has_work(self, exercise: str) -> bool:
        files = walk(self._top / exercise)
        return not all(self._is_intact(f"{exercise}/{n}", path.read_bytes()) for n, path in files)

    def _answered_elsewhere(self) -> set[str]:
        """Find the stubs that are gone because the student's answer has another name."""
        if self._plan.old is None:
            return set()
        work = current_work(Location(self._plan.old, self._top), self._old_exercises)
        return {
            f"{each.name}/{file}"
            for each in self._old_exercises
            for file in each.files
            if work[each.name].origins.get(file, "").startswith(f"{each.name}/")
            and not os.path.lexists(self._top / each.name / file)
        }

    def _joined_settings(self) -> bytes:
        plan = self._plan
        before = [each.name for each in plan.old.exercises] if plan.old else []
        order = [name for name in before if name not in plan.withdrawn + plan.added] + plan.added
        return to_toml(course_settings(plan.new.course.root) | {"order": order}).encode()


def _old_files(plan: Plan, exercises: list[Exercise]) -> dict[str, bytes]:
    """Return what the old course would put in a handout."""
    if plan.old is None:
        return {}
    files = workspace_files(plan.old, exercises, COURSE_FOLDER)
    if plan.was_a_handout:
        on_disk = walk(plan.old.root / "exercises")
        public = {name: path.read_bytes() for name, path in on_disk}
    else:
        public = visibility.course_files(plan.old, exercises, Audience.HANDOUT)
    return files | {EXERCISES + name: data for name, data in public.items()}


def _never_graded(exercise: Exercise) -> Iterator[str]:
    """Yield the files of which `grade` uses only the course's own copy."""
    files = ("README.md", *exercise.given, *exercise.check_names())
    return (f"{exercise.name}/{file}" for file in files)
