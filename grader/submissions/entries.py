"""A download as a tree of entries, which is the same for a folder and for a zip.

`submission` does the listing. This module only groups the files, and unpacks nothing.
"""

from __future__ import annotations

import os
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.submissions.blame import Refused, Unreadable, retried
from grader.submissions.submission import (
    File,
    is_clutter,
    list_folder,
    list_zip,
    member_files,
    open_folder,
    unpack,
    unreadable_file,
)
from grader.submissions.zip_damage import inspect
from grader.util.errors import UsageError

_Members = list[tuple[str, zipfile.ZipInfo]]
_HAS_PASSWORD = 0x1


class Entry(NamedTuple):
    """A file or a folder in a download."""

    name: str
    # Everything in a folder, by relative path; for a file, itself. May raise Refused or OSError.
    files: Callable[[], Iterable[tuple[str, File]]]
    children: Callable[[], list[Entry]] | None = None  # None for a file


class Listing(NamedTuple):
    """What is at the top of a download."""

    entries: list[Entry]
    warnings: list[str]  # about damage that may hide somebody's work


def list_download(path: Path, skip: Collection[Path] = ()) -> Listing:
    """List a folder or a zip, in order, without clutter and without the paths in `skip`."""
    try:
        if path.is_dir():
            skipped = {os.path.realpath(each) for each in skip}
            return Listing(_on_disk(os.path.realpath(path), skipped), [])
        if not stat.S_ISREG(path.stat().st_mode):
            raise zipfile.BadZipFile
        archive = retried(lambda: zipfile.ZipFile(path))
        damage = inspect(archive)
        if damage.is_incomplete:
            raise zipfile.BadZipFile
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be opened ({error.strerror}). Check the path.") from None
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise UsageError(
            f"{path} is not a folder or a whole zip. Name the folder or zip that holds everybody's "
            "work; if it is a zip, download it again."
        ) from None
    describe = partial(_member, path.name, archive, damage.members)
    entries = _in_zip(path.name, describe, list_zip(archive))
    if not damage.members:
        return Listing(entries, [])
    return Listing(entries, [f"{path} is damaged, so some work may be missing. Download it again."])


def _member(
    label: str, archive: zipfile.ZipFile, damaged: set[zipfile.ZipInfo], member: zipfile.ZipInfo
) -> File:
    """No student made the download's zip, so a member that cannot be unpacked is not theirs."""

    def fault() -> Unreadable:
        is_ordinary = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if member in damaged or (is_ordinary and not member.flag_bits & _HAS_PASSWORD):
            return Unreadable(
                f"{member.filename} is damaged in {label}. Download {label} again, and run the "
                "same command."
            )
        return Unreadable(
            f"{label} has a password, or is compressed in an unusual way. Unpack it, and give "
            "the folder instead."
        )

    def read() -> bytes:
        try:
            return unpack(label, archive, member).read()
        except Refused:
            raise fault() from None

    return unreadable_file(fault()) if member in damaged else File(member.file_size, read)


def _on_disk(folder: str, skip: set[str]) -> list[Entry]:
    entries = []
    for listed, found in list_folder(folder):
        if found.path in skip:
            continue
        name = unicodedata.normalize("NFC", listed)  # a student has the same name as in a zip
        if os.path.isdir(found.path):
            children = partial(_readable_children, found.path, skip)
            entries.append(Entry(name, partial(open_folder, Path(found.path)), children))
        else:
            entries.append(Entry(name, partial(_loose_file, name, found.path)))
    return sorted(entries, key=lambda entry: entry.name)


def _readable_children(folder: str, skip: set[str]) -> list[Entry]:
    try:
        return _on_disk(folder, skip)
    except OSError:
        return []


def _loose_file(name: str, path: str) -> Iterator[tuple[str, File]]:
    facts = retried(lambda: os.lstat(path))
    if not stat.S_ISREG(facts.st_mode):  # a link could lead to a classmate's file
        raise Refused(f"{name} is a link (symlink), or a special file. Hand in the file itself.")
    yield name, File(facts.st_size, Path(path).read_bytes, path, os.path.dirname(path))


def _in_zip(
    label: str, describe: Callable[[zipfile.ZipInfo], File], members: _Members
) -> list[Entry]:
    entries = []
    folders: dict[str, _Members] = {}
    for path, member in members:
        name, slash, rest = path.lstrip("/").removeprefix("./").partition("/")
        if not name or (is_clutter(name) and name != ".."):
            continue
        if name == ".." or not slash:
            name += slash + rest
            entries.append(Entry(name, partial(member_files, label, describe, [(name, member)])))
        else:
            folders.setdefault(name, []).extend([(rest, member)] if rest else [])
    for name, inside in folders.items():
        files = partial(member_files, label, describe, inside)
        entries.append(Entry(name, files, partial(_in_zip, label, describe, inside)))
    return sorted(entries, key=lambda entry: entry.name)
