"""Which checks get a second opinion, and what is kept of it."""

from types import SimpleNamespace

from grader.classroom.second_opinion import SecondOpinion, ask
from grader.grading.job import Grading
from grader.model.course import Exercise
from grader.model.jobs import Check, Outcome
from grader.model.sources import Sources
from grader.model.statuses import Status

PASSED, FAILED = Outcome(Status.PASSED), Outcome(Status.FAILED)
DOUBTFUL = Outcome(Status.FAILED, used_objects=True)


def grading(outcomes, **more):
    checks = [Check(id, id, id, "", False, 1, 1, (), 2, direct=id == "direct") for id in outcomes]
    return Grading(Exercise("task", "", ""), Sources(), checks, outcomes, **more)


def asked(first, second):
    """Return the opinion, and the checks of each run that it took."""
    runs = []

    def grade(exercise, sources, *, as_plain_pytest, only):
        runs.append(only)
        return second

    return ask(SimpleNamespace(grade=grade), grading(first)), runs


def test_plain_values_and_direct_checks_need_none():
    assert asked({"a": FAILED, "direct": DOUBTFUL}, None) == (SecondOpinion(), [])


def test_the_checks_that_ran_before_run_again_but_only_a_doubtful_one_is_reported():
    first = {"a": FAILED, "b": Outcome(Status.BLOCKED), "c": DOUBTFUL, "d": DOUBTFUL, "e": PASSED}
    second = grading({"a": PASSED, "c": PASSED, "d": FAILED})
    assert asked(first, second) == (SecondOpinion(("c",)), [["a", "c", "d"]])


def test_a_fault_of_the_machine_is_not_taken_for_agreement():
    opinion, _ = asked({"a": DOUBTFUL}, grading({}, fault="Killed.", is_machine_fault=True))
    assert opinion == SecondOpinion(has_fault=True, is_machine_fault=True)
