"""A notebook as the exercise, from `grade new` to `grade class`."""

import csv
import json
import subprocess
import sys

import pytest
from support import environment, grade, grade_json, make_course, write_files
from support.notebooks import notebook

pytestmark = pytest.mark.slow

CLAMP = "def clamp(value, low, high):\n    return max(low, min(value, high))"
SQUARES = "def squares(n):\n    return [i * i for i in range(1, n + 1)]"
CHECKS = """
    import json
    from grader import read_source
    from hw_1 import squares, total
    def test_squares():
        assert squares(3) == [1, 4, 9]
    def test_total():
        assert total == 5 and json.loads(read_source("hw-1.ipynb"))["cells"]
"""


def released(first="def squares(n):\n    raise NotImplementedError()", second=None, **text):
    """It has what nbgrader and Otter put in a notebook for students."""
    return notebook(
        'import otter\nimport math\ngrader = otter.Notebook("hw-1.ipynb")',
        first,
        "assert squares(1) == [1]",
        'grader.check("q1")',
        second or "# YOUR CODE HERE\nraise NotImplementedError()",
        "grader.export(run_tests=True)",
        **text,
    )


SOLVED = released(SQUARES, "total = sum(squares(math.isqrt(4)))")


def course_with(root, settings=""):
    files = {"hw-1.ipynb": released(), "test_q.py": CHECKS}
    make_course(root, files, settings, "hw", ["hw-1.ipynb"])
    return write_files(root, {"solutions/hw/hw-1.ipynb": SOLVED})


@pytest.mark.parametrize("settings", ["", "direct = true"])
def test_a_class_hands_in_notebooks(tmp_path, settings):
    course = course_with(tmp_path / "course", f'{settings}\n[rules]\nforbid = ["while"]')
    run_once = json.loads(released())
    run_once["cells"][1]["execution_count"] = 1
    work = {
        "solved/hw-1.ipynb": SOLVED,
        "half/hw-1.ipynb": released(SQUARES),
        "untouched/hw-1.ipynb": json.dumps(run_once),
        "copy/hw-1.ipynb": released(),
        "copy/hw-1-Copy1.ipynb": SOLVED,
        "export/hw-1.py": f"{SQUARES}\ntotal = 5",
        "cheats/hw-1.ipynb": released(SQUARES, "%%time\ntotal = 0\nwhile total < 5: total += 1"),
    }
    work, out = write_files(tmp_path / "work", work), tmp_path / "out"
    grade("class", work, "--course", course, "--out", out)
    with open(out / "grades.csv", encoding="utf-8-sig") as file:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {
        "solved": 10,
        "half": 5,
        "untouched": 0,
        "copy": 10,
        "export": 10,
        "cheats": 0,
    }
    [half] = grade_json("--course", course, "--submission", work / "half")["exercises"]
    assert half["checks"][-1]["message"] == "hw-1.ipynb has no name `total`."
    assert (half["files"], half["started"]) == (["hw-1.ipynb"], True)
    assert (
        "Not started" in grade("run", "--course", course, "--submission", work / "untouched").stdout
    )


def test_only_the_answers_are_mutated_and_a_survivor_names_its_cell(tmp_path):
    course = course_with(tmp_path)
    write_files(course, {"solutions/hw/hw-1.ipynb": released(SQUARES, "total = 5\nspare = True")})
    shown = grade("verify", "--mutate", "--course", course).stdout
    assert shown.count("this mutant survives") == 1
    assert "solutions/hw/hw-1.ipynb cell 6, line 2" in shown


def test_what_was_handed_out_is_not_taken_for_copying(tmp_path):
    own = "def squares(n):\n    found = []\n    for i in range(n):\n        found += [(i + 1) ** 2]"
    answers = {
        "a": released(own),
        "b": released(own, text="Mine"),
        "c": released(),
        "d": released(),
    }
    work = write_files(tmp_path / "work", {f"{n}/hw-1.ipynb": v for n, v in answers.items()})
    grade("similar", work, "--course", course_with(tmp_path / "course"), "--out", tmp_path / "out")
    with open(tmp_path / "out/similar.csv", encoding="utf-8-sig") as file:
        pairs = [(row["student_a"], row["student_b"]) for row in csv.DictReader(file)]
    assert pairs == [("a", "b")]


def test_a_new_notebook_exercise_is_verified_released_solved_and_reset(tmp_path):
    course, handout = tmp_path / "course", tmp_path / "handout"
    grade("new", "clamp", "--notebook", "--course", course)
    verified = grade("verify", "--course", course)
    assert verified.returncode == 0 and "2 right, 2 wrong" in verified.stdout
    assert grade("release", handout, "--course", course).returncode == 0
    stub = (handout / "clamp/clamp.ipynb").read_bytes()
    write_files(handout, {"clamp/clamp.ipynb": notebook("1 / 0", f"%%time\n{CLAMP}")})
    assert grade_json(cwd=handout)["score"] == 10
    plain = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=handout, env=environment())
    assert plain.returncode == 0
    grade("reset", "clamp", "--yes", cwd=handout)
    assert (handout / "clamp/clamp.ipynb").read_bytes() == stub
