"""Exercises with no points: in `grade run`, `grade list` and `grade class`."""

import csv
import shutil

import pytest
from support import grade, grade_json, lines_with, make_course, write_files

from grader.model.course import load_course

pytestmark = pytest.mark.slow

STUB = "def double(n):\n    return None\n"
RIGHT = "def double(n):\n    return 2 * n\n"
HALF = "def double(n):\n    return 4\n"
CHECKS = """
    from {0} import double
    def test_two():
        assert double(2) == 4
    def test_three():
        assert double(3) == 6
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    for name, settings in {
        "begin": 'optional = true\npart = "First steps"\ndifficulty = "easy"',
        "main": 'part = "Later"\ndifficulty = "medium"',
    }.items():
        files = {f"{name}.py": STUB, "test_it.py": CHECKS.format(name)}
        make_course(root, files, settings, name, [f"{name}.py"])
    return root


def work(folder, **answers):
    return write_files(folder, {f"{name}/{name}.py": code for name, code in answers.items()})


@pytest.mark.parametrize(
    ("code", "percent", "status"),
    [(RIGHT, 100, 0), (HALF, 100, 1), (HALF, 50, 0), (HALF, 51, 1), (STUB, 1, 1), (STUB, 0, 0)],
)
def test_with_no_points_the_checks_decide_the_exit_status(course, tmp_path, code, percent, status):
    submission = work(tmp_path, begin=code)
    done = grade("run", "begin", "--submission", submission, "--fail-under", percent, cwd=course)
    assert done.returncode == status
    assert "begin: A task  (no points)" in done.stdout


def test_a_missing_one_that_is_named_fails_in_every_report(course, tmp_path):
    formats = ("junit", "github", "gradescope", "prairielearn", "classroom50", "html")
    reports = [f"--report={name}:{tmp_path / name}" for name in formats]
    submission = work(tmp_path / "work", main=RIGHT)
    outputs = {"GITHUB_OUTPUT": str(tmp_path / "outputs")}
    done = grade("run", "begin", "--submission", submission, *reports, cwd=course, env=outputs)
    assert done.returncode == 1
    assert "result=failed" in (tmp_path / "outputs").read_text()
    assert '"score": 0,' in (tmp_path / "prairielearn").read_text()
    assert all((tmp_path / name).read_text("utf-8") for name in formats)


@pytest.mark.parametrize(
    ("answers", "graded", "status"),
    [
        ({"main": RIGHT}, ["main"], 0),
        ({"main": STUB}, ["main"], 1),
        ({"main": RIGHT, "begin": STUB}, ["main"], 0),
        ({"main": STUB, "begin": STUB}, ["begin", "main"], 1),
        ({"main": RIGHT, "begin": HALF}, ["begin", "main"], 0),
    ],
)
def test_a_skipped_one_is_left_out_and_none_changes_the_exit_status(
    course, tmp_path, answers, graded, status
):
    report = grade_json("--submission", work(tmp_path, **answers), cwd=course)
    assert [each["name"] for each in report["exercises"]] == graded
    assert (report["exit"], report["max_score"]) == (status, 10)


def test_the_list_shows_parts_and_suggests_no_skipped_exercise(course, tmp_path):
    workspace = tmp_path / "work"
    grade("start", workspace, "--course", course)
    assert grade("list", cwd=workspace).stdout.splitlines()[2:7] == [
        "First steps (optional, no points)",
        "> begin  not started  easy    A task",
        "",
        "Later",
        "  main   not started  medium  A task",
    ]
    work(workspace, begin=HALF, main=RIGHT)
    assert lines_with(grade(cwd=workspace).stdout, "10/10", "no points", "unsolved")
    assert "> begin  not solved" in grade("list", cwd=workspace).stdout
    shutil.rmtree(workspace / "begin")
    listed = grade("list", cwd=workspace).stdout
    assert "Well done!" in listed and "Next:" not in listed


def test_the_gradebook_has_one_only_if_it_is_named(course, tmp_path):
    work(tmp_path / "class/student-01", main=RIGHT)
    work(tmp_path / "class/student-02", main=HALF, begin=RIGHT)

    def run(*more):
        return grade("class", "class", *more, "--course", course, cwd=tmp_path)

    def gradebook(out):
        return list(csv.reader((tmp_path / out / "grades.csv").read_text("utf-8-sig").splitlines()))

    assert run("--out", "all").returncode == 0
    assert [row[2:] for row in gradebook("all")] == [
        ["score", "max_score", "percent", "late", "notes", "main"],
        ["10", "10", "100", "", "", "10"],
        ["5", "10", "50", "", "", "5"],
    ]
    named = run("begin", "--out", "named")
    assert named.returncode == 0 and "have no points" in named.stderr and "Mean" not in named.stdout
    assert [row[4] for row in gradebook("named")] == ["percent", "", ""]

    export = "Student,ID,SIS User ID,SIS Login ID,Section,HW (1)\n    Points Possible,,,,,10\n"
    (tmp_path / "export.csv").write_text(export + "student-01,1,,,A,\n")
    refused = run("begin", "--out", "import", "--roster", "export.csv", "--pass-at", 50)
    assert refused.returncode == 2 and lines_with(refused.stderr, "no points", "Canvas", "--roster")


def test_an_optional_exercise_cannot_have_points(tmp_path):
    make_course(tmp_path, {}, "optional = true\npoints = 5")
    assert "has no points" in load_course(tmp_path).exercises[0].fault


def test_a_required_exercise_with_no_points_fails_by_its_checks_too(tmp_path):
    check = "import work\ndef test_one():\n    assert work.x == 1\n"
    make_course(tmp_path, {"test_one.py": check}, "points = 0")
    assert grade("run", cwd=tmp_path).returncode == 1
