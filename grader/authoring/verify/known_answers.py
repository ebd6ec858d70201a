"""Judge the checks by how they grade the stub, the reference, and the right and wrong answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from grader.authoring.proof import (
    SOLVED_STUB,
    Trial,
    describe_failures,
    describe_outcome,
    run_trials,
)
from grader.authoring.verify.both_ways import HEADROOM, compare, grade_both_ways, refused_files
from grader.authoring.verify.chance import REMEDY
from grader.authoring.verify.findings import Finding, Level, Verification, own_checks
from grader.grading import answers, diagnosis
from grader.grading.answers import Answer
from grader.grading.engine import Engine
from grader.grading.patterns import failure_pattern
from grader.grading.scoring import score
from grader.model.course import Exercise
from grader.model.outcomes import Outcome
from grader.model.results import show_score
from grader.model.statuses import Status
from grader.util.errors import nearest
from grader.util.terminal import ShowProgress


def try_known_answers(
    engine: Engine, exercises: Sequence[Exercise], show: ShowProgress
) -> list[Verification]:
    """Start a verification of each exercise, with what its known answers show."""
    known = {exercise: _answers(exercise) for exercise in exercises}
    trials = run_trials(engine, known, show, grade_both_ways)
    return [_judge(engine, exercise, trials[exercise]) for exercise in exercises]


def _answers(exercise: Exercise) -> list[Answer]:
    if exercise.fault or exercise.is_graded_only_by_hand:
        return []
    others = [*answers.others(exercise, "right"), *answers.others(exercise, "wrong")]
    return [answers.reference(exercise), answers.stub(exercise), *others]


def _judge(engine: Engine, exercise: Exercise, trials: list[Trial]) -> Verification:
    verification = Verification(exercise)
    if exercise.is_graded_only_by_hand:
        verification.facts.append("no checks; a person grades it")
        return verification
    if fault := exercise.fault or trials[0].grading.fault:
        refused = [] if exercise.fault else refused_files(engine, exercise)
        verification.findings += refused or [Finding(fault)]
        return verification
    reference, stub, *others = trials
    rights = [trial for trial in others if trial.answer.kind == "right"]
    wrongs = [trial for trial in others if trial.answer.kind == "wrong"]
    verification.facts = [
        f"{len(rights) + 1} right",
        f"{len(wrongs)} wrong",
        f"stub {_shown_score(stub)}",
    ]
    verification.checks = own_checks(reference.grading.checks)
    verification.passed_by_stub = stub.grading.outcomes.keys() - stub.grading.failures().keys()
    disagreements, explained = compare(trials)
    if reference.answer.path not in explained:
        verification.findings += _judge_right(reference)
    verification.findings += _judge_repeat(reference)
    verification.reference_passes = reference.passes and not verification.findings
    verification.findings += [*disagreements, *_judge_time(reference)]
    if stub.answer.path not in explained:
        verification.findings += _judge_stub(stub)
    # The other answers are built on the reference's files, so they would repeat its faults.
    if verification.reference_passes:
        for trial in (each for each in others if each.answer.path not in explained):
            if trial.answer.kind == "right":
                verification.findings += list(_judge_right(trial)) or _judge_repeat(trial)
            else:
                found = list(_judge_wrong(trial))
                verification.findings += found or _judge_advice(trial, wrongs, stub)
        gradings = ((each.answer, each.grading) for each in wrongs)
        diagnosis.remember(engine.secret, exercise, gradings)
    return verification


def _judge_right(trial: Trial) -> Iterator[Finding]:
    path, grading = trial.answer.path, trial.grading
    if trial.answer.kind == "reference" and not trial.answer.sources.origins:
        yield Finding(
            f"There is no usable reference answer. Write it as {path}.",
            _why_files_are_absent(trial),
        )
    elif trial.answer.sources.absent:
        yield Finding(f"{path} cannot be graded.", _why_files_are_absent(trial))
    elif not trial.passes:
        yield Finding(
            f"{path} must pass every check, but gets {_shown_score(trial)}. "
            "Fix the answer or the check.",
            describe_failures(grading),
        )


def _judge_time(reference: Trial) -> Iterator[Finding]:
    runs = [grading.outcomes for grading in (reference.grading, reference.again) if grading]
    for check in reference.grading.checks:
        # Take the faster run, because a busy machine can only add time.
        used = min((run[check.id].cpu_seconds for run in runs if check.id in run), default=0)
        if used * HEADROOM > check.cpu_seconds and reference.grading.outcomes[check.id].credit:
            yield Finding(
                f"{check.id}: the reference uses {used:.2f} s, more than a third of the limit of "
                f"{check.cpu_seconds:g} s, so a slower right answer may time out. Raise the limit: "
                f"@pytest.mark.cpu_seconds({int(used * (HEADROOM + 1)) + 1}).",
                level=Level.WARNING,
            )


def _judge_stub(stub: Trial) -> Iterator[Finding]:
    path, grading = stub.answer.path, stub.grading
    if grading.fault:
        yield Finding(f"The stub {path} cannot be graded.", grading.fault)
    elif stub.gives_the_answer_away:
        yield Finding(SOLVED_STUB.format(path))
    elif score(grading).score and not (stub.passes and stub.exercise.rubric):
        earning = [
            c.id for c in grading.checks if (c.weight or c.bonus) and grading.outcomes[c.id].credit
        ]
        yield Finding(
            f"The stub {path} earns {_shown_score(stub)} for no work. Make these checks require "
            'one that the stub fails, with @pytest.mark.requires("test_..."):',
            "\n".join(earning),
            level=Level.WARNING,
        )


def _judge_wrong(trial: Trial) -> Iterator[Finding]:
    answer, grading = trial.answer, trial.grading
    path, named = answer.path, answer.named_checks(grading.checks)
    if answer.sources.absent:
        yield Finding(f"{path} cannot be graded.", _why_files_are_absent(trial))
    elif trial.shows_course_fault:
        yield Finding(f"{path} reveals a fault in the checks.", describe_failures(grading))
    elif answer.caught_by and not named:
        near = nearest(answer.caught_by, (c.test.rpartition("::")[2] for c in grading.checks))
        yield Finding(
            f"{path} says `caught-by: {answer.caught_by}`, but there is no such check. "
            + (f"Did you mean {near}?" if near else "Name one check of this exercise.")
        )
    elif not grading.failures() or trial.has_full_score:
        yield Finding(
            f"{path} gets the full score. Add a check that catches its mistake and has a weight "
            "above 0, or move the answer to right/."
        )
    elif answer.caught_by and not answer.named_check_failed_in(grading):
        instead = (
            "is blocked before it"
            if any(c.id in grading.failures() for c in named)
            else "passes it"
        )
        yield Finding(
            f"{path} should be caught by {answer.caught_by}, but {instead}. Strengthen the "
            "check, or name one that does catch it:",
            describe_failures(grading),
        )
    else:
        yield from _judge_repeat(trial)


def _judge_advice(trial: Trial, wrongs: list[Trial], stub: Trial) -> Iterator[Finding]:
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
            f"{path} behaves like the stub, so a student who has only just begun would get its "
            "advice. Add a check that only one of them fails, or remove the advice.",
            details,
            level=Level.WARNING,
        )


def _judge_repeat(trial: Trial) -> Iterator[Finding]:
    if not trial.again:
        return
    runs, path = (trial.grading, trial.again), trial.answer.path
    for id, second in trial.again.outcomes.items():
        first = trial.grading.outcomes.get(id, Outcome(Status.BLOCKED))
        if (first.status, first.credit) != (second.status, second.credit):
            both = f"{describe_outcome('run 1', first)}\n{describe_outcome('run 2', second)}"
            yield Finding(f"Two runs of {path} disagree on {id}. {REMEDY}", both)
            return
    if (
        trial.answer.advice
        and failure_pattern(trial.grading).first != failure_pattern(trial.again).first
    ):
        yield Finding(
            f"{path} never gets its advice: its first failure differs from run to run. {REMEDY}",
            "\n".join(describe_failures(run, most=1) for run in runs),
        )


def _shown_score(trial: Trial) -> str:
    result = score(trial.grading)
    return show_score(result.score, result.max_score)


def _why_files_are_absent(trial: Trial) -> str:
    if trial.answer.kind == "reference" and not trial.exercise.solution.is_dir():
        return ""
    return trial.answer.sources.why_absent
