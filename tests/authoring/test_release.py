"""`grade release`: the handout."""

import io
import os
import py_compile
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from support import grade, grade_json, write_files
from support.instructor import CONSTANT, HIDDEN, RIGHT, VISIBLE, doubling_course, snapshot

from grader.authoring.wheel import WHEEL_NAME


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Release a course that has private files in many forms, and then move the course away."""
    tmp_path = tmp_path_factory.mktemp("released")
    course = doubling_course(tmp_path / "course", files={"work.py~": RIGHT, ".old/work.py": RIGHT})
    doubling_course(course, "next-week")
    shared = {"_shared/hidden/oracle.py": "# HIDDEN-CANARY", "_shared/tools.py": "# public"}
    task = write_files(course / "exercises", shared) / "task"
    py_compile.compile(task / "hidden/test_more.py", task / "__pycache__/test_more.pyc")
    py_compile.compile(course / "solutions/task/work.py", task / "work.pyc")
    (task / "answer.py").symlink_to("../../solutions/task/work.py")
    (task / "oracle.py").symlink_to("../_shared/hidden/oracle.py")
    (task / "more").symlink_to("hidden")
    (task / "tools.txt").symlink_to("../_shared/tools.py")
    before = snapshot(course)

    done = grade("release", "../out", "task", cwd=course, env={"GRADER_SECRET": "SECRET-CANARY"})
    assert done.returncode == 0, done.stderr
    after = snapshot(course)
    course.rename(tmp_path / "gone")
    return SimpleNamespace(handout=tmp_path / "out", course_before=before, course_after=after)


@pytest.mark.slow
def test_releasing_does_not_change_the_course(released):
    assert released.course_after == released.course_before


@pytest.mark.slow
def test_nothing_private_is_released_in_any_form(released):
    out = released.handout
    assert sorted(os.listdir(out / "task")) == [
        "README.md", "test_examples.py", "tools.txt", "work.py"
    ]  # fmt: skip
    assert not any(path.is_symlink() for path in out.rglob("*"))
    files = snapshot(out)
    with zipfile.ZipFile(io.BytesIO(files.pop(f".course/{WHEEL_NAME}"))) as wheel:
        files |= {name: wheel.read(name) for name in wheel.namelist()}
    for name, content in files.items():
        assert b"-CANARY" not in content and b"next-week" not in content, name
        assert not {"hidden", "solutions", "bundled", "starter"} & set(name.split("/")), name
        assert not name.endswith(".pyc")


@pytest.mark.slow
def test_a_handout_grades_without_its_course(released, tmp_path):
    out = shutil.copytree(released.handout, tmp_path / "out")
    write_files(out, {"task/work.py": CONSTANT})
    report = grade_json(cwd=out)
    assert (report["exit"], report["score"], report["scope"]) == (0, 10, "visible")


@pytest.mark.slow
def test_a_handout_cannot_be_released(released):
    again = grade("release", "../copy", "--gradescope", cwd=released.handout)
    assert again.returncode == 2 and "no hidden checks" in again.stderr


@pytest.mark.slow
def test_a_rerun_adds_and_updates_but_keeps_edits(tmp_path):
    course = doubling_course(tmp_path / "course", files={"old.txt": "old", "notes.txt": "one"})
    doubling_course(course, "second")
    out = write_files(tmp_path / "out", {".git/HEAD": "ref", "LICENSE": "mine"})
    assert grade("release", out, "task", cwd=course).returncode == 0

    write_files(out, {"task/work.py": CONSTANT, "task/notes.txt": "one"})
    write_files(course / "exercises/task", {"notes.txt": "two", "work.py": "# a better stub"})
    (course / "exercises/task/old.txt").unlink()
    with (course / "exercises/course.toml").open("a") as file:
        file.write('requirements = ["click>=8"]\n[limits]\nmemory_mb = 300\n')
    done = grade("release", out, "second", cwd=course)
    assert "grades: second, task" in done.stdout and "work.py was kept" in done.stdout
    files = snapshot(out)
    assert (files["task/work.py"], files["task/notes.txt"]) == (CONSTANT.encode(), b"two")
    assert files[".course/exercises/task/work.py"] == b"# a better stub"
    assert not [name for name in files if name.endswith("old.txt")]
    assert b"click>=8" in files["README.md"] and files["LICENSE"] == b"mine"
    assert files["requirements.txt"].decode().startswith(f"./.course/{WHEEL_NAME}\nclick>=8\n")
    assert b"memory_mb = 300" in files[".course/exercises/course.toml"]

    other = grade("release", out, cwd=doubling_course(tmp_path / "other", "third"))
    assert other.returncode == 2 and str(out / ".course/exercises/second") in other.stderr
    assert snapshot(out) == files


@pytest.mark.slow
@pytest.mark.parametrize("target", [["../out"], ["../out.zip", "--gradescope"]])
def test_a_rerun_that_names_nothing_adds_nothing(tmp_path, target):
    course = doubling_course(doubling_course(tmp_path / "course"), "next-week")
    assert grade("release", *target, "task", cwd=course).returncode == 0
    done = grade("release", *target, cwd=course)
    assert done.returncode == 0 and "next-week" in done.stdout
    names = (
        zipfile.ZipFile(tmp_path / "out.zip").namelist()
        if target[1:]
        else snapshot(tmp_path / "out")
    )
    assert "task/" in "".join(names) and "next-week" not in "".join(names)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stub", "settings", "status"),
    [
        ("double = lambda n: 2 * n\n", "", 3),
        ("double = lambda n: 2 * n\n", '[[rubric]]\nname = "Style"\npoints = 5\n', 0),
        (CONSTANT, "", 0),
    ],
)
def test_a_stub_may_get_the_full_score_only_with_a_rubric(tmp_path, stub, settings, status):
    course = doubling_course(tmp_path / "course", files={"work.py": stub}, settings=settings)
    assert grade("release", "../out", cwd=course).returncode == status
    assert (tmp_path / "out").exists() == (status == 0)


@pytest.mark.slow
def test_a_site_keeps_to_its_exercises_and_refuses_a_solved_stub(tmp_path):
    solved = {"work.py": "double = lambda n: 2 * n\n"}
    course = doubling_course(doubling_course(tmp_path / "course"), "next-week", solved)
    for names, status in [(["task"], 0), ([], 0), (["next-week"], 3)]:
        assert grade("site", "../site", *names, cwd=course).returncode == status
    assert b"next-week" not in next(tmp_path.glob("site/*/course.json")).read_bytes()


@pytest.mark.slow
def test_examples_that_earn_nothing_still_count_in_a_handout(tmp_path):
    weightless = VISIBLE + "\n    import pytest\n    pytestmark = pytest.mark.weight(0)\n"
    course = doubling_course(tmp_path / "course", files={"test_examples.py": weightless})
    assert grade("release", "../out", cwd=course).returncode == 0
    write_files(tmp_path, {"out/task/work.py": RIGHT})
    assert grade_json(cwd=tmp_path / "out")["score"] == 10


LATE_IMPORT = VISIBLE + "        import oracle\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"test_examples.py": "import oracle\n", "hidden/oracle.py": ""}, "without hidden/"),
        ({"test_examples.py": LATE_IMPORT, "hidden/oracle.py": ""}, "oracle"),
        ({"work.py": RIGHT.replace("\n", "\r\n")}, "same as the reference"),
        ({"spare.txt": RIGHT}, "spare.txt is the same as"),
        ({"test_copy.py": HIDDEN}, "test_copy.py is the same as"),
        ({"exercise.toml": "titel = 1"}, "titel"),
    ],
)
def test_an_unfit_course_releases_nothing(tmp_path, files, said):
    done = grade("release", "../out", cwd=doubling_course(tmp_path / "course", files=files))
    assert done.returncode == 3 and said in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_demo_that_links_to_something_hidden_is_refused(tmp_path):
    course = doubling_course(tmp_path / "course", files={"hidden/oracle.py": "# HIDDEN-CANARY"})
    (course / "exercises/task/demo.py").symlink_to("hidden/oracle.py")
    done = grade("release", "../out", cwd=course)
    assert done.returncode == 3 and "demo.py leads to" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["."], "is not a handout"),
        (["exercises/out"], "inside the course"),
        (["../file"], "Name a folder"),
        (["../out", "tsak"], "Did you mean task?"),
        (["../out", "--hidden-results=visible"], "Add --gradescope"),
        (["../workspace/up", "--gradescope"], "is for students"),
        (["../mine.zip", "--gradescope"], "was left alone"),
    ],
)
def test_a_wrong_target_is_left_alone(tmp_path, arguments, said):
    course = doubling_course(tmp_path / "course")
    write_files(tmp_path, dict.fromkeys(["file", "mine.zip", "workspace/workspace.toml"], "x"))
    before = snapshot(tmp_path)
    done = grade("release", *arguments, cwd=course)
    assert done.returncode == 2 and said in done.stderr
    assert snapshot(tmp_path) == before
