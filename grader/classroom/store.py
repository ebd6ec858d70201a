"""What is kept between runs, in the output folder's `.grade/`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import UNSET, Struct, UnsetType, field, json
from msgspec.structs import replace

from grader.grading.comparison import NotCompared
from grader.model.results import ExerciseResult
from grader.util import stored
from grader.util.digests import digest
from grader.util.errors import UsageError

S = TypeVar("S", bound=stored.Stored)


class SecondRunFacts(Struct, frozen=True, omit_defaults=True):
    """What plain pytest showed, for the instructor alone. `Grading` explains the lists of ids."""

    passing: list[str] = []
    undecided: list[str] = []
    not_compared: dict[NotCompared, list[str]] = {}
    is_machine_fault: bool = False  # so the next `grade class` tries again


class Graded(Struct, frozen=True):
    """One student's result in one exercise."""

    shown: ExerciseResult  # as `feedback` allows
    unredacted: ExerciseResult | None = None  # if that differs
    digest: str = ""  # of the other fields, and of the conditions that the course sets
    work: str = ""  # a digest of the student's files
    software: str = ""  # a digest of the software on the machine that graded them
    second_run: SecondRunFacts = field(default_factory=SecondRunFacts, name="second_opinion")
    denied: str | UnsetType = UNSET  # the id of the first check whose outcome `was_denied`

    @property
    def full(self) -> ExerciseResult:
        return self.unredacted or self.shown

    def sealed(self, work: str, conditions: str) -> Graded:
        """Record what this result is for. The digest covers the result too, so damage shows."""
        own = replace(self, work=work, digest="")
        return replace(own, digest=digest(own.as_read_back(), conditions))

    def as_read_back(self) -> Graded:
        """Return this as the store would, where 10 comes back as 10.0."""
        return json.decode(json.encode(self), type=Graded)

    def is_sealed_for(self, work: str, conditions: str) -> bool:
        return self.work == work and self.digest == digest(replace(self, digest=""), conditions)


class StudentResults(stored.Stored, kw_only=True):
    """One student's results in all exercises."""

    by_exercise: dict[str, Graded] = field(default_factory=dict, name="marks")
    published: str = ""  # a digest of the reports as they were written
    checksums: dict[str, int] = {}  # of each report, by its path, to notice an edit


class LastScore(Struct, array_like=True):
    """A student's total score in the last finished run."""

    label: str
    score: float | None


class Ledger(stored.Stored, kw_only=True):
    """What the last finished run wrote. The next run compares its own results with this."""

    exercises: list[str] = []
    labels: set[str] = set()  # of all reports that may exist, even those of a killed run
    # By student key.
    last_scores: dict[str, LastScore] = field(default_factory=dict, name="standings")
    files: dict[str, str] = {}  # a digest of each file that an instructor might edit
    # By exercise. `--regrade` draws a new random text, which no earlier result was sealed with.
    regrades: dict[str, str] = {}


class Store:
    """The results folder: its lock, its ledger and the stored results of each student."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self._folder = out / ".grade" / "class"
        self._records = os.path.join(self._folder, "results")
        self.ledger = Ledger()  # `locked` reads it

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second run out, and delete the files that a killed run left half written."""
        from filelock import FileLock, Timeout

        self._folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self._folder / "lock", blocking=False))
            except Timeout:
                raise UsageError(
                    f"Another `grade class` is writing to {self.out}. Wait for it to finish."
                ) from None
            except (OSError, NotImplementedError):
                pass  # some network drives have no locks; each file is still written whole
            self.ledger = self.read_ledger()
            for folder in (
                self.out,
                self._records,
                self._folder,
                self._folder / "folios",
                self.out / "reports",
                self.out / "instructor",
            ):
                with suppress(OSError):
                    for name in os.listdir(folder):
                        if name.startswith(".") and name.endswith(".partial"):
                            os.unlink(os.path.join(folder, name))
            yield

    def read_ledger(self) -> Ledger:
        return self.load_part("ledger", Ledger) or Ledger()

    def last_run(self) -> int | None:
        """Return when `grade class` last wrote the ledger, in nanoseconds."""
        try:
            return (self._folder / "ledger.json").stat().st_mtime_ns
        except OSError:
            return None

    def expect_reports(self, labels: Iterable[str]) -> None:
        """Record the labels before their reports exist, so that a later run can remove them."""
        if new := set(labels) - self.ledger.labels:
            self.ledger.labels |= new
            self.save_ledger()

    def outdate(self, exercises: Iterable[str]) -> None:
        """Make every stored result of these exercises out of date, even if this run is stopped."""
        self.ledger.regrades |= dict.fromkeys(exercises, os.urandom(8).hex())
        self.save_ledger()

    def load(self, key: str) -> StudentResults | None:
        try:
            return _load(self._record_path(key), StudentResults)
        except OSError:  # such as a bad place on the disk; the work is graded again
            return None

    def save(self, key: str, record: StudentResults) -> None:
        stored.save(self._record_path(key), record, durable=True)

    def save_ledger(self) -> None:
        self.save_part("ledger", self.ledger)

    def load_part(self, name: str, kind: type[S]) -> S | None:
        """Read a record about the whole class, such as its audit."""
        return _load(self._folder / f"{name}.json", kind)

    def save_part(self, name: str, record: stored.Stored) -> None:
        stored.save(self._folder / f"{name}.json", record, durable=True)

    def _record_path(self, key: str) -> str:
        return os.path.join(self._records, f"{digest(key)[:32]}.json")


class ReportFiles(NamedTuple):
    """What is written for one student, by its path in the results folder."""

    json: str
    page: str
    instructor_page: str
    folio: str  # for `grade review`


def report_files(label: str) -> ReportFiles:
    folio = f"{stored.STATE_FOLDER}/class/folios/{label}.json"
    return ReportFiles(
        f"reports/{label}.json", f"reports/{label}.html", f"instructor/{label}.html", folio
    )


def _load(path: str | Path, kind: type[S]) -> S | None:
    """A damaged file counts as absent, so its work is done again."""
    try:
        return stored.load(path, kind)
    except (stored.Damaged, NotADirectoryError):
        return None
    except stored.NewerFormat as error:
        raise UsageError(f"{error} Or choose another --out.") from None
