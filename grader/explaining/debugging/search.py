"""Look for up to three edits after which a program passes its checks.

Running the checks is slow, so each changed program is first tried on *examples*. These are calls
that have made some version of the program fail. A program that gets them all right is graded. If
it fails, its failing call becomes one more example. Only a grading can end the search in success.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from typing import Protocol

from msgspec.structs import replace

from grader.explaining.debugging.borrowed_edits import BORROWED
from grader.explaining.debugging.code import Edit, Kind
from grader.explaining.debugging.edits import Candidate, Change, edits_of, parsed
from grader.explaining.debugging.expression_edits import UNKNOWN_NAME
from grader.explaining.debugging.spectrum import Spectrum
from grader.explaining.debugging.text_edits import Mismatch
from grader.explaining.tracing.calls import NOT_A_LITERAL, can_be_replayed, literal, script_of
from grader.explaining.words import values
from grader.model.outcomes import Outcome
from grader.model.probes import Behaviour, Example, Line
from grader.model.rules import RULES_CHECK
from grader.model.sources import Sources
from grader.model.statuses import Status

_FIRST_EDITS_EXTENDED, _FIRST_EDITS_SCORED, _PAIRS_EXTENDED = 12, 6, 6
_RANKS_FOR_SUSPICION = 4  # an edit of the most suspicious line gains so many ranks
_MOST_MISMATCHES = 4
_MOST_EXAMPLES = 16
_BATCH, _BATCHES_OF_RIVALS = 100, 3
_MOST_LINES = 30_000  # a slower call is no use as an example
_LINES_OF_ALL = 3_000  # that the first examples may take together
_LEAST_LINES, _LINES_FACTOR = 2_000, 5  # a changed program may need more lines than the student's

NOT_GRADED = ""  # the id under which a judge reports that the checks could not run

Failures = dict[str, Outcome]  # by the id of the check


class Judge(Protocol):
    """Runs programs for a search. Any method may raise in order to end the search."""

    def failures(
        self, program: Sources, only: Sequence[str] = (), *, all_of_them: bool = False
    ) -> Failures:
        """Run the real checks, or `only` some. Return nothing only if all of those passed."""

    def try_examples(
        self, programs: Sequence[Sources], examples: Sequence[Example], stop_early: bool
    ) -> list[list[Behaviour]]:
        """Return what `replay.try_program` does for each program, or [] if it broke."""

    def choose(self, found: Candidate, rivals: Iterator[Candidate]) -> Candidate:
        """`found` has no failure, perhaps by luck. Each rival has only passed the examples."""


def is_reproduced(outcome: Outcome, behaviour: Behaviour) -> bool:
    """Tell whether a call that was made alone went as it did in its check."""
    if outcome.status == Status.TIMEOUT or behaviour.is_endless:
        return outcome.status != Status.FAILED
    if behaviour.raised:
        return outcome.status == Status.ERROR and outcome.got == values.raised(behaviour.raised)
    if outcome.status != Status.FAILED:
        return False
    if script_of(outcome.call or ""):  # a check may compare only a part of the output
        part, output = literal(outcome.got or ""), literal(behaviour.shown)
        if isinstance(part, str) and isinstance(output, str) and part and part in output:
            return True
    return outcome.got == behaviour.shown or outcome.behaviour in (
        values.behaviour_of(outcome.call, behaviour.comparable, has_printed=each)
        for each in (False, True)
    )


def find_fix(
    sources: Sources,
    failures: Failures,
    judge: Judge,
    lines_run: Collection[Line] = (),
    earlier: tuple[Change, ...] = (),
    note_spectrum: Callable[[Spectrum], None] = lambda spectrum: None,
) -> Candidate | None:
    """Return a changed program in which the judge found no failure, or None.

    `failures` are those of `sources`, and `lines_run` are the lines of its failing call, if known.
    `earlier` has the changes that led to `sources`.
    """
    return _Search(Candidate(sources, earlier), judge).run(failures, lines_run, note_spectrum)


class _Search:
    def __init__(self, original: Candidate, judge: Judge) -> None:
        self._original, self._judge = original, judge
        self._examples: dict[str, Example] = {}
        self._hard_checks: list[str] = []  # they have failed with no call that can be an example
        self._seen = {_key(original.sources)}
        self._scored: list[tuple[Candidate, list[Behaviour]]] = []
        self._may_rename = True

    def run(
        self,
        failures: Failures,
        lines_run: Collection[Line],
        note_spectrum: Callable[[Spectrum], None],
    ) -> Candidate | None:
        original = self._original
        self._learn(original.sources, failures)
        blank = _without_answers(original.sources)
        if self._examples or blank != original.sources:
            self._learn(blank, self._judge.failures(blank, all_of_them=True), is_blank=True)
        if not any(each.status == Status.TIMEOUT for each in failures.values()):
            self._fit_examples_to(original.sources)
        before = self._behaviours(original)
        spectrum = Spectrum(before)
        note_spectrum(spectrum)
        lines = spectrum.in_failures
        mismatches = [(each.got, each.expected) for each in failures.values()]
        mismatches += self._mismatches(before)
        edits = edits_of(original.sources, lines, _usable(mismatches))
        self._may_rename = any(edit.kind == UNKNOWN_NAME for edit in edits)

        def lateness(edit: Edit) -> float:
            suspicion = spectrum.suspicion((edit.file, edit.line))
            if not suspicion:  # the edit may be what makes its line run
                suspicion = not edit.reach or _is_within(edit, lines or lines_run)
            return edit.kind.rank - _RANKS_FOR_SUSPICION * suspicion

        reachable = [e for e in edits if not (lines and e.reach) or _is_within(e, lines)]
        due = self._new(original, sorted(reachable, key=lateness))
        return self._first_that_passes(due, keep_scores=True) or self._with_more_edits(before)

    def _with_more_edits(self, before: list[Behaviour]) -> Candidate | None:
        """Add a second edit to the first ones that help most, and a third to the best pairs."""
        firsts = self._most_promising(before)[:_FIRST_EDITS_EXTENDED]
        self._scored, borrowed = [], []
        for place, (_, first) in enumerate(firsts):
            edits = self._next_edits(first)
            borrowed.append(self._new(first, [e for e in edits if e.kind.rank >= BORROWED]))
            due = self._new(first, [e for e in edits if e.kind.rank < BORROWED])
            if found := self._first_that_passes(due, keep_scores=place < _FIRST_EDITS_SCORED):
                return found
        pairs = [pair for promise, pair in self._most_promising(before) if promise > firsts[0][0]]
        thirds = (self._new(pair, self._next_edits(pair)) for pair in pairs[:_PAIRS_EXTENDED])
        due = chain(*borrowed[:_FIRST_EDITS_SCORED], chain.from_iterable(thirds))
        return self._first_that_passes(due, keep_scores=False)

    def _next_edits(self, start: Candidate) -> list[Edit]:
        behaviours = self._behaviours(start)
        runs = [set(each.lines) for each in behaviours if each.lines and not each.has_passed]
        mismatches = _usable(self._mismatches(behaviours))
        return [
            edit
            for edit in edits_of(start.sources, set[Line]().union(*runs), mismatches)
            if not edit.reach or any(_is_within(edit, run) for run in runs)
            if self._may_rename or edit.kind != UNKNOWN_NAME  # an earlier edit is to blame
        ]

    def _mismatches(self, behaviours: list[Behaviour]) -> list[tuple[str | None, str | None]]:
        """Call this just after `_behaviours`, which has put the failing examples first."""
        failed = (did for did in behaviours if not did.has_passed)
        return [(did.shown, each.expected) for each, did in zip(self._examples.values(), failed)]  # noqa: B905

    def _new(self, start: Candidate, edits: Iterable[Edit]) -> Iterator[Candidate]:
        for candidate in map(start.edited, edits):
            if (key := _key(candidate.sources)) not in self._seen:
                self._seen.add(key)
                yield candidate

    def _first_that_passes(self, due: Iterator[Candidate], keep_scores: bool) -> Candidate | None:
        while batch := list(islice(due, _BATCH)):
            while batch:
                known = dict(self._examples)
                tried = self._try(batch, stop_early=not keep_scores)
                if keep_scores:
                    self._scored += tried
                batch = [each for each, did in tried if _count_passed(did) == len(known)]
                while batch and self._examples == known:
                    if self._passes(candidate := batch.pop(0)):
                        return self._judge.choose(candidate, chain(batch, self._rivals(due)))
                    if keep_scores and self._examples != known:  # its rivals get more examples too
                        self._scored += self._try([candidate], stop_early=False)
        return None

    def _rivals(self, due: Iterator[Candidate]) -> Iterator[Candidate]:
        for _ in range(_BATCHES_OF_RIVALS):
            if batch := list(islice(due, _BATCH)):
                tried = self._try(batch, stop_early=True)
                yield from (e for e, did in tried if _count_passed(did) == len(self._examples))

    def _passes(self, candidate: Candidate) -> bool:
        sources = candidate.sources
        if self._hard_checks and self._judge.failures(sources, self._hard_checks):
            return False
        failures = self._judge.failures(sources)
        self._learn(sources, failures)
        return not failures

    def _try(
        self, batch: list[Candidate], stop_early: bool
    ) -> list[tuple[Candidate, list[Behaviour]]]:
        programs, examples = [each.sources for each in batch], list(self._examples.values())
        if not examples:
            return [(each, []) for each in batch]
        return list(
            zip(batch, self._judge.try_examples(programs, examples, stop_early), strict=True)
        )

    def _behaviours(self, candidate: Candidate) -> list[Behaviour]:
        """Try one program, and put the examples that it fails first, as they rule out the most."""
        ((_, behaviours),) = self._try([candidate], stop_early=False)
        passed = [call for call, did in zip(self._examples, behaviours) if did.has_passed]  # noqa: B905
        self._examples |= {call: self._examples.pop(call) for call in passed}
        return behaviours

    def _learn(self, program: Sources, failures: Failures, is_blank: bool = False) -> None:
        """Make an example of each failing call that goes the same way when it is made alone."""
        usable = {id: each for id, each in failures.items() if can_be_replayed(each.call or "")}
        usable = dict(islice(usable.items(), _MOST_EXAMPLES))
        probes = [Example(each.call or "", _MOST_LINES) for each in usable.values()]
        behaviours = self._judge.try_examples([program], probes, False)[0] if probes else []
        learned = []
        for (id, outcome), did in zip(usable.items(), behaviours, strict=False):
            is_too_slow = did.is_endless and outcome.status == Status.FAILED
            if is_reproduced(outcome, did) and not is_too_slow:
                old = self._examples.get(outcome.call or "")
                new = _example(outcome, did, old)
                if new != old and (new.expected or not is_blank):
                    self._examples[new.call] = new
                    learned.append(id)
        if not (learned or is_blank):
            self._hard_checks += [id for id in failures if id not in (RULES_CHECK, NOT_GRADED)][:1]

    def _fit_examples_to(self, program: Sources) -> None:
        """Keep the examples that are quick for the student's program, and allow it their lines."""
        seen: dict[str, Behaviour] = {}
        patient = [replace(each, most_lines=_MOST_LINES) for each in self._examples.values()]
        while due := patient[len(seen) :]:
            (behaviours,) = self._judge.try_examples([program], due, False)
            seen |= zip((each.call for each in due), behaviours or [Behaviour()], strict=False)
        ended = {call: did for call, did in seen.items() if not (did.is_endless or did.raised)}
        total, has_a_failure = 0, False
        for call, did in sorted(ended.items(), key=lambda each: each[1].line_count):
            total, example = total + did.line_count, self._examples[call]
            if total > _LINES_OF_ALL and (has_a_failure or did.has_passed):
                del self._examples[call]
            else:
                lines = max(example.most_lines, _LINES_FACTOR * did.line_count)
                self._examples[call] = replace(example, most_lines=lines)
                has_a_failure |= not did.has_passed
        if any(_LINES_FACTOR * did.line_count > _LEAST_LINES for did in ended.values()):
            for call in (call for call, did in seen.items() if did.is_endless):
                del self._examples[call]  # such a program is probably slow, and not endless

    def _most_promising(self, before: list[Behaviour]) -> list[tuple[float, Candidate]]:
        """Rank the edits that bring the program closer, each in a different way."""
        best: dict[tuple[object, ...], tuple[float, Candidate]] = {}
        for candidate, behaviours in self._scored:
            best.setdefault(_signature(behaviours), (_promise(behaviours), candidate))
        best.pop(_signature(before), None)
        return sorted(best.values(), key=lambda each: each[0], reverse=True)


def _usable(mismatches: list[tuple[str | None, str | None]]) -> list[Mismatch]:
    found = dict.fromkeys((got, expected) for got, expected in mismatches if got and expected)
    return list(found)[:_MOST_MISMATCHES]


def _example(outcome: Outcome, did: Behaviour, old: Example | None) -> Example:
    example = old or Example(outcome.call or "", _LEAST_LINES)
    # A check may compare something other than the result, such as its length.
    is_about_the_result = outcome.got == did.shown or bool(did.raised and not example.expected)
    if is_about_the_result and literal(outcome.expected or "") is not NOT_A_LITERAL:
        example = replace(example, expected=outcome.expected)
    if did.is_endless:
        return example
    lines = max(example.most_lines, _LINES_FACTOR * did.line_count)
    return replace(example, most_lines=lines, wrong=tuple(sorted({*example.wrong, did.digest})))


def _promise(behaviours: list[Behaviour]) -> float:
    return sum(each.closeness for each in behaviours)


def _signature(behaviours: list[Behaviour]) -> tuple[object, ...]:
    return tuple(
        sorted((each.digest, each.line_count if each.raised else 0) for each in behaviours)
    )


def _count_passed(behaviours: list[Behaviour]) -> int:
    return sum(each.has_passed for each in behaviours)


def _is_within(edit: Edit, lines: Collection[Line]) -> bool:
    return any((edit.file, line) in lines for line in edit.reach)


def _key(sources: Sources) -> int:
    return hash(tuple(sources.files.values()))


def _without_answers(sources: Sources) -> Sources:
    """Return a program whose functions all answer wrongly, so that every check shows a call."""
    edits = [
        code.replace(function.body[0], "return '?'", Kind(0, ""))
        for code in parsed(sources)
        for function in code.tree.body
        if isinstance(function, ast.FunctionDef)
    ]
    return reduce(Candidate.edited, reversed(edits), Candidate(sources)).sources
