"""Write drafts into a course. A later import updates them, and keeps the author's own edits."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from grader.importing import libraries
from grader.importing.draft import BadSource, Draft
from grader.importing.merging import merge_settings, new_settings
from grader.model.course import course_settings
from grader.model.new_exercises import first_settings, problem_with_name
from grader.util import stored
from grader.util.digests import digest
from grader.util.errors import CourseError, GraderError, UsageError
from grader.util.files import walk, write_atomically
from grader.util.text import decode
from grader.util.updating import IfEdited, Updater, content_digest

_RECORD = ".imported.json"  # in solutions/NAME/, which students never get
_FROM_SOURCE = ".from-source"  # likewise


class _Record(stored.Stored):
    """What the last import of one exercise made. Paths start at the course's root."""

    source: str
    written: dict[str, str] = {}  # the digests of the `Updater`
    made: dict[str, str] = {}  # a digest of each file that the source gave, even if it was not used
    settings: dict[str, Any] = {}


@dataclass
class Saved:
    """What an import did to one exercise."""

    draft: Draft
    is_new: bool
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # files that only the author has changed
    conflicts: list[str] = field(default_factory=list)  # sentences about what both have changed


def save(root: Path, drafts: Sequence[Draft], *, any_source: bool) -> list[Saved]:
    """Write all the drafts or none. `any_source` lets a draft replace one from another source."""
    for index, draft in enumerate(drafts):
        _require_usable_name(draft, drafts[:index])
    records = [_last_record(root, draft, any_source) for draft in drafts]
    course_file, course_text = root / "exercises" / "course.toml", _course_text(root, drafts)
    paths = [path for d, r in zip(drafts, records, strict=True) for path in _paths(root, d, r)]
    try:
        with _all_or_nothing([course_file, *paths]):
            if course_text:
                write_atomically(course_file, course_text)
            saved = [_save(root, d, r) for d, r in zip(drafts, records, strict=True)]
    except OSError as error:
        raise GraderError(
            f"{error.filename or root} cannot be written ({error.strerror}). Nothing was imported. "
            "Fix that, or choose another folder with --course DIR."
        ) from None
    return saved


def _require_usable_name(draft: Draft, earlier: Sequence[Draft]) -> None:
    if problem := problem_with_name(draft.name):
        raise BadSource(draft.source, f"{problem} Give the name with --name.")
    for other in earlier:
        if other.name.casefold() == draft.name.casefold():
            raise BadSource(
                draft.source,
                f"this and {other.source} would both be called {draft.name}. Import one of them "
                "alone, with --name.",
            )


def _last_record(root: Path, draft: Draft, any_source: bool) -> _Record | None:
    path = root / "solutions" / draft.name / _RECORD
    try:
        record = stored.load(path, _Record)
    except (stored.Damaged, OSError):
        raise BadSource(
            path, "this record of the last import cannot be read. Restore it, or use --name."
        ) from None
    if record is None:
        for taken in (*root.glob("exercises/*"), *root.glob("solutions/*")):
            is_in_use = not taken.is_dir() or any(walk(taken))
            if taken.name.casefold() == draft.name.casefold() and is_in_use:
                raise BadSource(taken, "this was not made by an import. Use another --name.")
        return None
    earlier = (root / record.source).resolve()
    if earlier != draft.source and earlier.exists() and not (any_source or draft.is_known_by_name):
        raise BadSource(
            draft.source,
            f"the exercise {draft.name} was imported from {earlier}. To update it from this "
            f"source instead, add --name {draft.name}. For a new exercise, use another --name.",
        )
    return record


def _files(draft: Draft) -> dict[str, bytes]:
    public = draft.stubs | draft.given | draft.files
    files = {f"exercises/{draft.name}/{name}": content for name, content in public.items()}
    return files | {f"solutions/{draft.name}/{n}": content for n, content in draft.solution.items()}


def _paths(root: Path, draft: Draft, record: _Record | None) -> list[Path]:
    own = [f"exercises/{draft.name}/exercise.toml", f"solutions/{draft.name}/{_RECORD}"]
    names = [*_files(draft), *(record.made if record else ())]
    return [*(root / name for name in (*own, *names)), *(_aside(root, draft, n) for n in names)]


def _aside(root: Path, draft: Draft, name: str) -> Path:
    return root / "solutions" / draft.name / _FROM_SOURCE / name


def _save(root: Path, draft: Draft, last: _Record | None) -> Saved:
    settings_file = root / "exercises" / draft.name / "exercise.toml"
    saved, files = Saved(draft, is_new=not settings_file.exists()), _files(draft)
    record_file = root / "solutions" / draft.name / _RECORD
    if last is None:  # written first, so that an import that is killed knows its own files
        last = _Record(_from(root, draft.source), {n: content_digest(c) for n, c in files.items()})
        stored.save(record_file, last)
    made = {name: digest(content) for name, content in files.items()}
    updater = Updater(root, last.written)
    for name in dict.fromkeys([*files, *last.made]):
        is_deleted = name in last.made and not saved.is_new and not os.path.lexists(root / name)
        if is_deleted and name not in _essential(draft):
            updater.kept += [name] if name in files else []
        else:
            updater.update(name, files.get(name), IfEdited.KEEP)
    saved.written = updater.written
    for name in updater.kept:
        if made.get(name) == last.made.get(name):
            saved.kept.append(name)
        elif name in files:
            write_atomically(aside := _aside(root, draft, name), files[name])
            saved.conflicts.append(
                f"Both you and the source have changed {name}. Your version stays. Compare it "
                f"with the source's version, which is {aside.relative_to(root).as_posix()}."
            )
        else:
            saved.conflicts.append(
                f"The source no longer has {name}. You have changed that file, so it stays. "
                "Delete it if students should not get it."
            )
    wanted = draft.all_settings()
    if saved.is_new:
        write_atomically(settings_file, new_settings(wanted))
    else:
        text, conflicts = merge_settings(settings_file, last.settings, wanted)
        saved.conflicts += conflicts
        if text is not None:
            write_atomically(settings_file, text)
            saved.written.append(settings_file.relative_to(root).as_posix())
    record = _Record(_from(root, draft.source), last.written, made, wanted)
    stored.save(record_file, record)
    return saved


def _essential(draft: Draft) -> set[str]:
    """Return the files that come back even if they were deleted, as nothing works without them."""
    stubs = (f"exercises/{draft.name}/{name}" for name in draft.stubs)
    return {*stubs, *(f"solutions/{draft.name}/{name}" for name in draft.solution)}


def _from(root: Path, source: Path) -> str:
    with suppress(ValueError):  # Windows has no relative path between two drives
        return Path(os.path.relpath(source, root)).as_posix()
    return str(source)


def _course_text(root: Path, drafts: Sequence[Draft]) -> str | None:
    """Return what course.toml must now hold, or None if it needs no change."""
    path, needed = root / "exercises" / "course.toml", libraries.requirements(drafts)
    if not os.path.lexists(path):
        order = [draft.name for draft in drafts] if len(drafts) > 1 else []
        lists = {"requirements": needed, "order": order}
        filled = {key: value for key, value in lists.items() if value}
        return new_settings(first_settings(root) | filled)
    try:
        listed: Any = course_settings(root).get("requirements", [])
    except CourseError as error:
        raise UsageError(f"{error} Nothing was imported.") from None
    if not (missing := [each for each in needed if not libraries.is_listed(each, listed)]):
        return None
    document = tomlkit.parse(decode(path.read_bytes()))
    document.setdefault("requirements", []).extend(missing)
    return document.as_string()


@contextmanager
def _all_or_nothing(paths: Iterable[Path]) -> Iterator[None]:
    """If anything goes wrong, put these files back as they were."""
    before = {path: path.read_bytes() if os.path.isfile(path) else None for path in paths}
    new_folders = {folder for path in before for folder in path.parents if not folder.exists()}
    try:
        yield
    except BaseException:
        for path, content in before.items():
            with suppress(OSError):
                if content is None:
                    path.unlink()
                elif not path.is_file() or path.read_bytes() != content:
                    write_atomically(path, content)
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        raise
