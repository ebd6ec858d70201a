"""A notebook as the exercise, from `grade new` to `grade class`."""

import csv
import json
import subprocess
import sys

import pytest
from support import environment, grade, grade_json, lines_with, make_course, write_files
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
        "main/hw-1.ipynb": released(SQUARES, "if __name__ == '__main__':  # input()\n total = 5"),
        "asks/hw-1.ipynb": released(SQUARES, "if __name__ == '__main__': input()\ntotal = 5"),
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
        "main": 10,
        "asks": 10,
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


def with_an_output(data):
    document = json.loads(data)
    document["cells"][2]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "5"}]
    return json.dumps(document)


def test_outputs_that_were_left_in_the_stub_get_a_warning(tmp_path):
    course = course_with(tmp_path / "course")
    write_files(course, {"exercises/hw/hw-1.ipynb": with_an_output(released())})
    for command in (["verify"], ["release", tmp_path / "handout"]):
        done = grade(*command, "--course", course)
        said = " ".join((done.stdout + done.stderr).split())
        assert done.returncode == 0 and "hw-1.ipynb has saved outputs (cell 3)" in said


@pytest.mark.parametrize("name", ["hw-1.ipynb", "hw-1-Copy1.ipynb"])
def test_the_solved_notebook_is_not_released_just_because_its_outputs_differ(tmp_path, name):
    course = course_with(tmp_path / "course")
    write_files(course, {f"exercises/hw/{name}": with_an_output(SOLVED)})
    done = grade("release", tmp_path / "handout", "--course", course)
    assert done.returncode == 3 and not (tmp_path / "handout").exists()
    assert lines_with(" ".join(done.stderr.split()), "exercises/hw", "solutions/hw", "same")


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


def test_an_object_in_a_variable_never_costs_marks_in_silence(tmp_path):
    """`isinstance` asks the student's process nothing, so no call shows that an object was used."""
    checks = """
        from string import Template
        from hw import text
        def test_first():
            assert text.template == "a"
        def test_kind():
            assert isinstance(text, Template)
    """
    make_course(tmp_path, {"hw.ipynb": notebook(), "test_it.py": checks}, "", "hw", ["hw.ipynb"])
    answer = notebook("import string\ntext = string.Template('a')")
    write_files(tmp_path, {"solutions/hw/hw.ipynb": answer})
    [result] = grade_json("--submission", "solutions", cwd=tmp_path)["exercises"]
    assert [check["status"] for check in result["checks"]] == ["passed", "fault"]
    assert "`direct`" in result["checks"][1]["message"]


def test_an_error_points_back_to_the_cell_that_failed_first(tmp_path):
    work = {"work/hw-1.ipynb": released("rows = open('none.csv')", "total = len(rows)")}
    write_files(course_with(tmp_path), work)
    [result] = grade_json("--submission", "work", cwd=tmp_path)["exercises"]
    assert lines_with(result["checks"][-1]["message"], "`rows`", "cell 3, line 1", "failed")


@pytest.mark.parametrize("settings", ["", "direct = true"])
def test_an_answer_that_is_still_three_dots_is_called_that(tmp_path, settings):
    checks = "from hw_1 import total\ndef test_total():\n    assert total.real == 5"
    work = {"work/hw-1.ipynb": released(SQUARES, "total = ..."), "exercises/hw/test_q.py": checks}
    write_files(course_with(tmp_path, settings), work)
    [result] = grade_json("--submission", "work", cwd=tmp_path)["exercises"]
    message = result["checks"][0]["message"]
    assert result["status"] == "failed"
    assert "AttributeError" in message and "is still `...`" in message


def test_each_plot_starts_empty_as_in_jupyter(tmp_path):
    checks = """
        import matplotlib.pyplot as plt
        from hw import draw, first, second, third
        def test_cells():
            assert [len(each.axes.lines) for each in (first, second, third)] == [1, 1, 1]
        def test_a_call_can_still_be_looked_at():
            draw()
            assert len(plt.gca().lines) == 1
    """
    answer = notebook(
        "import matplotlib.pyplot as plt\n[first] = plt.plot([1])",
        "def draw():\n    plt.plot([4])\n    plt.show()",
        "[second] = plt.plot([2])\nplt.show()\n[third] = plt.plot([3])",
    )
    files = {"hw.ipynb": notebook("import matplotlib.pyplot"), "test_it.py": checks}
    make_course(tmp_path, files, "direct = true", "hw", ["hw.ipynb"])
    write_files(tmp_path, {"solutions/hw/hw.ipynb": answer})
    assert grade_json("--submission", "solutions", cwd=tmp_path)["score"] == 10
