"""Folders of gradescope-utils, unittest and pytest tests, and Exercism's exercises."""

import json
import tomllib

import pytest
from support import checks_of, grade, grade_json, write_files
from support.sources import imported, public_text, text_under

from grader.importing.draft import BadSource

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
    files = {"tests/test_area.py": TESTS, "cases/side.txt": "7", "answer/solution.py": SOLUTION}
    write_files(tmp_path / "lab", files | {"shapes.py": SOLUTION, "notes.txt": "SECRET"})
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


def test_a_weight_that_is_not_known_is_refused(tmp_path):
    write_files(
        tmp_path,
        {"lab/test_a.py": TESTS.replace("weight(3)", "weight(f())"), "shapes.py": SOLUTION},
    )
    with pytest.raises(BadSource, match=r"test_a.py, line 2\d: the value in @weight\(f\(\)\)"):
        imported(tmp_path / "lab", tmp_path / "course", tmp_path / "shapes.py")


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
