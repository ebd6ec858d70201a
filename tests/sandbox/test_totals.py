"""One submission's time and stored output have a limit for each exercise."""

import pytest
from support import grade_json, make_course, write_files

from grader.grading.totals import Totals
from grader.model import limits
from grader.model.outcomes import Check, Outcome
from grader.model.results import Picture
from grader.model.statuses import Status


def follow(count, make_outcome):
    """Give separate tests their outcomes until a limit is met; return those and the others."""
    checks = [Check(f"t{n}", f"t{n}", "", "", False, 1, 1, (), 2) for n in range(count)]
    totals, outcomes = Totals(), {}
    for check in checks:
        outcomes[check.id] = make_outcome()
        totals.add(check, outcomes[check.id])
        if left_out := totals.past_the_limit(checks, outcomes):
            break
    return list(outcomes.values()), list(left_out.values())


def test_no_check_runs_after_too_many_timeouts():
    ran, left_out = follow(70, lambda: Outcome(Status.TIMEOUT))
    assert (len(ran), len(left_out)) == (limits.TOTAL_TIMEOUTS, 70 - limits.TOTAL_TIMEOUTS)


def test_no_check_runs_after_the_total_time():
    ran, left_out = follow(700, lambda: Outcome(Status.PASSED, cpu_seconds=1))
    assert len(ran) == 600 and "600 s" in left_out[0].message
    assert [each.status for each in left_out] == [Status.TIMEOUT] * 100


def test_output_past_the_limit_is_replaced_by_a_note():
    ran, _ = follow(18, lambda: Outcome(Status.FAILED, output="x" * limits.OUTPUT_KEPT_BYTES))
    assert ["is not kept" in each.output for each in ran] == [False] * 16 + [True] * 2


def test_pictures_past_the_limit_are_dropped():
    ran, _ = follow(18, lambda: Outcome(Status.FAILED, pictures=[Picture("", "x" * limits.MIB)]))
    assert [len(each.pictures) for each in ran] == [1] * 16 + [0] * 2


@pytest.mark.slow
@pytest.mark.parametrize("direct", ["false", "true"])
def test_one_endless_loop_does_not_cost_the_other_tests(tmp_path, direct):
    checks = """
        import pytest, work
        @pytest.mark.parametrize("n", range(500))
        def test_loop(n): work.loop()
        def test_right(): assert work.right() == 1
    """
    settings = f"direct = {direct}\n[limits]\ncpu_seconds = 0.05"
    course = make_course(tmp_path / "c", {"test_it.py": checks}, settings)
    answer = "def loop():\n    while True: pass\ndef right(): return 1"
    work = write_files(tmp_path / "work", {"work.py": answer})
    report = grade_json("--course", course, "--submission", work)
    not_run = [c for c in report["exercises"][0]["checks"] if "was not run" in c["message"]]
    assert (report["score"], len(not_run)) == (5, 500 - limits.REPEATED_TIMEOUTS)
