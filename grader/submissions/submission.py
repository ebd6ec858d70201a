"""What was handed in, as a list of files: a folder, a single file or a zip. It is only read."""

from __future__ import annotations

import io
import os
import stat
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader.model.limits import MIB, SUBMISSION_BYTES, SUBMISSION_FILES
from grader.util.errors import UsageError

if TYPE_CHECKING:
    import zipfile

_SKIPPED_FOLDERS = frozenset({"__MACOSX", "__pycache__", "node_modules", "site-packages"})
_ENVIRONMENT_FILES = ("pyvenv.cfg", "conda-meta")
# Limits on the zip itself. They leave room for .git or a virtual environment, which are skipped.
_ZIP_ENTRIES = 200_000
_ZIP_BYTES = 500 * MIB
_DEEPEST_VENV = 8
_UTF8_FLAG = 0x800
_LEAVES = "is a link (symlink) to something outside the submission. Hand in the file itself."


class Refused(Exception):
    """A submission, or one of its files, cannot be used. The text tells the student why."""


class File(NamedTuple):
    """A file on disk or in a zip. Its content is read only when it is needed."""

    size: int
    read: Callable[[], bytes]  # raises Refused or OSError
    # For a file on disk: its real path, and the real path of the folder in which it was found.
    path: str = ""
    root: str = ""
    is_link: bool = False

    def reaches_into(self, folders: Iterable[str]) -> bool:
        """Return whether this file is in one of the folders while its submission is outside."""
        return any(_is_in(self.path, each) and not _is_in(self.root, each) for each in folders)


class Submission(NamedTuple):
    """All the files that one student handed in."""

    files: dict[str, File]  # by relative path, with "/"
    single: str | None = None  # the one file that was named, if it was not a folder or zip
    refusal: str | None = None  # why none of it can be used


def open_submission(path: Path) -> Submission:
    """List a submission. Only a path that is absent or cannot be opened raises (UsageError)."""
    try:
        if path.is_dir():
            return collect(open_folder(path))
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
    return single_file(path.name, _disk_file(path, os.path.realpath(path.parent)), files)


def single_file(name: str, file: File, beside: dict[str, File] | None = None) -> Submission:
    """Make a submission of one file. Of those `beside` it, only its own helpers are used."""
    if _is_zip(name):
        return collect([(name, file)])
    return Submission((beside or {}) | {name: file}, single=name)


def collect(files: Iterable[tuple[str, File]]) -> Submission:
    """Make a submission of these files, within the limits. If none is code, open the zips."""
    try:
        found = _within_limits(files, count_zips=False)
        zips = [name for name in found if _is_zip(name)]
        if zips and not any(name.lower().endswith((".py", ".ipynb", ".py.txt")) for name in found):
            found = _within_limits(
                (f"{name[:-4]}/{inner}" if zips[1:] else inner, file)
                for name in zips
                for inner, file in zip_files(name, _zip_source(name, found[name]))
            )
        elif zips:
            found = _within_limits(found.items())
    except Refused as refusal:
        return Submission({}, refusal=str(refusal))
    except OSError as error:
        return Submission({}, refusal=f"The submission cannot be read: {error.strerror}.")
    return Submission(found)


def require_size(what: str, size: int, limit: int, kind: str, advice: str = "Trim it.") -> None:
    if size > limit:
        raise Refused(f"{what} is over the limit of {limit // MIB} MiB for {kind}. {advice}")


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_in(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def _zip_source(name: str, file: File) -> Path | io.BytesIO:
    require_size(name, file.size, _ZIP_BYTES, "a zip", "Hand in only your code.")
    return (
        Path(file.path) if file.size > SUBMISSION_BYTES and file.path else io.BytesIO(file.read())
    )


def _within_limits(files: Iterable[tuple[str, File]], count_zips: bool = True) -> dict[str, File]:
    found, size = {}, 0
    for name, file in files:
        found[name] = file
        size += file.size if count_zips or not _is_zip(name) else 0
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
    """Return whether a tool left this behind, such as .git, ._board.py or a cache."""
    return name.startswith(".") or name in _SKIPPED_FOLDERS or name.endswith(".pyc")


def list_folder(folder: str) -> list[tuple[str, os.DirEntry[str]]]:
    """Return what is directly in a folder, in order and without clutter, each with its name."""
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    return [(_text(entry.name), entry) for entry in entries if not is_clutter(entry.name)]


def folder_files(root: Path) -> Iterator[tuple[str, File]]:
    """List the files at any depth, except virtual environments and folders that cannot be read."""
    top = os.path.realpath(root)
    pending = [(top, "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            entries = list_folder(folder)
        except OSError:
            continue
        if prefix and any(name in _ENVIRONMENT_FILES for name, _ in entries):
            continue
        for name, entry in entries:
            if entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, f"{prefix}{name}/"))
            else:
                yield prefix + name, _disk_file(entry, top)


def open_folder(root: Path) -> Iterator[tuple[str, File]]:
    """Like `folder_files`, but raise OSError if `root` is unreadable, so it does not seem empty."""
    os.scandir(root).close()
    return folder_files(root)


def _files_beside(path: Path) -> Iterator[tuple[str, File]]:
    """List a single file's neighbours, and the packages among them, however large its folder is."""
    top = os.path.realpath(path.parent)
    try:
        entries = list_folder(top)
    except OSError:
        return
    for name, entry in entries[:SUBMISSION_FILES]:
        if not entry.is_dir(follow_symlinks=False):
            yield name, _disk_file(entry, top)
        elif os.path.isfile(os.path.join(entry.path, "__init__.py")):
            for inner, file in collect(folder_files(Path(entry.path))).files.items():
                yield f"{name}/{inner}", file


def _text(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode(errors="replace")


def _disk_file(entry: os.DirEntry[str] | Path, root: str) -> File:
    """Describe a file found in `root`, which must be a real path. No link may lead out of it."""
    path = os.path.join(root, entry.name) if isinstance(entry, Path) else entry.path
    is_link = False
    try:
        facts = os.lstat(path)
        if is_link := stat.S_ISLNK(facts.st_mode):
            path = os.path.realpath(path)
            parts = path.removeprefix(root).split(os.sep)
            if not _is_in(path, root) or "hidden" in parts or any(map(is_clutter, parts)):
                return _unusable(entry.name, _LEAVES, is_link)
            facts = os.stat(path)
    except OSError as error:
        return _unusable(entry.name, f"cannot be read ({error.strerror}).", is_link)
    if not stat.S_ISREG(facts.st_mode):
        kind = "a link (symlink) to a folder" if is_link else "not an ordinary file"
        return _unusable(entry.name, f"is {kind}. Hand in the file itself.", is_link)
    return File(facts.st_size, lambda: Path(path).read_bytes(), path, root, is_link)


def _unusable(name: str, why: str, is_link: bool) -> File:
    def refuse() -> bytes:
        raise Refused(f"{_text(name)} {why}")

    return File(0, refuse, is_link=is_link)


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
    return member_files(label, archive, list_zip(archive))


def list_zip(archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """Return each member with its name, which is the same whichever system made the zip."""
    members = []
    for member in archive.filelist:
        name = member.filename
        if not member.flag_bits & _UTF8_FLAG:  # macOS and others write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        members.append((unicodedata.normalize("NFC", name.replace("\\", "/")), member))
    return members


def member_files(
    label: str, archive: zipfile.ZipFile, members: Sequence[tuple[str, zipfile.ZipInfo]]
) -> Iterator[tuple[str, File]]:
    """List these members of an open zip, each under the name given ("/" separated)."""
    import zipfile

    def read(entry: zipfile.ZipInfo) -> bytes:
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # `zipfile` unpacks the other methods without bound, whatever size is asked for.
            raise Refused(f"{label} is compressed in an unusual way. Make an ordinary zip.")
        try:
            with archive.open(entry) as member:
                return member.read(entry.file_size)  # bounded, even if the header lies
        except Exception:
            raise Refused(
                f"{entry.filename} cannot be unpacked: {label} is broken or has a password. Zip "
                "your files again."
            ) from None

    environments = {
        name.partition(f"/{sign}")[0].removeprefix("./")
        for name, _ in members
        for sign in ("pyvenv.cfg", "conda-meta/history")
        if name.endswith(f"/{sign}")
    }
    for name, entry in members:
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or name.startswith("/") or name[1:2] == ":":
            raise Refused(
                f"{label} holds {name[:200]!r}, a path that leads outside it. Zip only your "
                "own folder."
            )
        if (
            name.endswith("/")
            or not parts
            or any("/".join(parts[:depth]) in environments for depth in range(1, _DEEPEST_VENV))
            or any(map(is_clutter, parts))
        ):
            continue
        is_link = stat.S_ISLNK(entry.external_attr >> 16)
        file = File(entry.file_size, partial(read, entry))
        yield "/".join(parts), _unusable(name, _LEAVES, is_link) if is_link else file
