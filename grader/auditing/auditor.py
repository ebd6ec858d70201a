"""Compare answers with the reference answer, and pick a few small calls that show the differences.

There are three steps. Every answer makes all the calls. The calls that show the most answers are
then shrunk, with only those answers. At last every answer makes the chosen calls again, each on its
own, and only that run is reported.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from grader.auditing.checks import Finding, check_for
from grader.auditing.comparing import (
    LENIENCIES,
    UNKNOWN,
    arguments_differ,
    describe,
    results_differ,
)
from grader.auditing.probers import Ask
from grader.auditing.reference import Effects, Reference
from grader.auditing.shapes import Departure
from grader.auditing.subjects import Call, Subject
from grader.model.course import Exercise, is_hidden
from grader.model.probes import Effect
from grader.model.sources import Sources
from grader.util.digests import digest
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress, no_progress
from grader.util.text import plural

_MOST_FINDINGS = 6  # for one function
_MOST_SHRUNK, _SHRINKING_ROUNDS, _WITNESSES = 12, 8, 12
_MOST_DISSENT = 0.2
_FEW = 2  # in a small class, so many answers may share a mistake


class Audit(Struct, frozen=True):
    """What an audit found in one exercise."""

    findings: list[Finding] = []
    audited: list[str] = []  # the names of functions
    left_out: dict[str, str] = {}  # why, by the name of a function or a class
    notes: list[str] = []
    unfinished: list[int] = []  # the places of the answers that did not make every call
    obstacle: str = ""  # why there was no audit at all


class _Question(NamedTuple):
    """A call, with the part of its effect that is compared."""

    call: Call
    is_about_arguments: bool


_Shown = dict[_Question, set[int]]  # the answers that differ, by their places
_Runs = Mapping[int, Effects]  # by the place of the answer


class Auditor:
    """Audits answers to one exercise, which must have a reference answer.

    See `Reference` for `go_outside`. `threads` answers run at a time.
    """

    def __init__(
        self,
        exercise: Exercise,
        ask: Ask,
        threads: int = 1,
        *,
        only_visible: bool = False,
        go_outside: bool = False,
    ) -> None:
        files = exercise.check_names()
        check_files = [file for file in files if not (only_visible and is_hidden(file))]
        self._reference = Reference(exercise, ask, check_files, go_outside)
        self._threads = threads

    def audit(
        self, answers: Sequence[Sources], *, vote: bool, show: ShowProgress = no_progress
    ) -> Audit:
        """With `vote`, a call is fair only if four answers in five agree with the reference."""
        reference = self._reference
        voters = len(answers) + 1 + len(reference.of_right_answers)
        most = max(int(_MOST_DISSENT * voters), min(_FEW, voters // 2)) if vote else len(answers)
        runs = self._run(answers, self._all_calls(), show=show)
        judges = [_Judge(reference, subject, runs, most) for subject in reference.calls]
        shrunk = {judge: self._shrunk(judge, answers, runs) for judge in judges}
        calls = [question.call for questions in shrunk.values() for question in questions]
        final = self._run(answers, list(dict.fromkeys(calls)), is_final=True, show=show)
        findings, notes = list[Finding](), list[str]()
        for judge, questions in shrunk.items():
            shown = judge.fair(judge.shown(questions, final))
            chosen = judge.cover(shown, _MOST_FINDINGS)
            findings += [judge.finding(question, shown[question], final) for question in chosen]
            notes += judge.notes(shown, chosen)
        count = len(self._all_calls())
        unfinished = [place for place, effects in runs.items() if len(effects) < count]
        names = [subject.name for subject in reference.calls]
        return Audit(findings, names, reference.left_out, notes, unfinished)

    def agrees(self, answer: Sources, function: str = "") -> bool:
        """Tell whether one function, or all, gives the reference's results on fair calls."""
        subjects = [each for each in self._reference.calls if function in ("", each.name)]
        calls = [call for each in subjects for call in self._reference.calls[each]]
        runs = self._run([answer], calls)
        judges = (_Judge(self._reference, each, runs, 1) for each in subjects)
        return len(runs[0]) == len(calls) and all(
            each.is_about_arguments or judge.is_doubtful(each)
            for judge in judges
            for each in judge.first
        )

    def _all_calls(self) -> list[Call]:
        return [call for calls in self._reference.calls.values() for call in calls]

    def _run(
        self,
        answers: Sequence[Sources],
        calls: Sequence[Call],
        places: Collection[int] | None = None,
        *,
        is_final: bool = False,
        show: ShowProgress = no_progress,
    ) -> _Runs:
        """Equal answers run once. Equal effects are kept once, as a class has very many."""
        keys = {at: digest(answers[at].files) for at in places or range(len(answers))}
        different = {key: answers[at] for at, key in keys.items()}
        known: dict[Effect, Effect] = {}

        def run(answer: Sources) -> Effects:
            effects = self._reference.effects(answer, calls, is_final=is_final) if calls else {}
            return {call: known.setdefault(each, each) for call, each in effects.items()}

        done = threaded_map(run, different.values(), self._threads, show, "answers audited")
        by_key = dict(zip(different, done, strict=True))
        return {at: by_key[key] for at, key in keys.items()}

    def _shrunk(self, judge: _Judge, answers: Sequence[Sources], runs: _Runs) -> list[_Question]:
        """Return the best questions, with each smaller one that was found on the way.

        A smaller call may prove unfair, or show fewer answers, once the whole class has made it.
        """
        shown = judge.fair(judge.first)
        found = judge.cover(shown, _MOST_SHRUNK)
        going, covered = {}, set[int]()
        for question in found:  # a call can be smaller if it need not show what another one does
            going[question] = judge.witnesses(shown[question] - covered or shown[question])
            covered |= shown[question]
        for _ in range(_SHRINKING_ROUNDS):
            rivals = {question: judge.smaller(question) for question in going}
            calls = list(dict.fromkeys(each.call for some in rivals.values() for each in some))
            if not calls:
                break
            runs = self._run(answers, calls, sorted(set[int]().union(*going.values())))
            smaller = {}
            for question, witnesses in going.items():
                shown = judge.shown(rivals[question], runs)
                if good := [each for each in shown if witnesses <= shown[each]]:
                    smaller[min(good, key=lambda each: each.call.size)] = witnesses
            going = smaller
            found += going
        return list(dict.fromkeys(found))


class _Judge:
    """Compares the effects of one function. A call is unfair if more than `most` answers differ.

    The answers have passed the checks. So what they did on the checks' own calls, in `runs`,
    shows how closely the checks look.
    """

    def __init__(self, reference: Reference, subject: Subject, runs: _Runs, most: int) -> None:
        self._reference, self._subject, self._most = reference, subject, most
        calls, expected = reference.calls[subject], reference.expected
        own = [call for call in subject.own if call in calls]
        everybody = {**runs, **{-n: each for n, each in enumerate(reference.of_right_answers, 1)}}
        pairs = {
            place: [(expected[call], effects[call]) for call in own if call in effects]
            for place, effects in everybody.items()
        }
        # An answer that is slow, or returns its own kind of object, is not wrong for that.
        self._excused = {place: {got.ending for _, got in pairs[place]} for place in pairs}
        for place, endings in self._excused.items():
            endings.intersection_update(UNKNOWN)
            pairs[place] = [pair for pair in pairs[place] if pair[1].ending not in endings]
        differing = {
            leniency: {
                place
                for place in pairs
                if any(results_differ(*pair, leniency) for pair in pairs[place])
            }
            for leniency in LENIENCIES
        }
        self._leniency = min(differing, key=lambda leniency: len(differing[leniency]))
        self._accepted = differing[self._leniency]
        # If the reference changes an argument on its way to a result, others need not do the same.
        others = [at for at in pairs if any(arguments_differ(*pair) for pair in pairs[at])]
        changing = [expected[call] for call in calls if expected[call].changed]
        is_a_means = any(each.text != "None" for each in changing) and others
        parts = (False,) if is_a_means or min(others, default=0) < 0 else (False, True)
        self.first = self.shown([_Question(call, part) for call in calls for part in parts], runs)

    def shown(self, questions: Sequence[_Question], runs: _Runs) -> _Shown:
        """Leave out the questions on which no answer differs, or one from right/ does."""
        right = {-n: each for n, each in enumerate(self._reference.of_right_answers, 1)}
        found = {each: self._differing(each, runs) for each in questions}
        return {
            each: who for each, who in found.items() if who and not self._differing(each, right)
        }

    def fair(self, shown: _Shown) -> _Shown:
        return {question: who for question, who in shown.items() if len(who) <= self._most}

    def is_doubtful(self, question: _Question) -> bool:
        return bool(self._subject.departures(question.call))

    def cover(self, shown: _Shown, count: int) -> list[_Question]:
        """Choose questions that together show the most answers. A small call is worth more.

        Calls like the checks' own come first. So an answer that is plainly wrong never hides among
        those that only differ where the task may be open, such as on ties.
        """
        gains: dict[_Question, int] = {}
        covered: set[tuple[int, bool]] = set()
        who = {each: {(at, each.is_about_arguments) for at in shown[each]} for each in shown}
        departures = {each: self._subject.departures(each.call) for each in shown}
        rank = {
            each: (Departure.OUTSIDE in how, each.is_about_arguments, bool(how))
            for each, how in departures.items()
        }
        while due := [each for each in shown if who[each] - covered]:
            worth = {each: len(who[each] - covered) / (1 + each.call.size[0]) for each in due}
            best = min(due, key=lambda each: (rank[each], -worth[each], each.call.size))
            gains[best] = len(who[best] - covered)
            covered |= who[best]
        order = list(gains)
        kept = order[:1] + sorted(order[1:], key=lambda each: -gains[each])[: count - 1]
        return [each for each in order if each in kept]

    def witnesses(self, places: set[int]) -> set[int]:
        """Pick one of each group of answers that have gone wrong on the same calls."""
        groups = {tuple(at in who for who in self.first.values()): at for at in sorted(places)}
        return set(list(groups.values())[:_WITNESSES])

    def smaller(self, question: _Question) -> list[_Question]:
        calls = self._reference.usable(self._subject, self._subject.smaller(question.call))
        return [question._replace(call=call) for call in calls]

    def finding(self, question: _Question, places: set[int], runs: _Runs) -> Finding:
        call, part = question
        expected, how = self._reference.expected[call], self._subject.departures(call)
        doubts = [f"No check has {each.value}." for each in Departure if each in how]
        if part and not expected.changed:
            doubts.append("The checks pass answers that change an argument.")
        if not part and (accepted := len(places & self._accepted)):
            doubts.append(
                f"The checks already accept other results than the reference's from "
                f"{plural(accepted, 'answer')} among these."
            )
        got = [(at, describe(runs[at][call], part)) for at in sorted(places)]
        check = check_for(call, expected, self._leniency, part)
        text = describe(expected, part)
        return Finding(call.module, call.function, call.text, text, got, doubts, *check)

    def notes(self, shown: _Shown, chosen: Sequence[_Question]) -> Iterator[str]:
        """Say what else was seen, so that nothing is dropped in silence."""
        name, reported = self._subject.name, set[int]().union(*(shown[each] for each in chosen))
        if rest := set[int]().union(*shown.values()) - reported:
            yield (
                f"{name}: other calls show {plural(len(rest), 'more answer')}. Add the checks, and "
                "audit again to see them."
            )
        if divided := [each for each, who in self.first.items() if len(who) > self._most]:
            call, part = one = min(divided, key=lambda q: (self.is_doubtful(q), q.call.size))
            yield (
                f"{name}: {plural(len(divided), 'call')} did not count, because over a fifth of "
                f"the answers differ. One is {call.text}, with "
                f"{plural(len(self.first[one]), 'answer')} against the reference "
                f"({describe(self._reference.expected[call], part)})."
            )

    def _differing(self, question: _Question, runs: _Runs) -> set[int]:
        call, is_about_arguments = question
        expected, found = self._reference.expected[call], set()
        for place, effects in runs.items():
            got = effects.get(call, expected)
            if got != expected and got.ending not in self._excused[place]:
                if is_about_arguments:
                    differs = arguments_differ(expected, got)
                else:
                    differs = results_differ(expected, got, self._leniency)
                if differs:
                    found.add(place)
        return found
