import py_compile
import shutil

import pytest
from support import ROOT, grade, lines_with, write_files


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_nothing_hidden_reaches_a_workspace_in_any_form(course, tmp_path):
    exercise, answer = course / "exercises/double", course / "solutions/double/double.py"
    (exercise / "notes.py").symlink_to("hidden/test_more.py")
    (exercise / "answer.txt").symlink_to(answer)
    (exercise / "more").symlink_to("hidden")
    (exercise / "samples.txt").symlink_to("../_shared/samples.py")
    (course / "exercises/_shared/peek.py").symlink_to("hidden/oracle.py")
    py_compile.compile(answer, exercise / "double.pyc")
    py_compile.compile(answer, exercise / "__pycache__/double.cpython-311.pyc")
    leftovers = ["double.py~", "double.py.bak", ".double.py.swp", "data/hidden/a", "data/Hidden/b"]
    write_files(exercise, dict.fromkeys(leftovers, "TOP-SECRET") | {"data/words.txt": "one"})

    assert grade("start", tmp_path / "new", "--course", course).returncode == 0

    found = contents(tmp_path / "new")
    assert sorted(name for name in found if not name.startswith(("halve/", "."))) == [
        "README.md",
        "_shared/samples.py",
        "double/README.md",
        "double/data/words.txt",
        "double/double.py",
        "double/samples.txt",
        "double/test_examples.py",
        "double/tools.py",
        "pytest.ini",
        "workspace.toml",
    ]
    assert not any(b"TOP-SECRET" in data for data in found.values())
    assert not any(path.is_symlink() for path in (tmp_path / "new").rglob("*"))


def test_a_stub_that_links_to_the_answer_is_a_course_fault(course, tmp_path):
    (course / "exercises/double/double.py").unlink()
    (course / "exercises/double/double.py").symlink_to(course / "solutions/double/double.py")
    done = grade("start", tmp_path / "new", "--course", course)
    assert done.returncode == 3 and str(course / "solutions/double/double.py") in done.stderr
    assert not (tmp_path / "new").exists()


def test_starting_again_adds_what_is_new_and_keeps_what_the_student_wrote(course, workspace):
    mine = {"double/double.py": "mine", "double/README.md": "my notes", "scratch.txt": "mine"}
    write_files(workspace, mine)
    (workspace / "double/tools.py").unlink()
    changes = ["double/double.py", "double/README.md", "halve/halve.py", "halve/test_examples.py"]
    write_files(course / "exercises", dict.fromkeys([*changes, "third/third.py"], "# newer"))
    write_files(course, {"exercises/third/exercise.toml": 'title = "3"\nfiles = ["third.py"]'})
    before = contents(workspace)

    done = grade("start", workspace)

    changed = {name for name, data in contents(workspace).items() if before.get(name) != data}
    added = {"double/tools.py", "halve/test_examples.py", "third/third.py"}
    assert changed == {*added, ".grade/copies.json"}
    assert all(name in done.stdout for name in added)
    assert "up to date" in grade("start", ".", cwd=workspace).stdout


def test_a_moved_course_is_named_and_can_be_found_again(course, tmp_path):
    work = tmp_path / "elsewhere"
    grade("start", work, "--course", course)
    moved = shutil.move(course, tmp_path / 'it\'s "moved"')
    lost = grade("list", cwd=work)
    assert (lost.returncode, "grade start . --course DIR" in lost.stderr) == (2, True)
    assert grade("start", ".", "--course", moved, cwd=work).returncode == 0
    assert "Twice as much" in grade("list", cwd=work).stdout


def test_a_damaged_workspace_file_is_fixed_as_the_message_says(course, workspace):
    write_files(workspace, {"workspace.toml": "course = C:\\x", "double/double.py": "mine"})
    said = grade("list", cwd=workspace).stderr
    assert "workspace.toml" in said and lines_with(said, "delete", "`grade start .`")
    (workspace / "workspace.toml").unlink()
    assert grade("start", ".", "--course", course, cwd=workspace).returncode == 0
    assert (workspace / "double/double.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["."], "belongs to a course"),
        (["exercises/mine"], "belongs to a course"),
        ([ROOT / "grader/mine"], "belongs to a course or to the grader"),
        (["work/work"], "is inside the workspace"),
        (["exercises/course.toml"], "is a file"),
        (["work", "--course", ROOT], "is a workspace of the course at"),
    ],
)
def test_a_bad_place_is_refused_and_nothing_is_written(course, args, cause):
    before = contents(course)
    done = grade("start", *args, cwd=course)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert contents(course) == before


def test_a_broken_exercise_does_not_keep_the_others_from_a_student(course, tmp_path):
    write_files(course, {"exercises/halve/exercise.toml": "titel = 3"})
    done = grade("start", tmp_path / "new", "--course", course)
    assert done.returncode == 0 and lines_with(done.stderr, "halve ", "titel")
    assert [(tmp_path / "new" / name).exists() for name in ("double", "halve")] == [True, False]
    assert "broken" in grade("list", cwd=tmp_path / "new").stdout
