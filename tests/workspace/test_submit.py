"""`grade submit`: the zip must score exactly as the workspace does."""

import io
import json
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from support import grade, grade_json, lines_with, make_course, write_files

pytestmark = pytest.mark.slow

RIGHT = "def double(n):\n    return n + n\n"
CELLS = [{"cell_type": "code", "source": "def halve(n):\n    return n / 2", "outputs": []}]
WORK = {
    "double/double.py": b"#\xe9\r\nfrom mine import times\r\ndef double(n): return times(n)\r\n",
    "double/mine.py": "def times(n):\n    return n * int(open('data/factor.txt').read())\n",
    "double/data/factor.txt": "2",
    "double/diary.txt": "private",
    "double/double (1).py": RIGHT,
    "halve/Untitled.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": CELLS}),
}


@pytest.fixture(scope="module")
def submitted(started_once, tmp_path_factory):
    course = shutil.copytree(started_once, tmp_path_factory.mktemp("submitted") / "course")
    settings = course / "exercises/course.toml"
    settings.write_text('hand_in = "Upload it by Friday."\n' + settings.read_text())
    workspace = write_files(course / "work", WORK)
    done = grade("submit", cwd=workspace / "double")
    return SimpleNamespace(course=course, done=done, zip=workspace / "submission.zip")


def test_the_zip_has_what_grading_uses_as_it_was_saved(submitted):
    with zipfile.ZipFile(submitted.zip) as archive:
        assert archive.namelist() == [
            "double/data/factor.txt", "double/diary.txt", "double/double (1).py",
            "double/double.py", "double/mine.py", "halve/halve.ipynb",
        ]  # fmt: skip
        assert archive.read("double/double.py") == WORK["double/double.py"]


def test_the_student_reads_the_score_and_what_to_do(submitted):
    said = submitted.done.stdout
    assert submitted.done.returncode == 0
    assert "Total: 20/20" in said and "Not graded: double/double (1).py" in said
    assert "diary.txt" in said
    assert said.endswith("sent yet.\nUpload it by Friday.\n")
    assert "`grade submit`" not in " ".join(said.split())  # no warning asks for another zip
    assert "not started" not in said


def test_run_and_class_read_it_however_it_was_renamed_or_nested(submitted, tmp_path):
    content = submitted.zip.read_bytes()
    assert grade_json("--submission", submitted.zip, cwd=submitted.course)["score"] == 20
    with zipfile.ZipFile(tmp_path / "moodle.zip", "w") as download:
        download.writestr("student-01_7_assignsubmission_file_/my work (2).ZIP", content)
        with zipfile.ZipFile(io.BytesIO(content)) as packed:  # unzipped into a folder
            for name in packed.namelist():
                folder = "student-02_8_assignsubmission_file_/submission"
                download.writestr(f"{folder}/{name}", packed.read(name))
    done = grade("class", tmp_path / "moodle.zip", "--out", tmp_path / "out", cwd=submitted.course)
    reports = list((tmp_path / "out/reports").glob("*.json"))
    assert [json.loads(path.read_text())["score"] for path in reports] == [20, 20], done.stderr


def test_stubs_and_unnamed_work_get_a_warning_and_an_earlier_zip_is_kept(workspace):
    write_files(workspace, {"double/double.py": RIGHT})
    first = grade("submit", "halve", cwd=workspace)
    assert "not started halve" in first.stdout and "not name double" in first.stdout
    earlier = (workspace / "submission.zip").read_bytes()
    assert "Total: 10/20" in grade("submit", cwd=workspace).stdout
    assert (workspace / ".grade/backups/submission.copy-1.zip").read_bytes() == earlier


@pytest.mark.parametrize("out", ["double/double.py", "photos.zip"])
def test_no_other_file_is_overwritten(workspace, out):
    write_files(workspace, {out: RIGHT})
    done = grade("submit", "--out", out, cwd=workspace)
    assert done.returncode == 2 and "--out" in done.stderr
    assert (workspace / out).read_text() == RIGHT


def test_a_missing_library_does_not_keep_a_student_from_handing_in(course, workspace):
    settings = course / "exercises/course.toml"
    settings.write_text('requirements = ["click>=9999"]\n' + settings.read_text())
    write_files(workspace, {"double/double.py": RIGHT})
    done = grade("submit", cwd=workspace)
    assert lines_with(done.stdout, "still", "hand in") and "Total:" not in done.stdout
    assert zipfile.ZipFile(workspace / "submission.zip").read("double/double.py") == RIGHT.encode()


def test_a_second_zip_has_the_newest_essay_although_the_workspace_has_no_code(tmp_path):
    rubric = '[[rubric]]\nname = "Is clear"\npoints = 2'
    make_course(tmp_path, {"essay.md": "Write here."}, rubric, student_files=["essay.md"])
    grade("start", "work", cwd=tmp_path)
    for draft in ("My first draft.", "My second draft."):
        write_files(tmp_path, {"work/task/essay.md": draft})
        assert lines_with(grade("submit", cwd=tmp_path / "work").stdout, "task ", "person")
        with zipfile.ZipFile(tmp_path / "work/submission.zip") as archive:
            assert archive.read("task/essay.md") == draft.encode()
