"""The junit, github, gradescope and classroom50 reports, read back by other readers."""

import json
import os
from errno import EISDIR
from types import SimpleNamespace

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from support import grade, lines_with, make_course, schemas, write_files
from support.github_runner import obeyed, read_outputs
from support.instructor import CONSTANT, RIGHT, doubling_course

from grader.model.results import CheckResult, ExerciseResult, Report
from grader.model.statuses import Status
from grader.reports import classroom50, github, github_step, gradescope, junit
from grader.reports.json import as_json

FILES = {
    "junit": "junit.xml",
    "gradescope": "gradescope.json",
    "classroom50": "classroom50.json",
    "json": "report.json",
    "html": "report.html",
}
CHECKS = '''
    import pytest
    import work

    def test_quiet():
        """Same title"""
        assert work.quiet() == 1

    def test_noisy():
        """Same title"""
        assert work.noisy() == 1

    def test_raises():
        """100%, a colon: and <b>|tags|</b>"""
        work.boom()

    @pytest.mark.requires("test_raises")
    def test_waits():
        work.quiet()
'''
NOISY = r"""
    NOISE = (
        "\n::error::forged\n  ::add-mask::4\nx ##[error]forged\r::warning::forged\n"
        "```\n<script>alert(1)</script> ]]> [[ATTACHMENT|x]] %0A "
        "\x00\x1b[31m\ufffe \u00e9\U0001f600"
    )

    def quiet():
        return 1

    def noisy():
        print(NOISE, "long " * 200_000, NOISE)
        return 2

    def boom():
        raise ValueError(NOISE + "\ud800" + "e" * 100_000)
"""


def run_with_every_report(folder, *args, env=schemas.CLASSROOM50_ENVIRONMENT):
    step = {"GITHUB_OUTPUT": f"{folder}/output", "GITHUB_STEP_SUMMARY": f"{folder}/summary.md"}
    reports = [f"--report={format}:{name}" for format, name in FILES.items()]
    done = grade("run", "--report=github", *reports, *args, cwd=folder, env=env | step)
    return SimpleNamespace(
        folder=folder,
        exit=done.returncode,
        stderr=done.stderr,
        commands=obeyed(done.stdout),
        outputs=read_outputs(folder / "output"),
        summary=(folder / "summary.md").read_text("utf-8"),
        junit=JUnitXml.fromfile(str(folder / "junit.xml")),
        load=lambda format: json.loads((folder / FILES[format]).read_bytes()),
    )


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """One run, with every report, of code that prints markup, commands and control characters."""
    tmp_path = tmp_path_factory.mktemp("noisy")
    hidden = "from work import quiet\ndef test_hidden():\n    assert quiet() == 7777\n"
    make_course(tmp_path, {"test_a.py": CHECKS, "hidden/test_b.py": hidden}, name="v1.task")
    write_files(tmp_path, {"a, b/v1.task/work.py": NOISY})
    return run_with_every_report(tmp_path, "--submission", "a, b")


def test_noise_is_an_ordinary_failure(noisy):
    assert (noisy.exit, noisy.stderr) == (1, "")


def test_junit_has_a_case_for_each_check(noisy):
    [suite] = noisy.junit
    cases = list(suite)
    assert [[type(result) for result in case.result] for case in cases] == [
        [], [Failure], [Failure], [Skipped], [Failure]
    ]  # fmt: skip
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 3, 0, 1)
    assert len({case.name for case in cases}) == 5
    assert {case.classname for case in cases} == {"v1_task"}
    assert {each.name: each.value for each in suite.properties()}["score"] == "2"


def test_noise_stays_text_in_junit(noisy):
    cases = [case for suite in noisy.junit for case in suite]
    assert "\\x00\\x1b[31m\\ufffe é😀" in cases[1].result[0].text
    assert obeyed((noisy.folder / "junit.xml").read_text()) == []


def test_github_annotates_each_failure_and_obeys_no_noise(noisy):
    assert [(c.name, c.properties["file"], c.properties["line"]) for c in noisy.commands] == [
        ("error", "a, b/v1.task/work.py", line) for line in ("10", "15", "7")
    ]
    assert noisy.commands[1].properties["title"] == "v1.task: 100%, a colon: and <b>|tags|</b>"
    assert "x]] %0A " in noisy.commands[0].message
    assert all(len(command.message) <= 4096 for command in noisy.commands)


def test_the_github_step_gets_its_outputs(noisy):
    assert noisy.outputs == {"score": "2", "max-score": "10", "result": "failed"}


def test_noise_stays_text_in_the_github_summary(noisy):
    page = MarkdownIt().enable("table").render(noisy.summary)
    assert "Score: 2/10" in page and "&lt;script&gt;" in page
    assert "<script>" not in page and "<b>" not in page


def test_gradescope_gets_valid_results(noisy):
    results = noisy.load("gradescope")
    jsonschema.validate(results, schemas.GRADESCOPE)
    assert (results["score"], results["output_format"]) == (2, "text")


@pytest.mark.parametrize(("score", "shown"), [(20 / 3, 6.67), (9.999, 9.99)])
def test_gradescope_rounds_but_never_up_to_the_full_score(score, shown):
    facts = {"title": "", "status": Status.FAILED, "score": score, "max_score": 10}
    result = ExerciseResult(name="a", checks=[CheckResult(id="a", hidden=False, **facts)], **facts)
    results = json.loads(gradescope.render(Report.of([result], "sandbox", "", "all")))
    assert results["score"] == results["tests"][0]["score"] == shown


def test_gradescope_keeps_a_hidden_check_hidden(noisy):
    results = noisy.load("gradescope")
    assert [test["visibility"] for test in results["tests"]] == ["visible"] * 4 + [
        "after_published"
    ]
    assert "7777" in results["tests"][4]["output"]
    assert "7777" not in json.dumps(results | {"tests": results["tests"][:4]})


def test_classroom50_gets_valid_whole_scores(noisy):
    result = noisy.load("classroom50")
    jsonschema.validate(result, schemas.CLASSROOM50)
    assert (repr(result["score"]), repr(result["max-score"])) == ("2", "10")
    assert [test["passed"] for test in result["tests"]] == [True, False, False, False, False]


@pytest.mark.parametrize("format", ["junit", "gradescope", "classroom50"])
def test_long_output_leaves_a_report_small(noisy, format):
    assert (noisy.folder / FILES[format]).stat().st_size < 50_000


def test_a_missing_file_fails_and_an_unset_variable_is_empty(tmp_path):
    doubling_course(tmp_path)
    (tmp_path / "empty").mkdir()
    run = run_with_every_report(tmp_path, "--submission=empty", "--fail-under=0", env={})
    result = run.load("classroom50")
    assert (run.exit, result["classroom"], result["owner"]) == (0, "", "")
    assert "Warning" in run.stderr and "SUBMISSION_TAG" in run.stderr
    assert [test["passed"] for test in result["tests"]] == [False, False]
    assert (result["score"], result["max-score"], run.junit.failures) == (0, 1000, 2)
    assert "There is no work.py" in run.load("gradescope")["output"]
    assert ["There is no work.py" in command.message for command in run.commands] == [True]


BROKEN_CHECK = "def test_broken():\n    raise KeyError('HIDDEN-CANARY')\n"
COURSE = 'format = 1\ntitle = "A course"\n'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "options", "status", "cause", "has_json"),
    [
        ({"other/hidden/test_x.py": BROKEN_CHECK}, [], 3, "HIDDEN-CANARY", True),
        ({"other/exercise.toml": "titel = 1"}, [], 3, "titel", True),
        ({"course.toml": "format = 1\ntitle = 3"}, [], 3, "title", False),
        ({"course.toml": COURSE + 'requirements = ["absent-lib"]'}, [], 3, "absent-lib", False),
        ({}, ["--require-secret"], 2, "GRADER_SECRET", False),
    ],
)
def test_a_fault_is_neither_a_zero_nor_a_pass(tmp_path, files, options, status, cause, has_json):
    doubling_course(tmp_path)
    doubling_course(tmp_path, "other")
    write_files(tmp_path / "exercises", files)
    write_files(tmp_path, dict.fromkeys(FILES.values(), "an earlier run's"))
    run = run_with_every_report(tmp_path, "--submission=solutions", "--fail-under=0", *options)

    assert run.exit == status
    assert run.outputs == {"score": "", "max-score": "", "result": "fault"}
    assert [cause in command.message for command in run.commands] == [True]
    assert "Not graded" in run.summary and " 0/" not in run.summary
    [error] = [result for suite in run.junit for case in suite for result in case.result]
    assert type(error) is Error and cause in error.text
    results = run.load("gradescope")
    [test] = results["tests"]
    assert (test["name"][:10], test["status"], test["max_score"]) == ("Not graded", "failed", 0)
    assert "score" not in results and cause not in results["output"] + test["output"]
    assert not (tmp_path / FILES["classroom50"]).exists()
    if has_json:
        assert run.load("json")["exercises"][0]["status"] == "fault"
    else:
        assert not (tmp_path / "report.json").exists() and not (tmp_path / "report.html").exists()


@pytest.mark.slow
def test_a_report_replaces_a_link_and_not_what_it_leads_to(tmp_path):
    doubling_course(tmp_path)
    write_files(tmp_path, {"work/work.py": CONSTANT})
    (tmp_path / "work/result.json").symlink_to(tmp_path / "solutions/task/work.py")
    reports = ["--report=json:work/result.json", f"--report=junit:{os.devnull}"]
    done = grade("run", "--submission=work", *reports, "--report=html:solutions", cwd=tmp_path)
    assert done.returncode == 2 and lines_with(done.stderr, "solutions", os.strerror(EISDIR))
    assert json.loads((tmp_path / "work/result.json").read_text())["score"] == 2.5
    assert (tmp_path / "solutions/task/work.py").read_text() == RIGHT


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reports", "complaint"),
    [
        (["junit", "github"], "both go to standard output"),
        (["junit:a", "json:./a"], "Two reports"),
        (["gradscope"], "Did you mean gradescope?"),
        (["json:work.zip"], "would overwrite"),
    ],
)
def test_unusable_destinations_are_refused(tmp_path, reports, complaint):
    done = grade("run", *(f"--report={report}" for report in reports), cwd=tmp_path)
    assert done.returncode == 2 and complaint in done.stderr


def check(status="failed", score=0, max_score=1, text="x"):
    fields = {"id": text, "title": text, "message": text, "output": text}
    return CheckResult(hidden=False, status=status, score=score, max_score=max_score, **fields)


def report_of(*lists_of_checks):
    scores = {"score": 0, "max_score": 1}
    exercises = [
        ExerciseResult(name=f"e{number}", title="T", status="failed", checks=checks, **scores)
        for number, checks in enumerate(lists_of_checks)
    ]
    facts = {"grader_version": "1", "isolation": "sandbox", "secret": "private", "scope": "all"}
    return Report(exercises=exercises, **facts, **scores)


@given(st.lists(st.sampled_from(["::", "##[", "]", "error", "\n", "\r", " ", "%"]) | st.text()))
def test_any_text_is_well_formed_xml_and_one_annotation(pieces):
    report = report_of([check(text="".join(["x", *pieces]))])
    assert JUnitXml.fromstring(junit.render(report).encode()).failures == 1
    assert obeyed(junit.render(report)) == []
    assert [command.name for command in obeyed(github.render(report))] == ["error"]


@pytest.mark.parametrize("text", ["é ##[error]x", "\ud800 ##[error]x"])
def test_json_reads_back_and_holds_no_command(text):
    written = as_json({"output": text})
    assert json.loads(written) == {"output": text} and written.isascii() and not obeyed(written)


def test_github_limits_are_kept(tmp_path, monkeypatch):
    failures = [check(text=f"{number} " + "é" * 9_000) for number in range(12)]
    report = report_of(*[failures] * 60)
    titles = [command.properties["title"][:2] for command in obeyed(github.render(report))]
    assert titles == [f"e{number}" for number in range(9)]
    summary = write_files(tmp_path, {"summary.md": "earlier\n"}) / "summary.md"
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    monkeypatch.delenv("GITHUB_OUTPUT", raising=False)
    github_step.publish(report, has_passed=False)
    assert 900_000 < summary.stat().st_size <= 2**20
    text = summary.read_text("utf-8")
    assert text.startswith("earlier\n") and text.endswith(f"```\n\n{github_step._CUT}")


@given(
    st.integers(1, 100),
    st.lists(st.tuples(st.integers(1, 9), st.sampled_from([0, 0.5, 0.99, 1])), min_size=1),
)
def test_whole_scores_add_up_and_stay_close(points, weights_and_credits):
    weights = sum(weight for weight, _ in weights_and_credits)
    checks = [
        check("passed" if credit == 1 else "failed", credit * (most := points * w / weights), most)
        for w, credit in weights_and_credits
    ]
    scores = classroom50.whole_scores(checks)
    scale, rest = divmod(sum(most for _, most in scores), points)
    assert (scale, rest) in ((1, 0), (100, 0))
    for each, (score, most) in zip(checks, scores, strict=True):
        assert type(score) is type(most) is int and 0 <= score <= most
        assert (score == most) == (each.status == "passed") or not most
        assert abs(score - each.score * scale) <= 2
