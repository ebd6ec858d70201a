"""Scores add up exactly, whatever the weights."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.grading.job import Grading
from grader.grading.scoring import score
from grader.model.course import Exercise
from grader.model.outcomes import Check, Outcome
from grader.model.results import show_score, total
from grader.model.sources import Sources
from grader.model.statuses import Status

amounts = st.integers(1, 1000) | st.integers(1, 1000).map(lambda n: n / 10)
tests = st.lists(st.tuples(amounts, st.integers(1, 7), st.booleans()), min_size=1, max_size=8)


def scored(points, tests, feedback, failing=None):
    checks = [
        Check(f"{test}[{case}]", test, "title", str(case), hidden, weight, cases, (), 2)
        for t, (weight, cases, hidden) in enumerate(tests)
        for test in [f"hidden/t{t}" if hidden else f"t{t}"]
        for case in range(cases)
    ]
    outcomes = {check.id: Outcome(Status.PASSED, 1.0) for check in checks}
    if failing is not None:
        outcomes[checks[failing % len(checks)].id] = Outcome(Status.FAILED, 0.99)
    exercise = Exercise("task", "", "A task", points=points, feedback=feedback)
    return score(Grading(exercise, Sources(origins={"a.py": "a.py"}), checks, outcomes))


@pytest.mark.slow
@given(amounts, tests, st.sampled_from(["full", "verdict"]))
def test_a_full_score_is_exactly_the_points(points, tests, feedback):
    result = scored(points, tests, feedback)
    assert (result.status, result.score, result.max_score) == ("passed", points, points)
    assert abs(sum(check.max_score for check in result.checks) - points) < 1e-9


@pytest.mark.slow
@given(amounts, tests, st.integers(0, 99))
def test_one_failure_never_looks_like_a_full_score(points, tests, failing):
    result, verdict = (scored(points, tests, feedback, failing) for feedback in ("full", "verdict"))
    assert result.status == verdict.status == "failed"
    assert result.score == verdict.score < points
    shown, most = show_score(result.score, result.max_score).split("/")
    assert float(shown) < float(most)


extras = st.tuples(
    st.sampled_from(["bonus", "penalty"]), amounts, st.lists(st.booleans(), min_size=1, max_size=3)
)


@settings(max_examples=60)
@given(amounts, st.booleans(), st.lists(extras, max_size=4), st.sampled_from(["full", "verdict"]))
def test_bonuses_and_penalties_move_the_score_and_not_its_maximum(
    points, has_passed, extras, feedback
):
    checks = [Check("base", "base", "title", "", False, 1, 1, (), 2)]
    passes, expected = [has_passed], points * has_passed
    for number, (kind, amount, cases) in enumerate(extras):
        test, size = f"hidden/t{number}", len(cases)
        checks += [
            Check(f"{test}[{n}]", test, "title", str(n), True, 0, size, (), 2, **{kind: amount})
            for n in range(size)
        ]
        passes += cases
        expected += amount * (sum(cases) / size - (kind == "penalty"))
    outcomes = {
        check.id: Outcome(Status.PASSED, 1) if passed else Outcome(Status.FAILED)
        for check, passed in zip(checks, passes, strict=True)
    }
    exercise = Exercise("task", "", "A task", points=points, feedback=feedback)
    is_solved = has_passed and all(all(cases) for kind, _, cases in extras if kind == "penalty")
    for order in (checks, checks[::-1]):
        result = score(Grading(exercise, Sources(origins={"a.py": "a.py"}), order, outcomes))
        assert result.score == pytest.approx(max(expected, 0), abs=1e-9)
        assert result.score == pytest.approx(sum(c.score for c in result.checks), abs=1e-9)
        assert 0 <= result.score <= result.highest_score + 1e-9
        assert (result.max_score, result.status == "passed") == (points, is_solved)


def test_totals_read_numbers_as_written():
    assert total([0.1, 0.2]) == 0.3
