"""Grade every known answer, and judge the checks by how each fares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.authoring.verify.findings import Finding, Verdict, describe_failures
from grader.grading import answers, diagnosis
from grader.grading.answers import Answer
from grader.grading.diagnosis import failure_pattern
from grader.grading.engine import Engine
from grader.grading.job import Grading
from grader.grading.scoring import score
from grader.model.course import Exercise
from grader.model.jobs import Outcome
from grader.model.results import show_score
from grader.model.statuses import Status
from grader.util.errors import nearest
from grader.util.parallel import threaded_map
from grader.util.terminal import ShowProgress

_HEADROOM = 3  # a time limit should be this many times what the reference uses


class _Trial(NamedTuple):
    exercise: Exercise
    answer: Answer
    grading: Grading
    again: Grading | None


def prove(engine: Engine, exercises: Sequence[Exercise], show: ShowProgress) -> list[Verdict]:
    def attempt(task: tuple[Exercise, Answer]) -> _Trial:
        exercise, answer = task
        grading = engine.grade(exercise, answer.sources)
        if answer.kind not in ("reference", "wrong"):
            return _Trial(exercise, answer, grading, None)
        # Chance may show in what the checks pass, or in how they first catch a mistake.
        again = engine.grade(exercise, answer.sources, stop_at_first_failure=True)
        return _Trial(exercise, answer, grading, again)

    tasks = [(each, answer) for each in exercises if not each.fault for answer in _answers(each)]
    trials: dict[Exercise, list[_Trial]] = {exercise: [] for exercise in exercises}
    for trial in threaded_map(attempt, tasks, engine.jobs, show, "answers"):
        trials[trial.exercise].append(trial)
    return [_judge(exercise, trials[exercise], engine.secret) for exercise in exercises]


def _answers(exercise: Exercise) -> list[Answer]:
    others = [*answers.others(exercise, "right"), *answers.others(exercise, "wrong")]
    return [answers.reference(exercise), answers.stub(exercise), *others]


def _judge(exercise: Exercise, trials: list[_Trial], secret: str) -> Verdict:
    verdict = Verdict(exercise)
    if fault := exercise.fault or trials[0].grading.fault:
        verdict.findings.append(Finding(fault))
        return verdict
    reference, stub, *others = trials
    rights = [trial for trial in others if trial.answer.kind == "right"]
    wrongs = [trial for trial in others if trial.answer.kind == "wrong"]
    verdict.facts = [f"{len(rights) + 1} right", f"{len(wrongs)} wrong", f"stub {_marks(stub)}"]
    verdict.findings += [*_judge_right(reference), *_judge_repeat(reference)]
    verdict.reference_passes = not verdict.findings
    verdict.findings += [*_judge_time(reference), *_judge_stub(stub)]
    # Every answer is laid over the reference, and would only repeat what is wrong with it.
    if verdict.reference_passes:
        for trial in rights:
            verdict.findings += _judge_right(trial)
        for trial in wrongs:
            verdict.findings += list(_judge_wrong(trial)) or _judge_advice(trial, wrongs, stub)
        diagnosis.remember(secret, exercise, ((each.answer, each.grading) for each in wrongs))
    return verdict


def _judge_right(trial: _Trial) -> Iterator[Finding]:
    path, grading = trial.answer.path, trial.grading
    if trial.answer.kind == "reference" and not trial.answer.sources.origins:
        yield Finding(f"There is no usable reference answer. Write it as {path}.", _causes(trial))
    elif trial.answer.sources.absent:
        yield Finding(f"{path} cannot be graded.", _causes(trial))
    elif grading.fault or grading.failures():
        yield Finding(
            f"{path} must pass every check, but gets {_marks(trial)}. Mend it, or the check.",
            describe_failures(grading),
        )


def _judge_time(reference: _Trial) -> Iterator[Finding]:
    runs = [grading.outcomes for grading in (reference.grading, reference.again) if grading]
    for check in reference.grading.checks:
        # The less of two runs: a busy machine only ever adds time.
        used = min((run[check.id].cpu_seconds for run in runs if check.id in run), default=0)
        if used * _HEADROOM > check.cpu_seconds and reference.grading.outcomes[check.id].credit:
            yield Finding(
                f"{check.id}: the reference uses {used:.2f} s, more than a third of the limit of "
                f"{check.cpu_seconds:g} s, so a slower right answer may time out. Raise the limit: "
                f"@pytest.mark.cpu_seconds({int(used * (_HEADROOM + 1)) + 1}).",
                is_warning=True,
            )


def _judge_stub(stub: _Trial) -> Iterator[Finding]:
    path, grading = stub.answer.path, stub.grading
    if grading.fault:
        yield Finding(f"The stub {path} cannot be graded.", grading.fault)
    elif not grading.failures() or _has_full_marks(stub):
        yield Finding(
            f"The stub {path} gets full marks. Take the answer out of it, or add a check that it "
            "fails."
        )
    elif score(grading).score:
        earning = [c.id for c in grading.checks if c.weight and grading.outcomes[c.id].credit]
        yield Finding(
            f"The stub {path} earns {_marks(stub)} for no work. Make these checks wait for one "
            'that it fails, with @pytest.mark.requires("test_..."):',
            "\n".join(earning),
            is_warning=True,
        )


def _judge_wrong(trial: _Trial) -> Iterator[Finding]:
    answer, grading = trial.answer, trial.grading
    path, named = answer.path, answer.named_checks(grading.checks)
    if answer.sources.absent:
        yield Finding(f"{path} cannot be graded.", _causes(trial))
    elif score(grading).status == Status.FAULT:
        yield Finding(f"{path} brings out a fault in the checks.", describe_failures(grading))
    elif answer.caught_by and not named:
        near = nearest(answer.caught_by, (c.test.rpartition("::")[2] for c in grading.checks))
        yield Finding(
            f"{path} says `caught-by: {answer.caught_by}`, but there is no such check. "
            + (f"Did you mean {near}?" if near else "Name one test of this exercise.")
        )
    elif not grading.failures() or _has_full_marks(trial):
        yield Finding(
            f"{path} gets full marks. Add a check with some weight that catches its mistake, or "
            "move it to right/."
        )
    elif answer.caught_by and not answer.named_check_failed_in(grading):
        did = (
            "is blocked before it"
            if any(c.id in grading.failures() for c in named)
            else "passes it"
        )
        yield Finding(
            f"{path} should be caught by {answer.caught_by}, but {did}. Strengthen the "
            "check, or name one that does catch it:",
            describe_failures(grading),
        )
    else:
        yield from _judge_repeat(trial)


def _judge_advice(trial: _Trial, wrongs: list[_Trial], stub: _Trial) -> Iterator[Finding]:
    if not trial.answer.advice:
        return
    path, own = trial.answer.path, failure_pattern(trial.grading)
    twins = [t.answer.path for t in wrongs if t is not trial and failure_pattern(t.grading) == own]
    how = "fails the same checks, with the same result on the first failing call"
    remedy = "Add a check that only one of them fails, or remove one."
    details = describe_failures(trial.grading, most=1)
    if twins:
        yield Finding(f"{path} never gets its advice: {twins[0]} {how}. {remedy}", details)
    elif own == failure_pattern(stub.grading):
        yield Finding(
            f"{path} behaves like the stub, so a student who has barely begun would get its "
            "advice. Add a check that only one of them fails, or take the advice out.",
            details,
            is_warning=True,
        )


def _judge_repeat(trial: _Trial) -> Iterator[Finding]:
    assert trial.again
    runs, path = (trial.grading, trial.again), trial.answer.path
    remedy = "Take randomness from a seed, such as grader.held_out_seeds, and never from the clock."
    for id, second in trial.again.outcomes.items():
        first = trial.grading.outcomes.get(id, Outcome(Status.BLOCKED))
        if (first.status, first.credit) != (second.status, second.credit):
            both = "\n".join(_describe_run(*each) for each in enumerate((first, second), 1))
            yield Finding(f"Two runs of {path} disagree on {id}. {remedy}", both)
            return
    if (
        trial.answer.advice
        and failure_pattern(trial.grading).first != failure_pattern(trial.again).first
    ):
        yield Finding(
            f"{path} never gets its advice: its first failure differs from run to run. {remedy}",
            "\n".join(describe_failures(run, most=1) for run in runs),
        )


def _describe_run(number: int, outcome: Outcome) -> str:
    lines = [f"run {number}: {outcome.status}, with {outcome.credit:.1%} of its marks"]
    return "\n  ".join(lines + outcome.message.splitlines())


def _has_full_marks(trial: _Trial) -> bool:
    result = score(trial.grading)
    return result.score == result.max_score > 0


def _marks(trial: _Trial) -> str:
    result = score(trial.grading)
    return show_score(result.score, result.max_score)


def _causes(trial: _Trial) -> str:
    if trial.answer.kind == "reference" and not trial.exercise.solution.is_dir():
        return ""
    return "\n".join(dict.fromkeys(trial.answer.sources.absent.values()))
