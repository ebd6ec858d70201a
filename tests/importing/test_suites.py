"""Folders of gradescope-utils, unittest and pytest tests, and Exercism's exercises."""

import json
import tomllib

import pytest
from support import checks_of, grade, grade_json, write_files
from support.class_runs import concerns, read_csv
from support.sources import imported, public_text, text_under

from grader.importing.draft import BadSource
from grader.importing.suites.splitting import Parts

TESTS = '''
    import subprocess
    import unittest
    from gradescope_utils.autograder_utils.decorators import *
    from gradescope_utils.autograder_utils.files import check_submitted_files
    from shapes import area

    HALF = 1 / 2
    # These cases are SECRET.
    CASES = [(7, 49)]


    class TestArea(unittest.TestCase):
        def test_files(self):
            self.assertEqual(check_submitted_files(["shapes.py"]), [])

        @weight(HALF)
        @number("1.1")
        def test_two(self):
            """The area of a small square"""
            self.assertEqual(area(2), 4)

        def secret_side(self):
            return int(open("/autograder/source/cases/side.txt").read())

        @visibility("after_due_date")
        @weight(3)
        def test_more(self):
            self.assertEqual([(self.secret_side(), area(7))], CASES, "SECRET")

        @partial_credit(4)
        def test_part(self, set_score=None):
            set_score(sum(area(n) == n * n for n in range(4)))

        @leaderboard("size", "asc")
        def test_size(self, set_leaderboard_value=None):
            set_leaderboard_value(area(3))

        @partial_credit(0)
        def test_bonus(self, set_score=None):
            set_score(2 if area(2) == 4 else 0)

        @partial_credit(0)
        def test_penalty(self, set_score=None):
            set_score(0 if area(1) == 1 else -1.5)

        @weight(2)
        def test_program(self):
            done = subprocess.run(["python3", "shapes.py"], input=b"2", capture_output=True)
            self.assertEqual(done.stdout, b"4\\n")
'''
SOLUTION = '''
    import operator

    def _times(a, b):
        return operator.mul(a, b)  # SECRET

    def area(side):
        """Return the area of a square."""
        return _times(side, side)

    if __name__ == "__main__":
        print(area(int(input())))
'''


@pytest.mark.slow
def test_gradescope_utils(tmp_path):
    wrong = "def area(n): return 2 * n\nif __name__ == '__main__': print(area(int(input())))"
    files = {"tests/test_area.py": TESTS, "cases/side.txt": "7"}
    write_files(tmp_path / "lab", files | {"shapes.py": SOLUTION, "README.md": "SECRET"})
    write_files(tmp_path, {"student/shapes.py": wrong})
    done = grade("import", "lab", "--solution", "lab/shapes.py", "--course", "course", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    files = text_under(tmp_path / "course/exercises/lab")
    assert files["shapes.py"] == (
        'def area(side):\n    """Return the area of a square."""\n    raise NotImplementedError\n'
    )
    assert "cases/side.txt" not in files and "gradescope" not in "".join(files.values())
    assert not any(
        word in public_text(tmp_path / "course") for word in ("SECRET", "49", "side.txt")
    )
    report = grade_json("lab", "--course", "course", "--submission", "student", cwd=tmp_path)
    assert {name: (c["score"], c["max_score"]) for name, c in checks_of(report).items()} == {
        "test_files": (0, 0),
        "test_two": (0.5, 0.5),
        "test_more": (0, 3),
        "test_part": (2, 4),
        "test_size": (0, 0),
        "test_bonus": (2, 0),
        "test_penalty": (-1.5, 0),
        "test_program": (2, 2),
    }
    assert report["exercises"][0]["metrics"] == {"size": 6}


def test_a_starter_file_is_the_stub_and_a_test_that_uses_the_answer_is_hidden(tmp_path):
    starter = "def area(side):\n    pass  # your turn\n"
    files = {
        "shapes.py": starter,
        "tests.py": "from shapes import area\ndef test_one(): assert area(1) == 1",
        "test_same.py": "import shapes, reference\ndef test_same(): assert reference.area",
        "reference.py": SOLUTION,
    }
    write_files(
        tmp_path, {f"lab/{name}": text for name, text in files.items()} | {"mine.py": SOLUTION}
    )
    (saved,) = imported(tmp_path / "lab", tmp_path / "course", tmp_path / "mine.py")
    assert saved.draft.stubs == {"shapes.py": starter.encode()}
    assert sorted(saved.draft.files) == [
        "README.md",
        "hidden/reference.py",
        "hidden/test_same.py",
        "test_all.py",
    ]


HEAD = """import unittest
from gradescope_utils.autograder_utils.decorators import *
from shapes import area
"""
RUNNER = """import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
JSONTestRunner({}).run(unittest.defaultTestLoader.discover("tests", pattern="check_*.py"))
"""
PLAIN_TEST = "from shapes import area\ndef test_one(): assert area(1) == 1\n"


def draft_of(tmp_path, files):
    write_files(tmp_path / "lab", files)
    write_files(tmp_path, {"shapes.py": SOLUTION})
    return imported(tmp_path / "lab", tmp_path / "course", tmp_path / "shapes.py")[0].draft


@pytest.mark.slow
def test_the_runner_chooses_the_tests_and_a_run_finds_their_points(tmp_path):
    made = """
class Cases(unittest.TestCase): pass
for n in range(1, 4):
    setattr(Cases, f"test_{n}", weight(n * n)(lambda self, n=n: self.assertTrue(area(n))))
def test_helper(): raise ValueError
"""
    files = {"tests/check_a.py": HEAD + made, "tests/test_old.py": HEAD + made}
    draft = draft_of(tmp_path, files | {"run_tests.py": RUNNER.format("")})
    assert draft.settings["points"] == 14
    assert len(draft.losses) == 1 and "tests/test_old.py" in draft.losses[0]


@pytest.mark.slow
def test_whatever_may_change_a_score_is_named(tmp_path):
    test = """
class Cases(unittest.TestCase):
    @partial_credit(2)
    def test_falls(self, set_score): set_score(2 - area(1))
    @partial_credit(2)
    def test_rises(self, set_score): set_score(3)
    @partial_credit(2)
    def test_stays(self, set_score): set_score(max(0, 2 - area(1)))
    @partial_credit(2)
    def test_counts(self, set_score): set_score(sum(area(n) == 1 for n in (-1, 1)))
    @partial_credit(2)
    def test_doubles(self, set_score): set_score(area(2))
"""
    files = {
        "tests/check_a.py": HEAD + test,
        "run_tests.py": RUNNER.format("failfast=True, post_processor=print"),
        "run_autograder": "#!/bin/sh\ncd /autograder/source\npython3 run_tests.py\npython3 late.py",
        "setup.sh": "apt-get install -y python3\npip3 install -r requirements.txt",
        "pytest.ini": "[pytest]\nmarkers = slow\nxfail_strict = true\naddopts = -m slow",
        "table.csv": "",
    }
    names = "xfail_strict addopts late.py failfast post_processor test_falls test_rises table.csv"
    names += " test_doubles"
    losses = draft_of(tmp_path, files).losses
    assert all(name in loss for name, loss in zip(names.split(), losses, strict=True))


@pytest.mark.slow
def test_a_helper_may_start_the_program(tmp_path):
    helper = """import subprocess, sys
def output(file): return subprocess.check_output([sys.executable, f"./{file}"], input=b"3")
"""
    test = "from tools import output\ndef test_a(): assert output('shapes.py') == b'9\\n'"
    write_files(tmp_path, {"lab/tools.py": helper, "lab/test_a.py": test, "shapes.py": SOLUTION})
    done = grade("import", "lab", "--solution", "shapes.py", "--course", "course", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_a_loss_gives_the_exit_status_1(tmp_path):
    write_files(tmp_path, {"lab/test_a.py": PLAIN_TEST, "lab/a.csv": "", "shapes.py": SOLUTION})
    done = grade("import", "lab", "--solution", "shapes.py", "--course", "course", cwd=tmp_path)
    assert done.returncode == 1 and "a.csv" in done.stdout and "Verified" in done.stdout


SPLIT = """\"SECRET\"
import unittest
from shapes import area, Shape
LIMIT = 5  # SECRET
SMALL = [1, 2]
SHARED = [1, "SECRET"]
TABLE = []
for n in ["SECRET"]:
    TABLE.append(n)
def model(n): return "SECRET"
class Cases(unittest.TestCase):
    \"SECRET\"
    def setUp(self):
        self.shape = Shape(3)
        self.big = list("SECRET")
    def test_own(self):
        assert self.shape and area(LIMIT) in SMALL  # SECRET
    def test_table(self): assert SHARED[0]
    def test_model(self): assert model(1)
    def test_hidden(self): assert self.shape and self.big and LIMIT and TABLE and model(SHARED)
"""


def test_tests_that_share_an_object_stay_together():
    code = """class Steps(TestCase):
    def {}(self): self.stack = Stack()
    def test_a(self): self.stack.push(1)
    def test_b(self): assert self.stack.pop()
"""
    assert Parts(code.format("setUp")).public_tests({"Steps.test_a"})
    assert not Parts(code.format("setUpClass")).public_tests({"Steps.test_a"})


@pytest.mark.parametrize(("line", "is_public"), [("Shape()", True), ("Shape(7717)", False)])
def test_a_line_of_setup_that_may_fail_stays_with_its_tests(line, is_public):
    parts = Parts(SPLIT.replace('list("SECRET")', line))
    assert bool(parts.public_tests({"Cases.test_own"})) == is_public
    assert line in parts.only({"Cases.test_own"})


@pytest.mark.parametrize("hidden", ["tests/hidden/test_b.py", "tests/test_private.py"])
def test_a_fixture_of_hidden_tests_is_hidden(tmp_path, hidden):
    fixtures = """import pytest
@pytest.fixture
def small(): return 1
@pytest.fixture
def large(): return "SECRET"
"""
    test = "from shapes import area\ndef test_a({0}): assert area({0})"
    files = {"tests/test_a.py": test.format("small"), hidden: test.format("large")}
    draft = draft_of(tmp_path, files | {"tests/conftest.py": fixtures})
    beside = next(n for n in draft.files if "hidden" in n and "test_" in n).rpartition("/")[0]
    assert b"SECRET" in draft.files[f"{beside}/conftest.py"]
    assert "SECRET" not in public_text(tmp_path / "course")
    assert b"def small" in draft.files["tests/conftest.py"]


@pytest.mark.slow
def test_a_score_stands_after_a_missing_name_or_an_exit(tmp_path):
    test = """import shapes
class Cases(unittest.TestCase):
    @partial_credit(1000)
    def test_missing(self, set_score): set_score(999); shapes.other(); set_score(1000)
    @partial_credit(2)
    def test_exits(self, set_score): set_score(0.5); area(1); set_score(2)
class Costs(unittest.TestCase):
    def setUp(self): area(1)
    @partial_credit(0)
    def test_never_starts(self, set_score): set_score(-3)
"""
    draft_of(tmp_path, {"test_a.py": HEAD + test})
    write_files(tmp_path, {"student/shapes.py": "def area(n): raise SystemExit"})
    report = grade_json("lab", "--course", "course", "--submission", "student", cwd=tmp_path)
    assert report["score"] == 999.5


@pytest.mark.slow
def test_each_student_with_a_score_out_of_range_is_named(tmp_path):
    test = """import shapes
class Cases(unittest.TestCase):
    @visibility("hidden")
    @partial_credit(2)
    def test_it(self, set_score): score = area(1); set_score(score); assert shapes
"""
    draft_of(tmp_path, {"test_a.py": HEAD + test})
    work = {f"class/s{n}/shapes.py": f"def area(n): return {n - 1}" for n in (0, 2, 6)}
    write_files(tmp_path, work)
    done = grade("class", "class", "--course", "course", "--out", "out", cwd=tmp_path)
    low, inside, high = (row["notes"] for row in read_csv(tmp_path / "out/grades.csv"))
    assert "test_it -1" in low and not inside and "test_it +3" in high
    assert concerns(done.stdout) == {"UNCOUNTED": 2}


def test_only_what_a_visible_test_alone_needs_is_public():
    parts = Parts(SPLIT)
    public = parts.public_tests({"Cases.test_own", "Cases.test_table", "Cases.test_model"})
    assert public == {"Cases.test_own"}
    assert "SECRET" not in parts.only(public)
    assert all(each in parts.only(public) for each in ("LIMIT = 5", "Shape(3)", "[1, 2]"))
    assert Parts(parts.without(public)).tests.keys() == parts.tests.keys() - public


@pytest.mark.parametrize("more", ["class More(Cases): pass", "import random\nrandom.seed(7717)"])
def test_a_file_that_cannot_be_split_is_all_hidden(more):
    assert not Parts(SPLIT + more).public_tests({"Cases.test_own"})


@pytest.mark.slow
@pytest.mark.parametrize(("result", "is_kept"), [("side + side", True), ("side**2", False)])
def test_a_program_to_fix_is_the_stub_but_another_answer_is_not(tmp_path, result, is_kept):
    starter = f"def area(side):\n    return {result}\n"
    draft = draft_of(tmp_path, {"test_a.py": PLAIN_TEST, "shapes.py": starter})
    assert (draft.stubs["shapes.py"] == starter.encode()) == is_kept


@pytest.mark.slow
def test_pythonpath_and_relative_imports(tmp_path):
    test = "from ..common import ONE\nfrom shapes import area\ndef test_a(): assert area(1) == ONE"
    files = {
        "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["code"]',
        "code/shapes.py": "def area(side): pass",
        "tests/__init__.py": "",
        "tests/common.py": "ONE = 1",
        "tests/part/test_a.py": test,
        "tests/part/test_hidden.py": test,
    }
    write_files(tmp_path / "lab", files)
    write_files(tmp_path, {"shapes.py": SOLUTION})
    done = grade("import", "lab", "--solution", "shapes.py", "--course", "course", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (
        text_under(tmp_path / "course/exercises/lab")["code/shapes.py"] == files["code/shapes.py"]
    )


@pytest.mark.slow
def test_a_source_that_is_a_package(tmp_path):
    test = "from . import a\nfrom .shapes import area\ndef test_a(): assert area(1) == a.ONE"
    draft_of(tmp_path, {"__init__.py": "", "a.py": "ONE = 1", "test_a.py": test})
    report = grade_json("lab", "--course", "course", "--submission", "shapes.py", cwd=tmp_path)
    assert report["score"] == 10


def test_a_syntax_error_in_a_test_is_named(tmp_path):
    write_files(tmp_path, {"lab/test_a.py": "import shapes\ndef test_a(:", "shapes.py": SOLUTION})
    with pytest.raises(BadSource, match=r"test_a.py, line 2: this is not valid Python"):
        imported(tmp_path / "lab", tmp_path / "course", tmp_path / "shapes.py")


def exercism_exercise(folder, test):
    files = {"solution": ["shape.py"], "test": ["shape_test.py"], "example": [".meta/example.py"]}
    write_files(
        folder,
        {
            ".meta/config.json": json.dumps({"files": files, "authors": ["author-01"]}),
            ".meta/example.py": "class Shape:\n    sides = 0  # SECRET",
            ".docs/instructions.md": "# Instructions\n\n~~~~exercism/note\nCount.\n~~~~\n",
            ".docs/hints.md": "# Hints\n\n## General\n\n- Use a [class][docs].\n\n[docs]: x\n",
            ".approaches/best.md": "SECRET",
            "shape.py": "class Shape:\n    pass\n",
            "shape_test.py": f"from shape import Shape\n{test}",
        },
    )


@pytest.mark.slow
def test_an_exercism_track_keeps_its_order_and_gets_direct_where_needed(tmp_path):
    practice = tmp_path / "track/exercises/practice"
    exercism_exercise(practice / "plain", "def test_it(): assert Shape.sides == 0")
    exercism_exercise(
        practice / "heir", "class Dot(Shape): ...\ndef test_it(): assert Dot.sides == 0"
    )
    listed = [{"slug": "plain", "name": "A Plain One"}, {"slug": "heir"}]
    write_files(tmp_path, {"track/config.json": json.dumps({"exercises": {"practice": listed}})})
    done = grade("import", "track", "--course", "course", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    files = text_under(tmp_path / "course/exercises")
    assert tomllib.loads(files["course.toml"])["order"] == ["plain", "heir"]
    plain, heir = (tomllib.loads(files[f"{name}/exercise.toml"]) for name in ("plain", "heir"))
    assert (plain["title"], plain["hints"]) == ("A Plain One", ["General\n\n- Use a class."])
    assert "direct" not in plain and heir["direct"] == ["shape_test.py"]
    assert "> Count." in files["plain/README.md"] and "author-01" in files["plain/README.md"]
    assert "SECRET" not in "".join(files.values())


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "nothing that can be imported"),
        ({"test_a.py": "def test_a(): ..."}, "Name yours with --solution"),
        ({"hw.ipynb": '{"cells": ['}, "hw.ipynb: this is not a notebook that can be read"),
        ({".meta/config.json": "{}"}, "config.json: these are not Exercism's settings"),
    ],
)
def test_the_command_refuses_what_it_cannot_read(tmp_path, files, message):
    write_files(tmp_path / "source", files)
    done = grade("import", "source", "--course", "course", cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr
    assert not (tmp_path / "course").exists()
