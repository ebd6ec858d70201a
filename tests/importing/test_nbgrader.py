"""An nbgrader assignment keeps its scores, and its secrets."""

import tomllib

import pytest
from support import checks_of, grade, grade_json, write_files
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

BLANK = "raise NotImplementedError()"
MASTER = notebook(
    code(
        "import math\n%matplotlib inline\n\ndef near(a, b):\n    return math.isclose(a, b)",
        locked=True,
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
    write_files(root / "source" / "hw1", files)
    done = grade("import", root / "source" / "hw1", "--course", root / "course")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "solution_notes.txt" in done.stdout
    return root / "course"


@pytest.mark.slow
def test_the_points_and_the_rubric_are_carried_over(course):
    settings = tomllib.loads((course / "exercises/hw1/exercise.toml").read_text())
    assert (settings["points"], settings["given"]) == (8.5, ["data.csv"])
    assert settings["rubric"] == [{"name": "why", "points": 3}, {"name": "draw", "points": 1.5}]


@pytest.mark.slow
def test_a_handout_holds_no_secret(course, tmp_path):
    done = grade("release", tmp_path / "handout", "--course", course)
    assert done.returncode == 0, done.stderr
    files = text_under(tmp_path / "handout")
    leaks = [n for n, text in files.items() if "SECRET" in text.replace("GRADER_SECRET", "")]
    assert "hw1/Week 1.ipynb" in files and [n for n in leaks if not n.endswith(".whl")] == []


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
    }


def check_file(tmp_path, *cells, **files):
    write_files(tmp_path / "hw", {"a.ipynb": notebook(*cells), **files})
    imported(tmp_path / "hw", tmp_path / "course")
    return (tmp_path / "course/exercises/hw/test_a.py").read_text()


def test_a_check_repeats_what_earlier_tests_set_up_but_never_a_hidden_line(tmp_path):
    text = check_file(
        tmp_path,
        answer("a", "def count():\n    yield from range(9)"),
        graded(
            "one",
            1,
            "c = count()\nassert next(c) == 0\n"
            "# BEGIN HIDDEN TESTS\nc.send(SECRET)\n# END HIDDEN TESTS",
        ),
        graded("two", 1, 'assert next(c) == 1, """a\nb"""'),
    )
    assert text.endswith(
        '    c = count()\n    _ = next(c) == 0\n\n    assert next(c) == 1, """a\nb"""\n'
    )
    assert "SECRET" not in text


def test_a_helper_with_the_name_of_a_test_does_not_become_a_check(tmp_path):
    cells = answer("a", "def test_a(): ..."), graded("t", 1, "def test_b(f): f()\ntest_b(test_a)")
    text = check_file(tmp_path, *cells, graded("u", 1, "test_b(test_a)"))
    assert "\ndef test_b" not in text and "import test_a" not in text
    assert text.count("    test_a = a.test_a") == text.count("    def test_b(f)") == 2


def test_a_visible_check_may_use_a_library_that_a_hidden_one_imported(tmp_path):
    hidden = "# BEGIN HIDDEN TESTS\nfrom math import pi\n# END HIDDEN TESTS"
    text = check_file(tmp_path, graded("t", 1, hidden), graded("u", 1, "assert x == pi"))
    assert "from math import pi" in text and "from a import x\n" in text


def test_an_import_that_is_the_answer_is_not_done_for_the_student(tmp_path):
    text = check_file(tmp_path, answer("a", "import math"), graded("t", 1, "assert math.pi"))
    assert "from a import math" in text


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
    assert 'assert str(len(x)) == "1", "wrong length"\n    assert str(x[0]) == "42"' in text


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (answer("b", "### BEGIN SOLUTION\nx = 1"), "cell 2, line 1: BEGIN SOLUTION has no END"),
        (graded("b", 1, "x\n### END HIDDEN TESTS"), "cell 2, line 2: END HIDDEN TESTS has no"),
        (code("# BEGIN HIDDEN TESTS\n# END HIDDEN TESTS"), "cell 2: this cell has hidden tests"),
        (graded("a", 1, "pass"), "cell 2: another cell also has the id a"),
        (graded("b", -1, "pass"), "cell 2: this graded cell needs points"),
        (graded("b", 1, "pass\nassert ("), "cell 2, line 2: this is not valid Python"),
        (graded("b", 1, "await f()"), "cell 2: this test cannot be made a function"),
        (graded("b", 1, "# AUTOTEST x"), "cell 2: AUTOTEST needs autotests.yml"),
    ],
)
def test_a_bad_cell_is_named_and_nothing_is_written(tmp_path, bad, message):
    with pytest.raises(BadSource, match=f"a.ipynb {message}"):
        check_file(tmp_path, graded("a", 1, "pass"), bad)
    assert not (tmp_path / "course").exists()
