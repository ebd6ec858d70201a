"""Otter's master notebooks and files of tests keep their scores, and their secrets."""

import json
import random
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import checks_of, grade, grade_json, lines_with, write_files
from support.sources import cell, code, imported, notebook, public_text, question, solved

from grader.importing import regions
from grader.importing.draft import BadSource
from grader.importing.notebooks.otter_tests import share_points

CONFIG = '''""" # BEGIN TEST CONFIG
points: 3
hidden: true
failure_message: Halve it.
""" # END TEST CONFIG
'''
MASTER = notebook(
    cell(
        "markdown",
        "# Week 1\n```otter\n# ASSIGNMENT CONFIG\nfiles: [data.txt]\nsolutions_pdf: true\n"
        "generate: {seed: 42}\n```",
    ),
    *question(
        "name: q1\npoints: 5",
        code("def half(n):\n    return n // 2 # SOLUTION\nx = 'SECRET' # SOLUTION NO PROMPT"),
        code("half(4)", "2"),
        code("half(0) == 0", "True"),
        code(CONFIG + "assert half(-8) == -4, 'SECRET'"),
    ),
    *question(
        "name: q2\npoints: 2\nall_or_nothing: true",
        code("ans = int(open('data.txt').read()) # SOLUTION"),
        code("ans > 0", "True"),
        code("# HIDDEN\nans == 7 or 'SECRET' == ''", "True"),
    ),
    *question("name: q10", code("ans = 'b' # SOLUTION"), code("for c in ans:\n    print(c)", "b")),
    *question(
        "name: q11",
        code("import random\nroll = random.randrange(1000)"),
        code("# HIDDEN\nroll", str(random.Random(42).randrange(1000))),
    ),
    *question("name: why\nmanual: true\npoints: 4", cell("markdown", "SECRET")),
    code("# IGNORE\nSECRET"),
    code("import otter\ngrader = otter.Notebook()\ngrader.check_all()"),
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("otter")
    write_files(root, {"hw.ipynb": MASTER, "data.txt": "7"})
    done = grade("import", "hw.ipynb", "--course", "course", cwd=root)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "NumPy" not in done.stdout
    return root / "course"


@pytest.mark.slow
def test_students_get_no_secret_and_need_no_otter(course):
    settings = tomllib.loads((course / "exercises/hw/exercise.toml").read_text())
    assert (settings["title"], settings["points"], settings["feedback"]) == ("Week 1", 9, "verdict")
    assert settings["rubric"] == [{"name": "why", "points": 4}]
    assert "SECRET" not in public_text(course) and "import otter" not in public_text(course)


@pytest.mark.slow
def test_each_test_scores_as_under_otter(course, tmp_path):
    work = solved(
        course / "exercises/hw/hw.ipynb",
        ("    ...", "    return n / 2"),  # shows 2.0, where Otter expects 2
        ("ans = ...", "ans = 7"),
        ("ans = ...", "ans = 'c'"),
    )
    write_files(tmp_path, {"hw.ipynb": work})
    checks = checks_of(grade_json("hw", "--course", course, "--submission", tmp_path))
    assert {name: (check["status"], check["score"]) for name, check in checks.items()} == {
        "test_q1_1": ("failed", 0),
        "test_q1_2": ("passed", 1),
        "test_q1_3": ("passed", 3),
        "test_q2_1": ("passed", 0),
        "test_q2_2": ("passed", 2),
        "test_q10_1": ("failed", 0),
        "test_q11_1": ("passed", 1),
    }


@pytest.mark.slow
def test_the_author_is_told_that_both_of_numpys_forms_pass(tmp_path):
    answer = code("import numpy as np\nx = np.float64(1.5) # SOLUTION")
    master = notebook(*question("name: q1", answer, code("x > 1", "True"), code("x", "1.5")))
    write_files(tmp_path, {"hw.ipynb": master})
    done = grade("import", "hw.ipynb", "--course", "course", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert lines_with(done.stdout, "NumPy 2", "score")


OK_FILE = '''
    OK_FORMAT = True
    test = {"name": "q1", "points": 4, "suites": [{"type": "doctest", "cases": [
        {"hidden": False, "code": """
        >>> greet("you")
        Hello, you
        """},
        {"code": """
        >>> greet("")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        ValueError: no ...
        """},
    ]}]}
'''
EXCEPTION_FILE = """
    import math
    from otter.test_files import test_case

    OK_FORMAT = False
    name = "q2"
    EXPECTED = 3.14

    @test_case(points=3, hidden=True)
    def test_value(tau, env):
        assert "greet" in env
        assert math.isclose(tau / 2, EXPECTED)
"""
SOLUTION = """
    tau = 6.28

    def greet(name):
        if not name:
            raise ValueError("no SECRET name")
        print("Hello,", name)
"""


@pytest.mark.slow
def test_both_kinds_of_test_file(tmp_path):
    wrong = "tau = 6.28\ndef greet(name): print('Hello,', name)"
    files = {"tests/q1.py": OK_FILE, "tests/q2.py": EXCEPTION_FILE, "lab.py": SOLUTION}
    write_files(tmp_path, files | {"work/lab.py": wrong})
    done = grade("import", "tests", "--solution", "lab.py", "--course", "course", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    public = public_text(tmp_path / "course")
    assert not any(word in public for word in ("SECRET", "3.14", "6.28", "otter"))
    report = grade_json("lab", "--course", "course", "--submission", "work", cwd=tmp_path)
    assert (report["score"], report["max_score"]) == (5, 7)


@pytest.mark.slow
def test_the_seed_stays_secret_and_ignored_cells_do_not_run(tmp_path):
    seed = "seed: {variable: seed, autograder_value: 4242, student_value: 5}"
    master = notebook(
        cell("raw", f"# ASSIGNMENT CONFIG\n{seed}\ngenerate: {{points_possible: 9}}"),
        code("seed = 4242"),
        *question("name: q1", code("ans = seed # SOLUTION"), code("# HIDDEN\nans % 10", "2")),
        *question("name: q2", code("ans = 1 # SOLUTION"), code("check(ans)", "1")),
    ).replace('"seed = 4242"', '"seed = 4242\\ncheck = abs"')
    write_files(tmp_path, {"hw.ipynb": master})
    (saved,) = imported(tmp_path / "hw.ipynb", tmp_path / "course")
    assert len(saved.draft.losses) == 1 and "4242" not in public_text(tmp_path / "course")
    stub = tmp_path / "course/exercises/hw/hw.ipynb"
    work = json.loads(solved(stub, ("ans = ...", "ans = seed"), ("ans = ...", "ans = True")))
    work["cells"].insert(-1, code("ans = 0") | {"metadata": {"tags": ["otter_ignore"]}})
    write_files(tmp_path, {"work/hw.ipynb": json.dumps(work)})
    assert grade_json("--course", "course", "--submission", "work", cwd=tmp_path)["score"] == 2


def test_locked_cases_and_other_suites_are_named_and_a_shared_table_stays_hidden(tmp_path):
    cases = [{"code": ">>> tau\n1a2b", "locked": True}, {"code": ">>> tau\n6.28", "hidden": False}]
    test = {"name": "One", "suites": [{"type": "concept", "cases": []}, {"cases": cases}]}
    public = "\n    @test_case()\n    def test_near(tau):\n        assert tau > EXPECTED\n"
    files = {"q1.py": f"test = {test}", "q2.py": EXCEPTION_FILE + public}
    write_files(tmp_path / "tests", files)
    write_files(tmp_path, {"lab.py": SOLUTION})
    (saved,) = imported(tmp_path / "tests", tmp_path / "course", tmp_path / "lab.py")
    assert len(saved.draft.losses) == 3 and "3.14" not in public_text(tmp_path / "course")
    assert saved.draft.settings["direct"] == ["test_q1.py", "hidden/test_q2.py"]


def test_the_format_of_otter_3(tmp_path):
    master = notebook(
        cell("markdown", "Set x.\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```"),
        code("x = len('SECRET') # SOLUTION"),
        code("# TEST\nx > 0", "True"),
        code("## Hidden Test ##\nx == len('SECRET')", "True"),
        cell("markdown", "Why?\n```\nBEGIN QUESTION\nname: q2\nmanual: true\npoints: 1\n```"),
        cell("markdown", "**SOLUTION:** SECRET"),
    )
    write_files(tmp_path, {"hw.ipynb": master})
    (saved,) = imported(tmp_path / "hw.ipynb", tmp_path / "course")
    assert sorted(saved.draft.files) == ["README.md", "hidden/test_q1.py", "test_q1.py"]
    assert saved.draft.settings["rubric"] == [{"name": "q2", "points": 1}]
    assert "SECRET" not in public_text(tmp_path / "course")


Q1 = question("name: q1", code("x = 1"), code("x == 1", "True"))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (Q1[:-1], "cell 1: this block never ends"),
        (Q1[:3] + Q1[4:], "cell 2: this block never ends"),
        (Q1[1:], "cell 1: # BEGIN SOLUTION is outside a question"),
        (Q1 + Q1, "cell 9: two questions are called q1"),
        (question("name: [", code("")), "cell 1: these settings cannot be read"),
        (question("points: 1", code("")), "cell 1: this question has no name"),
        (question("name: a", code(""), code("x == 1")), "cell 6: the test `x == 1` has no saved"),
        (
            question("name: a\npoints: 1", code(""), code(CONFIG + "pass")),
            "cell 1: the tests have 3",
        ),
        (question("name: a", code("# BEGIN SOLUTION\nx = 1")), "cell 3, line 1: BEGIN SOLUTION"),
    ],
)
def test_a_bad_cell_is_named_and_nothing_is_written(tmp_path, cells, message):
    write_files(tmp_path, {"hw.ipynb": notebook(*cells)})
    with pytest.raises(BadSource, match=f"hw.ipynb {message}"):
        imported(tmp_path / "hw.ipynb", tmp_path / "course")
    assert not (tmp_path / "course").exists()


@pytest.mark.parametrize(
    ("total", "own", "shared"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [2, None], [2, 0]),
        (None, [0, None], [0, 1]),
        (5, [3, None, None], [3, 1, 1]),
        ([1, 2], [None, None], [1, 2]),
        ({"each": 2}, [None, None], [2, 2]),
        ({"each": 2}, [1, None], [1, 3]),
    ],
)
def test_points_are_shared_as_otter_does(total, own, shared):
    assert share_points(total, own, "") == shared


@given(st.lists(st.none() | st.integers(0, 9)), st.integers(0, 9))
def test_a_total_is_shared_out_whole(own, extra):
    total = sum(filter(None, own)) + extra
    assert sum(share_points(total, [*own, None], "")) == pytest.approx(total)


PIECES = [
    "a = 1",
    "a, b = SECRET # SOLUTION",
    "    f(k=SECRET) #SOLUTION",
    "a == SECRET  # solution",
    "SECRET # SOLUTION NO PROMPT",
    "# BEGIN SOLUTION\nSECRET\n# END SOLUTION",
    "  ### begin solution no prompt\nSECRET\n  #END SOLUTION ",
]


@given(st.lists(st.sampled_from(PIECES)))
def test_no_marked_line_reaches_the_stub(pieces):
    stub = regions.without_solutions("\n".join(pieces).split("\n"), "")
    assert "SECRET" not in "".join(stub) and stub.count("a = 1") == pieces.count("a = 1")
