"""`grade class --audit`: compare the answers that have full marks with the reference answer."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import cache
from typing import NamedTuple, Protocol

from msgspec import Struct

from grader.auditing.auditor import Audit, Auditor
from grader.classroom.edits import EditDetector
from grader.classroom.gradebook import Row
from grader.classroom.publishing import Finished
from grader.classroom.store import Store
from grader.grading import answers
from grader.model.course import Exercise
from grader.model.fingerprint import result_digests
from grader.model.probes import Probed, Task
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.submissions.students import Student
from grader.util import stored
from grader.util.digests import digest
from grader.util.errors import GraderError
from grader.util.terminal import ShowProgress


class Prober(Protocol):
    """Runs code confined, on this machine or on a cluster."""

    threads: int

    def ask(self, exercise: Exercise, sources: Sources, task: Task) -> Probed: ...

    def close(self) -> None: ...


class Sealed(Struct):
    """An audit, with a digest of it and of everything that it depends on."""

    audit: Audit
    digest: str


class StoredAudits(stored.Stored, kw_only=True):
    by_exercise: dict[str, Sealed] = {}


class Audited(NamedTuple):
    """One exercise's audit. A place in the audit is a place in `answers`."""

    exercise: Exercise
    answers: list[tuple[Student, Sources]]
    audit: Audit


class ClassAudit:
    """Collects the answers with full marks as they are published, and then audits them."""

    def __init__(self, exercises: Sequence[Exercise], publish: Callable[[Finished], Row]) -> None:
        self._exercises, self._publish = exercises, publish
        self._answers: dict[str, list[tuple[Student, Sources]]] = {e.name: [] for e in exercises}
        self._contents: dict[bytes, bytes] = {}  # a data file that everybody has is kept once

    def publish(self, finished: Finished) -> Row:
        for exercise, graded in zip(self._exercises, finished.results, strict=True):
            if graded.full.status == Status.PASSED:
                sources = finished.sources[exercise.name]
                for file, content in sources.files.items():
                    sources.files[file] = self._contents.setdefault(content, content)
                self._answers[exercise.name].append((finished.student, sources))
        return self._publish(finished)

    def run(
        self,
        store: Store,
        conditions: object,
        start: Callable[[], Prober],
        edits: EditDetector,
        show: ShowProgress,
    ) -> list[Audited]:
        """No process is started if every stored audit still holds. A failed one is not stored."""
        record, done = store.load_part("audit", StoredAudits) or StoredAudits(), []
        digests = result_digests(self._exercises, "")
        with ExitStack() as stack:
            prober = cache(lambda: stack.enter_context(closing(start())))
            for exercise in self._exercises:
                name = exercise.name
                # In this order, no result depends on a student's name or on who was graded first.
                found = sorted(self._answers[name], key=lambda a: (digest(a[1].files), a[0].label))
                work = [sources for _, sources in found]
                basis = digest(
                    (conditions, store.ledger.regrades.get(name), digests[name]),
                    [each.sources for each in answers.others(exercise, "right")],
                    [digest(each.files) for each in work],
                )
                earlier = record.by_exercise.get(name)
                if earlier and earlier.digest == digest(basis, earlier.audit):
                    done.append(Audited(exercise, found, earlier.audit))
                    continue
                try:
                    audit = _audit(exercise, work, prober, show)
                except Exception as error:  # the gradebook must still be written
                    if os.environ.get("GRADER_DEBUG"):
                        raise
                    cause = error if isinstance(error, GraderError) else ascii(error)
                    audit = Audit(obstacle=f"The audit failed, and found nothing out: {cause}")
                else:
                    edits.require_unedited(exercise)
                    record.by_exercise[name] = Sealed(audit, digest(basis, audit))
                    store.save_part("audit", record)
                done.append(Audited(exercise, found, audit))
        return done


def _audit(
    exercise: Exercise, work: list[Sources], start: Callable[[], Prober], show: ShowProgress
) -> Audit:
    if not work:
        return Audit(obstacle="No answer has full marks.")
    if answers.reference(exercise).sources.absent:
        return Audit(obstacle="There is no reference answer. Add one under solutions/.")
    prober = start()
    return Auditor(exercise, prober.ask, prober.threads).audit(work, vote=True, show=show)
