"""What another tool's settings and marks become, and which are named as losses. No check is run."""

import json
from pathlib import Path

import pytest
from support import write_files
from support.sources import cell, code, notebook

from grader.importing.draft import BadSource, Draft
from grader.importing.notebooks import otter_settings
from grader.importing.recognising import read_source
from grader.importing.suites import classroom_tests, commands, gradescope

IDS = ["tests/test_a.py::test_red", "tests/check_b.py::test_blue", "test_c.py::test_dark_red"]


@pytest.fixture
def draft(tmp_path):
    return Draft("lab", tmp_path, "a tool", "Lab")


def paths(folder, files):
    return {name: write_files(folder, files) / name for name in files}


def names_each(losses, facts):
    return len(losses) == len(facts) and all(map(str.__contains__, losses, facts))


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"pytest.ini": "[pytest]\ntestpaths = ./tests"}, [0]),
        ({"setup.cfg": "[tool:pytest]\npython_files =\n  check_*.py\n  test_c.py"}, [1, 2]),
        ({"tox.ini": "[pytest]\naddopts = -q --tb short -k 'RED and not dark'"}, [0]),
        ({"pytest.ini": "[pytest]\naddopts = -k 'not (dark or blue)'".encode("utf-16")}, [0]),
        ({"pytest.ini": "[pytest]\naddopts = -k 'red and'"}, []),
        ({"pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["test_c.py"]'}, [2]),
        ({"pyproject.toml": "[project]", "tox.ini": "[pytest]\ntestpaths = tests"}, [0]),
    ],
)
def test_pytests_settings_choose_the_tests(tmp_path, draft, files, chosen):
    selection = commands.pytest_settings(draft, paths(tmp_path, files))
    assert [index for index, id in enumerate(IDS) if selection.has(id)] == chosen
    assert draft.losses == []


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": "testpaths = tests"},
        {"pytest.ini": "[pytest]\naddopts = -k 'red"},
        {"pyproject.toml": "[tool.pytest"},
        {"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = 3"},
        {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = [1]"},
    ],
)
def test_settings_that_pytest_could_not_read_are_refused(tmp_path, draft, files):
    with pytest.raises(BadSource, match=next(iter(files))):
        commands.pytest_settings(draft, paths(tmp_path, files))


@pytest.mark.parametrize(
    ("marks", "rest", "by_default", "visible"),
    [
        ("@weight(1)", "", True, ["test_a", "test_b"]),
        ("@visibility('visible')", "", False, ["test_a"]),
        ("@visibility('after_due_date')", "", True, ["test_b"]),
        ("@visibility(LATER)", "", True, ["test_b"]),
        ("@visibility('visible')\n@hide_errors()", "", True, ["test_b"]),
        ("", "test_b = visibility('hidden')(test_b)", True, []),
        ("", "from decorators import visibility as shown", True, []),
        ("", "test_b.__visibility__ = 'hidden'", True, []),
    ],
)
def test_a_gradescope_test_is_visible_only_if_that_is_certain(marks, rest, by_default, visible):
    tests = f"{marks}\ndef test_a(): pass\ndef test_b(): pass\n{rest}"
    assert sorted(gradescope.visible_tests(tests, by_default=by_default)) == visible


@pytest.mark.parametrize(
    ("options", "hides"),
    [
        ("", False),
        ("visibility='visible'", False),
        ("visibility=LATER", True),
        ("visibility=choose()", True),
        ("**OPTIONS", True),
    ],
)
def test_a_runner_hides_the_tests_unless_it_is_known_to_show_them(tmp_path, draft, options, hides):
    runner = f"LATER = 'after_published'\nJSONTestRunner({options}).run(loader.discover('tests'))"
    files = dict.fromkeys(["tests/test_a.py", "tests/old/test_b.py", "test_c.py"], "")
    found = gradescope.read_runner(draft, paths(tmp_path, files | {"run_tests.py": runner}))
    assert (found.hides, found.selection.paths) == (hides, ["tests/test_a.py"])


@pytest.mark.parametrize(
    ("weight", "score", "becomes", "is_lost"),
    [
        (0, "2 if ok else 0", "0, bonus=2", False),
        (0, "0 if ok else -1.5", "0, penalty=1.5", False),
        (0, "1 if ok else -1", "0", True),
        (0, "count", "0", True),
        (2, "2 if ok else 1", "2", False),
        (2, "2 if ok else 3", "2", True),
        (2, "2 - count", "2", True),
        (2, "max(2 - count, 0)", "2", False),
    ],
)
def test_a_score_outside_the_weight_is_carried_over_or_named(
    draft, weight, score, becomes, is_lost
):
    test = f"@partial_credit({weight})\ndef test_a(set_score): set_score({score})\n"
    converted = gradescope.convert(draft, f"import gradescope_utils\n{test}", Path("test_a.py"))
    assert f"@partial_credit({becomes})\n" in converted
    assert names_each(draft.losses, ["test_a"] * is_lost)


def test_a_workflows_step_counts_only_if_it_is_reported_and_its_extras_are_named(tmp_path, draft):
    workflow = """
        env: {MODE: strict}
        jobs:
          grade:
            steps:
            - uses: actions/checkout@v4
            - run: pip install pytest && make data
            - id: First
              uses: classroom-resources/autograding-command-grader@v1
              if: github.ref == 'main'
              with: {command: pytest, max-score: 2.5}
            - id: second
              uses: classroom-resources/autograding-io-grader@v1
              with: {command: python a.py, input: 007, expected-output: no, max-score: 4}
            - uses: classroom-resources/autograding-grading-reporter@v1
              with: {runners: "first, third"}
    """
    older = {".github/classroom/autograding.json": '{"tests": [{"run": "pytest", "points": 9}]}'}
    write_files(tmp_path, older | {".github/workflows/classroom.yaml": workflow})
    first, second = classroom_tests.read_tests(draft, tmp_path)
    assert (first.points, second.points, second.input, second.output) == (2.5, 0, "007", "no")
    assert names_each(draft.losses, ["`MODE`", "`make data`", "`if`"])


@pytest.mark.parametrize(
    ("test", "fact"),
    [
        ({"run": "python main.py | sort"}, "| sort"),
        ({"run": "python main.py $NAME"}, "$NAME"),
        ({"run": "python main.py 'open"}, "'open"),
        ({"run": "pytest -m slow"}, "-m slow"),
        ({"run": "python main.py", "output": "a(", "comparison": "regex"}, "pattern"),
    ],
)
def test_a_command_that_cannot_be_run_alike_is_left_out_with_its_points(tmp_path, test, fact):
    kept = {"run": "echo 5 | python main.py", "output": "25", "points": 2}
    tests = json.dumps({"tests": [kept, test | {"name": "Other", "points": 3}]})
    write_files(
        tmp_path, {"main.py": "print(input())", ".github/classroom/autograding.json": tests}
    )
    [draft] = read_source(tmp_path, None, tmp_path / "course")
    assert draft.settings["points"] == 2 and names_each(draft.losses, [fact])
    assert draft.files["test_commands.py"].count(b"def test_") == 1


@pytest.mark.parametrize(
    ("files", "fact"),
    [
        ({"solution": ["shape.c"]}, "`solution`"),
        ({"example": []}, "`example`"),
        ({"test": ["shape.py"]}, "`test`"),
        ({"test": "shape_test.py"}, r"\$.files.test"),
        ({"editor": ["../other.py"]}, "other.py"),
        ({"editor": ["absent.py"]}, "absent.py"),
    ],
)
def test_wrong_settings_of_exercism_are_refused(tmp_path, files, fact):
    usual = {"solution": ["shape.py"], "test": ["shape_test.py"], "example": [".meta/example.py"]}
    texts = {"shape.py": "", "shape_test.py": "def test_it(): pass", ".meta/example.py": ""}
    config = {".meta/config.json": json.dumps({"files": usual | files}), "../other.py": ""}
    with pytest.raises(BadSource, match=fact):
        read_source(write_files(tmp_path / "shape", texts | config), None, tmp_path / "course")


def test_otters_files_for_the_autograder_stay_hidden_and_other_rules_are_named(tmp_path, draft):
    write_files(tmp_path, {"data/a.csv": "public", "key.csv": "SECRET"})
    grading = {"points_possible": 5, "score_threshold": None, "show_stdout": True}
    config = {"files": ["data"], "autograder_files": "key.csv", "generate": grading, "plugins": [1]}
    otter_settings.apply(draft, config, tmp_path)
    assert draft.given == {"data/a.csv": b"public"}
    assert [name for name, data in draft.files.items() if b"SECRET" in data] == ["hidden/key.csv"]
    assert names_each(draft.losses, ["`points_possible`", "`plugins`"])
    for outside in ("../key.csv", str(tmp_path / "key.csv"), "absent.csv"):
        with pytest.raises(BadSource, match="`files`"):
            otter_settings.apply(draft, {"files": [outside]}, tmp_path / "data")


@pytest.mark.parametrize("mark", ["", " # SOLUTION"])
def test_the_stub_of_a_solved_notebook_holds_no_answer(tmp_path, mark):
    case = {"code": ">>> half(4)\n2", "hidden": False}
    tests = {"q1": {"name": "q1", "suites": [{"type": "doctest", "cases": [case]}]}}
    cells = [
        code("import otter\ngrader = otter.Notebook()"),
        code(f"def half(n):\n    return n // 2 or 'SECRET'{mark}", "SECRET"),
        cell("markdown", "**SOLUTION:** SECRET"),
    ]
    write_files(tmp_path, {"lab.ipynb": notebook(*cells, otter={"tests": tests})})
    [draft] = read_source(tmp_path / "lab.ipynb", None, tmp_path / "course")
    stub, answer = draft.stubs["lab.ipynb"], draft.solution["lab.ipynb"]
    assert b"def half(n):" in stub and b"SECRET" not in stub and b"otter" not in stub
    assert b"n // 2" in answer
