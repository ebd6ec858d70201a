"""Warn when a correction may be out of date, because the work or its score has changed since.

A row of `overrides.csv` is known by what it says. So a warning lasts until that row is edited.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from grader.classroom.gradebook import Row
from grader.classroom.overrides import FILE, Override
from grader.classroom.store import Graded
from grader.model.results import Report, show_score, total
from grader.util import stored
from grader.util.digests import digest
from grader.util.errors import UsageError

_ADVICE = (
    f"Delete that row of {FILE}. Or, if it still holds, change its reason to end this warning."
)


class _Basis(Struct, frozen=True):
    """One exercise of one student, before any correction."""

    work: str  # a digest of the student's files
    score: float
    max_score: float


class _Seen(stored.Stored, kw_only=True):
    """For the digest of each correction: the exercises as they were when it was made."""

    bases: dict[str, dict[str, _Basis]] = {}


class OverrideWatch:
    """Compares each correction's basis with today's results. `save` keeps the new bases."""

    def __init__(self, out: Path) -> None:
        self._path = out / stored.STATE_FOLDER / "class" / "overrides.json"
        self._seen = _Seen()
        self._in_use: dict[str, dict[str, _Basis]] = {}
        self._warnings: dict[str, list[str]] = {}
        try:
            self._seen = stored.load(self._path, _Seen) or self._seen
        except stored.Damaged:
            self._warnings[""] = [
                f"{self._path} was damaged, so the grader cannot tell whether any work or score "
                f"has changed since its correction. Look through {FILE}."
            ]
        except stored.NewerFormat as error:
            raise UsageError(f"{error} Or choose another --out.") from None

    @property
    def warnings(self) -> list[str]:
        return [warning for _, theirs in sorted(self._warnings.items()) for warning in theirs]

    def look(
        self,
        row: Row,
        overrides: Sequence[Override],
        earned: Report,
        current: Sequence[Graded],
        earlier: Mapping[str, Graded],
    ) -> None:
        """`earlier` is from the last run. Whoever wrote a new correction was looking at that."""
        now, then = {}, {}
        for result, graded in zip(earned.exercises, current, strict=True):
            if graded.work:  # a fault has no basis
                last = earlier.get(result.name, graded)
                score = total([result.score, last.shown.score, -graded.shown.score])
                now[result.name] = _Basis(graded.work, result.score, result.max_score)
                then[result.name] = _Basis(last.work, score, result.max_score)
        label = row.student.label
        for override in overrides:
            key = digest(label, override)
            self._in_use[key] = bases = then | self._seen.bases.get(key, {})
            pairs = [(bases[name], now[name]) for name in now if override.exercise in ("", name)]
            self._warnings.setdefault(label, []).extend(_changes(label, override, pairs))
        if row.score is not None and row.score > row.max_score and _adds_points(overrides):
            self._warnings[label].append(
                f"With `adjust` in {FILE}, {label} has {show_score(row.score, row.max_score)}, "
                "which is above the maximum."
            )

    def save(self) -> None:
        """Old bases stay, since a run of fewer exercises leaves out some corrections."""
        if self._in_use:
            stored.save(self._path, _Seen(bases=self._seen.bases | self._in_use), durable=True)
        elif "" in self._warnings:
            with suppress(FileNotFoundError):
                self._path.unlink()


def _adds_points(overrides: Sequence[Override]) -> bool:
    return any(override.is_adjustment and override.points > 0 for override in overrides)


def _changes(label: str, override: Override, pairs: list[tuple[_Basis, _Basis]]) -> Iterator[str]:
    before, after = (
        show_score(total([p[side].score for p in pairs]), total([p[side].max_score for p in pairs]))
        for side in (0, 1)
    )
    what = f"the override of {override.exercise or 'the total'}"
    if any(old.work != new.work for old, new in pairs):
        yield (
            f"The work of {label} has changed since {what}, which still applies. The work earned "
            f"{before} then, and earns {after} now. {_ADVICE}"
        )
    elif before != after and not override.is_adjustment:
        yield (
            f"For {label}, {what} ({override.points:g}) hides a later regrade. The work earned "
            f"{before} then, and earns {after} now. {_ADVICE}"
        )
