"""What was handed in, as a list of files: a folder, a single file or a zip. It is only read."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.limits import MIB, SUBMISSION_BYTES, SUBMISSION_FILES

_SKIPPED_FOLDERS = frozenset({"__MACOSX", "__pycache__", "node_modules", "site-packages"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_ZIP_ENTRIES = 200_000  # with room for a virtual environment, which is skipped


class Refused(Exception):
    """A submission, or one of its files, cannot be used. The text tells the student why."""


class File(NamedTuple):
    size: int
    read: Callable[[], bytes]  # raises Refused or OSError


class Submission(NamedTuple):
    files: dict[str, File]  # by relative path, with "/"
    single: str | None = None  # the one file that was named, if it was not a folder or zip
    refusal: str | None = None  # why none of it can be used


def open_submission(path: Path) -> Submission:
    """List a submission. Only a path that is absent or cannot be opened raises (UsageError)."""
    try:
        if path.is_dir():
            os.scandir(path).close()
            return collect(folder_files(path))
        if not stat.S_ISREG(path.stat().st_mode):
            raise UsageError(f"The submission {path} is not a file or a folder. Name one.")
        path.open("rb").close()
    except OSError as error:
        cause = (
            "does not exist"
            if isinstance(error, FileNotFoundError)
            else f"cannot be opened ({error.strerror})"
        )
        raise UsageError(f"The submission {path} {cause}. Check the path.") from None
    files = dict(_files_beside(path)) if path.suffix.lower() != ".zip" else {}
    return single_file(path.name, _disk_file(path, path.parent), files)


def single_file(name: str, file: File, beside: dict[str, File] | None = None) -> Submission:
    """Make a submission of one file. Of those `beside` it, only its own helpers are used."""
    if name.lower().endswith(".zip"):
        return collect([(name, file)])
    return Submission((beside or {}) | {name: file}, single=name)


def collect(files: Iterable[tuple[str, File]]) -> Submission:
    """Make a submission of these files, within the limits. A zip among no code is opened."""
    try:
        found = _within_limits(files)
        zips = [name for name in found if name.lower().endswith(".zip")]
        if zips and not any(name.lower().endswith((".py", ".ipynb", ".py.txt")) for name in found):
            found = _within_limits(
                (f"{name[:-4]}/{inner}" if zips[1:] else inner, file)
                for name in zips
                for inner, file in zip_files(name, io.BytesIO(found[name].read()))
            )
    except Refused as refusal:
        return Submission({}, refusal=str(refusal))
    except OSError as error:
        return Submission({}, refusal=f"The submission cannot be read: {error.strerror}.")
    return Submission(found)


def _within_limits(files: Iterable[tuple[str, File]]) -> dict[str, File]:
    found, size = {}, 0
    for name, file in files:
        found[name], size = file, size + file.size
        if size > SUBMISSION_BYTES or len(found) > SUBMISSION_FILES:
            limit = (
                f"{SUBMISSION_BYTES // MIB} MiB"
                if size > SUBMISSION_BYTES
                else f"{SUBMISSION_FILES:,} files"
            )
            raise Refused(
                f"The submission is over the limit of {limit}, unpacked. Hand in only your code."
            )
    return found


def is_clutter(name: str) -> bool:
    """Tell a file or folder that tools leave behind: .git, ._board.py, caches and the like."""
    return name.startswith(".") or name in _SKIPPED_FOLDERS or name.endswith(".pyc")


def folder_files(root: Path) -> Iterator[tuple[str, File]]:
    pending = [(str(root), "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        if prefix and any(entry.name in _ENVIRONMENT_MARKS for entry in entries):
            continue
        for entry in entries:
            if is_clutter(entry.name):
                continue
            name = _text(prefix + entry.name)
            if entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, f"{name}/"))
            else:
                yield name, _disk_file(entry, root)


def _files_beside(path: Path) -> Iterator[tuple[str, File]]:
    """List a single file's neighbours, and the packages among them, however large its folder is."""
    try:
        entries = [entry for entry in os.scandir(path.parent) if not is_clutter(entry.name)]
    except OSError:
        return
    for entry in entries[:SUBMISSION_FILES]:
        if not entry.is_dir(follow_symlinks=False):
            yield _text(entry.name), _disk_file(entry, path.parent)
        elif os.path.isfile(os.path.join(entry.path, "__init__.py")):
            for name, file in collect(folder_files(Path(entry.path))).files.items():
                yield f"{_text(entry.name)}/{name}", file


def _text(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode(errors="replace")


def _disk_file(entry: os.DirEntry[str] | Path, root: Path) -> File:
    path = os.fspath(entry)
    try:
        facts = os.lstat(path)
        if stat.S_ISLNK(facts.st_mode):
            if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
                return _unusable(entry.name, _LEAVES)
            facts = os.stat(path)
    except OSError as error:
        return _unusable(entry.name, f"cannot be read ({error.strerror}).")
    if not stat.S_ISREG(facts.st_mode):
        return _unusable(entry.name, "is not an ordinary file. Hand in the file itself.")
    return File(facts.st_size, lambda: Path(path).read_bytes())


_LEAVES = "is a link (symlink) to something outside the submission. Hand in the file itself."


def _unusable(name: str, why: str) -> File:
    def refuse() -> bytes:
        raise Refused(f"{_text(name)} {why}")

    return File(0, refuse)


def zip_files(label: str, source: Path | io.BytesIO) -> Iterator[tuple[str, File]]:
    """List a zip without unpacking it. Raises Refused if it is broken or reaches outside itself."""
    import zipfile

    try:
        archive = zipfile.ZipFile(source)
    except Exception:
        raise Refused(
            f"{label} is a broken zip, or not a zip at all. Zip your files again."
        ) from None
    if len(archive.filelist) > _ZIP_ENTRIES:
        raise Refused(f"{label} is over the limit of {SUBMISSION_FILES:,} files.")

    def read(entry: zipfile.ZipInfo) -> bytes:
        try:
            with archive.open(entry) as member:
                return member.read(entry.file_size)  # bounded, even if the header lies
        except Exception:
            raise Refused(
                f"{entry.filename} cannot be unpacked: {label} is broken or has a password. Zip "
                "your files again."
            ) from None

    names = [entry.filename.replace("\\", "/") for entry in archive.filelist]
    environments = tuple(
        name.partition(f"/{mark}")[0] + "/"
        for name in names
        for mark in ("pyvenv.cfg", "conda-meta/history")
        if name.endswith(f"/{mark}")
    )
    for name, entry in zip(names, archive.filelist, strict=True):
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or name.startswith("/") or name[1:2] == ":":
            raise Refused(
                f"{label} holds {name!r}, a path that leads outside it. Zip only your own folder."
            )
        if (
            name.endswith("/")
            or not parts
            or name.startswith(environments)
            or any(map(is_clutter, parts))
        ):
            continue
        is_link = stat.S_ISLNK(entry.external_attr >> 16)
        file = _unusable(name, _LEAVES) if is_link else File(entry.file_size, partial(read, entry))
        yield "/".join(parts), file
