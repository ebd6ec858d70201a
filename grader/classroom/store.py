"""What is kept between runs, in the output folder's `.grade/`."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from msgspec import DecodeError, Struct, json

from grader.model.fingerprint import digest
from grader.model.results import ExerciseResult
from grader.util.errors import UsageError
from grader.util.files import write_atomically

FORMAT = 1
S = TypeVar("S")


class Marks(Struct, frozen=True):
    """One student's result in one exercise."""

    shown: ExerciseResult  # as `feedback` allows
    unredacted: ExerciseResult | None = None  # if that differs
    digest: str = ""  # of all that the result depends on

    @property
    def full(self) -> ExerciseResult:
        return self.unredacted or self.shown


class Record(Struct, kw_only=True):
    """One student's results."""

    format: int = FORMAT
    marks: dict[str, Marks] = {}  # by exercise
    published: str = ""  # a digest of the reports as they were written


class Standing(Struct, array_like=True):
    label: str
    score: float | None


class Ledger(Struct, kw_only=True):
    """How the last finished run left things."""

    format: int = FORMAT
    exercises: list[str] = []
    labels: set[str] = set()  # of every report that may be there, a killed run's too
    standings: dict[str, Standing] = {}  # by student key
    files: dict[str, str] = {}  # a digest of each file that an instructor might edit


class _Versioned(Struct):
    format: int


class Store:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._folder = out / ".grade" / "class"
        self._records = os.path.join(self._folder, "results")
        self.ledger = _load(self._folder / "ledger.json", Ledger) or Ledger()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second run out, and sweep up what a killed one left half written."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with open(self._folder / "lock", "ab") as lock:
            if not _acquire(lock):
                raise UsageError(
                    f"Another `grade class` is writing to {self.out}. Wait for it to finish."
                )
            for folder in (
                self.out,
                self._records,
                self._folder,
                self.out / "reports",
                self.out / "instructor",
            ):
                with suppress(OSError):
                    for name in os.listdir(folder):
                        if name.startswith(".") and name.endswith(".partial"):
                            os.unlink(os.path.join(folder, name))
            yield

    def expect_reports(self, labels: Iterable[str]) -> None:
        if new := set(labels) - self.ledger.labels:
            self.ledger.labels |= new
            self.save_ledger()

    def load(self, key: str) -> Record | None:
        return _load(self._record_path(key), Record)

    def save(self, key: str, record: Record) -> None:
        write_atomically(Path(self._record_path(key)), json.encode(record))

    def save_ledger(self) -> None:
        write_atomically(
            self._folder / "ledger.json", json.encode(self.ledger, order="deterministic")
        )

    def is_as_written(self, name: str) -> bool:
        """Tell whether a file is absent, or is as this program left it."""
        path = self.out / name
        return not path.exists() or digest(path.read_bytes()) == self.ledger.files.get(name)

    def keep_copy(self, name: str) -> Path | None:
        path = self.out / name
        if not path.exists():
            return None
        content = path.read_bytes()
        for number in itertools.count(1):
            copy = path.with_stem(f"{path.stem}.copy-{number}")
            if not copy.exists() or copy.read_bytes() == content:
                break
        write_atomically(copy, content)
        return copy

    def replace(self, name: str, content: bytes) -> Path | None:
        """Write a file. If somebody else made or edited the old one, return where it is kept."""
        path, copy = self.out / name, None
        if not path.exists() or path.read_bytes() != content:
            copy = None if self.is_as_written(name) else self.keep_copy(name)
            write_atomically(path, content)
        self.ledger.files[name] = digest(content)
        return copy

    def _record_path(self, key: str) -> str:
        return os.path.join(self._records, f"{digest(key)[:32]}.json")


def _acquire(lock: BinaryIO) -> bool:
    """Windows and some network drives have no such lock. Each write is still whole there."""
    try:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (ImportError, OSError) as error:
        return not isinstance(error, BlockingIOError)
    return True


def _load(path: str | Path, kind: type[S]) -> S | None:
    """A damaged file counts as absent, so its work is done again."""
    try:
        with open(path, "rb") as file:
            data = file.read()
        found = json.decode(data, type=_Versioned).format
        if found > FORMAT:
            raise UsageError(
                f"{path} has format {found}, but this version reads only format {FORMAT}. Upgrade "
                "kata-grader, or choose another --out."
            )
        return json.decode(data, type=kind)
    except (FileNotFoundError, NotADirectoryError, DecodeError, UnicodeDecodeError):
        return None
