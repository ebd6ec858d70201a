"""Every report says who is at fault."""

import pytest

from grader.model.results import ExerciseResult, Report
from grader.model.statuses import Status
from grader.reports import github, github_step, html, junit, text


def report_with(*faults):
    results = [
        ExerciseResult(
            name=f"task-{number}",
            title="A task",
            status=Status.FAULT,
            fault=fault,
            score=0,
            max_score=10,
            notes=["The cause."],
        )
        for number, fault in enumerate(faults)
    ]
    return Report.of(results, "sandbox", "", "all")


@pytest.mark.parametrize("format", [text, html, junit, github])
@pytest.mark.parametrize(("fault", "other"), [("machine", "course"), ("course", "machine")])
def test_a_report_blames_only_the_one_at_fault(format, fault, other):
    written = format.render(report_with(fault)).lower()
    assert f"the {fault} is at fault" in written and other not in written


def test_the_steps_summary_blames_the_machine(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_OUTPUT", raising=False)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    github_step.publish(report_with("machine"), has_passed=False)
    assert "## Not graded: the machine is at fault" in (tmp_path / "summary").read_text()


def test_each_exercise_is_listed_with_its_own_fault():
    written = text.render(report_with("machine", "course"))
    assert "the machine is at fault in task-0; the course is at fault in task-1." in written


def test_the_page_shows_no_zero_for_a_fault():
    assert "0/10" not in html.render(report_with("machine", "course"))
