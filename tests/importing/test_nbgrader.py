"""An nbgrader assignment keeps its scores, and its secrets."""

import ast
import json
import subprocess
import sys
import tomllib

import hypothesis
import pytest
from hypothesis import strategies as st
from support import checks_of, grade, grade_json, write_files
from support.class_runs import read_csv
from support.sources import (
    answer,
    cell,
    code,
    graded,
    imported,
    notebook,
    public_text,
    solved,
    text_under,
)

from grader.importing.draft import BadSource
from grader.importing.notebooks.checks import quoted

BLANK = "raise NotImplementedError()"
MASTER = notebook(
    code(
        "import math\n%matplotlib inline\n\ndef near(a, b):\n    return math.isclose(a, b)",
        locked=True,
        grade_id="tools",
    ),
    answer(
        "double",
        "def double(n):\n    ### BEGIN SOLUTION\n    return n * 2  # SECRET\n    ### END SOLUTION",
    ),
    graded(
        "doubles",
        2,
        '''
        """Doubling works"""
        from nose.tools import assert_equal
        numbers = iter([1, 2, 3])
        assert_equal(double(next(numbers)), 2)
        ### BEGIN HIDDEN TESTS
        assert near(double(-21), -42), "SECRET"
        ### END HIDDEN TESTS
        ''',
    ),
    answer("four", "def quadruple(n):\n    return double(double(n))  # SECRET"),
    graded(
        "uses-double",
        0.5,
        """
        saved = double
        del double
        try:
            quadruple(1)
        except NameError:
            pass
        else:
            raise AssertionError("quadruple does not call double")
        finally:
            double = saved
        """,
    ),
    answer("first", "ans = 10  # SECRET"),
    graded("first_ans", 1, "assert 'ans' in globals()\nassert ans == 10"),
    answer("second", "ans = 20  # SECRET"),
    graded("second_ans", 1, "assert ans == 20"),
    graded("in-part", 4, "2 * (double(0) == 0) + 2 * (double(-1) == -2)"),
    graded(
        "tally",
        3,
        """
        earned = int(double(1) == 2)
        ### BEGIN HIDDEN TESTS
        earned += 2 * (double(2) == 4)
        ### END HIDDEN TESTS
        earned
        """,
    ),
    cell("markdown", "SECRET", grade=True, solution=True, grade_id="why", points=3),
    cell(
        "markdown",
        "Draw it.\nBEGIN MARK SCHEME\nSECRET\nEND MARK SCHEME",
        task=True,
        grade_id="draw",
        points=1.5,
    ),
    widgets={"state": "SECRET"},
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("nbgrader")
    files = {"Week 1.ipynb": MASTER, "data.csv": "1\n", "solution_notes.txt": "SECRET"}
    write_files(root / "source" / "hw1", files | {"staff/key.csv": "SECRET"})
    write_files(root, {"nbgrader_config.py": "c.CourseDirectory.ignore = ['sol*', 'staff']"})
    done = grade("import", root / "source" / "hw1", "--course", root / "course")
    assert done.returncode == 0, done.stdout + done.stderr
    return root / "course"


@pytest.mark.slow
def test_the_points_and_the_rubric_are_carried_over(course):
    settings = tomllib.loads((course / "exercises/hw1/exercise.toml").read_text())
    assert (settings["points"], settings["given"]) == (11.5, ["data.csv"])
    assert settings["rubric"] == [{"name": "why", "points": 3}, {"name": "draw", "points": 1.5}]


@pytest.mark.slow
def test_a_handout_holds_no_secret(course, tmp_path):
    done = grade("release", tmp_path / "handout", "--course", course)
    assert done.returncode == 0, done.stderr
    files = text_under(tmp_path / "handout")
    leaks = [n for n, text in files.items() if "SECRET" in text.replace("GRADER_SECRET", "")]
    assert "hw1/Week 1.ipynb" in files and [n for n in leaks if not n.endswith(".whl")] == []

    stub = course / "exercises/hw1/Week 1.ipynb"
    for body, status in (("return 0", "failed"), ("return 2 * n", "passed")):
        write_files(tmp_path, {"handout/hw1/Week 1.ipynb": solved(stub, (BLANK, body))})
        assert checks_of(grade_json(cwd=tmp_path / "handout"))["test_tally"]["status"] == status
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider"]
    plain = subprocess.run(command, cwd=tmp_path / "handout", capture_output=True, text=True)
    assert "2 failed, 4 passed" in plain.stdout


@pytest.mark.slow
def test_each_cell_scores_as_it_would_at_its_place(course, tmp_path):
    work = solved(
        course / "exercises/hw1/Week 1.ipynb",
        (BLANK, "return abs(n) * 2"),
        (BLANK, "def quadruple(n): return 4 * n"),
        (BLANK, "ans = 10"),
        (BLANK, "ans = 10"),
        ("    return math.isclose(a, b)", "    return True"),  # this cell is locked
    )
    write_files(tmp_path, {"Week 1.ipynb": work})
    checks = checks_of(grade_json("hw1", "--course", course, "--submission", tmp_path))
    assert {name: (check["status"], check["score"]) for name, check in checks.items()} == {
        "test_doubles": ("passed", 0),
        "test_doubles_hidden": ("failed", 0),
        "test_uses_double": ("failed", 0),
        "test_first_ans": ("passed", 1),
        "test_second_ans": ("failed", 0),
        "test_in_part": ("failed", 2),
        "test_tally": ("passed", 0),
        "test_tally_hidden": ("passed", 3),
    }


def check_file(tmp_path, *cells, **files):
    write_files(tmp_path / "hw", {"a.ipynb": notebook(*cells), **files})
    imported(tmp_path / "hw", tmp_path / "course")
    return (tmp_path / "course/exercises/hw/test_a.py").read_text()


@pytest.mark.slow
def test_a_test_runs_once_in_its_place_whatever_was_done_to_the_cells(tmp_path):
    take = "def take():\n    return queue.pop(0)"
    given = code("queue = [1, 2, 3]", locked=True, grade_id="given")
    first = graded(
        "first",
        1,
        "two = 2\nassert take() == 1\n# BEGIN HIDDEN TESTS\nassert queue\n# END HIDDEN TESTS",
    )
    second = graded("second", 2, "import __main__\nassert __main__.queue.pop(-2) == two")
    last = answer("b", "queue = 'done'")
    config = {"nbgrader_config.py": "c.ExecutePreprocessor.timeout = 0.3"}
    check_file(tmp_path, given, answer("a", take), first, second, last, **config)
    right, nameless = answer("a", take), {"metadata": {}}
    first["source"] = first["source"].partition("\n# BEGIN")[0]
    work = {
        "right": ([given, right, first, second, last], 3),
        "deleted": ([given, right, last], 3),
        "moved": ([given, first, right, second, last], 2),
        "copied": ([given, right, first, first, second, last], 0),
        "edited": ([given | {"source": ""}, right, first | {"source": "1 / 0"}, second, last], 3),
        "text": ([given, right | {"cell_type": "markdown"}, first, second, last], 3),
        "no-ids": ([each | nameless for each in (given, right, first, second, last)], 3),
        "endless-test": ([given, answer("a", "def take():\n  while 1: 0"), first, second], 2),
        "endless-cell": ([given, right, first, code("while 1: 0"), second, last], 3),
        "crash": ([given, answer("a", "import os\ntake = lambda: os._exit(0)"), first, second], 2),
    }
    write_files(tmp_path, {f"class/{n}/a.ipynb": notebook(*c) for n, (c, _) in work.items()})
    grade("class", "class", "--course", "course", "--out", "out", cwd=tmp_path)
    reports = {n: json.loads((tmp_path / f"out/reports/{n}.json").read_bytes()) for n in work}
    assert {n: each["score"] for n, each in reports.items()} == {n: s for n, (_, s) in work.items()}
    assert checks_of(reports["endless-test"])["test_first"]["status"] == "timeout"
    rows = read_csv(tmp_path / "out/grades.csv")
    named = {row["student"] for row in rows if "first, second" in row["notes"]}
    assert named == {"deleted", "no-ids"}
    assert checks_of(reports["moved"])["test_first"]["status"] == "missing"


def test_what_may_change_a_score_is_named(tmp_path):
    config = "c.Exchange.root = 'x'\nc.LateSubmissionPlugin.penalty_method = 'zero'"
    master = notebook(answer("a", "x = 1"), graded("t", 1, "!ls\nassert x"))
    write_files(
        tmp_path, {"hw/a.ipynb": master, "hw/answers.txt": "", "nbgrader_config.py": config}
    )
    (saved,) = imported(tmp_path / "hw", tmp_path / "course")
    setting, line, file = saved.draft.losses
    assert "penalty_method" in setting and "!ls" in line and "answers.txt" in file


@hypothesis.given(st.text("\"'\\ \nx"))
@hypothesis.settings(derandomize=True)
def test_a_quoted_test_is_unchanged(text):
    assert ast.literal_eval(quoted(text)) == f"\n{text}\n"


def test_the_courses_own_markers_and_loosely_typed_ones_hide_their_lines(tmp_path):
    config = 'c.ClearHiddenTests.begin_test_delimeter = "VERSTECKT"\n'
    config += 'c.ClearHiddenTests.end_test_delimeter = "ENDE"\n'
    check_file(
        tmp_path,
        answer("a", "x = 1\n#begin solution\ny = 'SECRET'\n## End  Solution"),
        graded("t", 1, "assert x\n# VERSTECKT\nassert y == 'SECRET'\n# ENDE"),
        **{"nbgrader_config.py": config},
    )
    assert "SECRET" not in public_text(tmp_path / "course")
    assert "x = 1" in public_text(tmp_path / "course")


def test_autotest_lines_get_their_values_from_the_solution(tmp_path):
    templates = """
        python3:
          dispatch: "type({{snippet}})"
          normalize: "str({{snippet}})"
          check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
          templates:
            default: [{test: "{{snippet}}", fail: "wrong"}]
            list: [{test: "len({{snippet}})", fail: "wrong length"}]
    """
    cells = answer("a", "x = [6 * 7]"), graded("t", 1, "### AUTOTEST x; x[0]")
    text = check_file(tmp_path, *cells, **{"autotests.yml": templates})
    assert 'assert str(len(x)) == "1", "wrong length"\nassert str(x[0]) == "42"' in text


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (answer("b", "### BEGIN SOLUTION\nx = 1"), "cell 2, line 1: BEGIN SOLUTION has no END"),
        (graded("b", 1, "x\n### END HIDDEN TESTS"), "cell 2, line 2: END HIDDEN TESTS has no"),
        (code("# BEGIN HIDDEN TESTS\n# END HIDDEN TESTS"), "cell 2: this cell has hidden tests"),
        (graded("a", 1, "pass"), "cell 2: another cell also has the id a"),
        (graded("b", -1, "pass"), "cell 2: this graded cell needs points"),
        (graded("b", 1, "pass\nassert ("), "cell 2, line 2: this is not valid Python"),
        (answer("b", "x = [\n# BEGIN SOLUTION\n1,\n# END SOLUTION\n]"), "cell 2: without its"),
        (graded("b", 1, "# AUTOTEST x"), "cell 2: AUTOTEST needs autotests.yml"),
    ],
)
def test_a_bad_cell_is_named_and_nothing_is_written(tmp_path, bad, message):
    with pytest.raises(BadSource, match=f"a.ipynb {message}"):
        check_file(tmp_path, graded("a", 1, "pass"), bad)
    assert not (tmp_path / "course").exists()
