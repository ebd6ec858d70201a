"""What the first release wrote still opens, whole."""

import csv
import json
import shutil

import msgspec
import pytest
from support import ROOT, grade, grade_json
from support.old_files import includes

from grader.model.results import Report


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests" / "data" / "format-1", tmp_path / "stored")


@pytest.mark.slow
def test_the_course_verifies(stored):
    assert grade("verify", "--course", stored / "course").returncode == 0


@pytest.mark.slow
def test_the_workspace_keeps_its_progress_and_hints(stored):
    workspace = stored / "workspace"
    assert "1 of 1 solved" in grade("list", cwd=workspace).stdout
    assert "Hint 2 of 3" in grade("hint", "sample", cwd=workspace).stdout
    assert grade_json(cwd=workspace)["score"] == 10


def test_the_report_opens_and_its_fields_still_mean_the_same(stored):
    text = (stored / "report.json").read_text()
    old = json.loads(text)
    assert includes(msgspec.to_builtins(msgspec.json.decode(text, type=Report)), old)

    new = grade_json("--course", "course", "--submission", "handed-in/student-02", cwd=stored)
    old["grader_version"] = new["grader_version"]
    for check in old["exercises"][0]["checks"]:
        del check["message"]  # its wording may improve
    assert includes(new, old)


@pytest.mark.slow
def test_the_class_result_knows_whose_score_moves_and_keeps_its_override(stored):
    handed_in = stored / "handed-in"
    shutil.copy(handed_in / "student-02" / "sample.py", handed_in / "student-01")
    done = grade("class", "handed-in", "--course", "course", "--out", "class", cwd=stored)
    assert done.returncode == 0
    assert "student-01" in done.stdout and "student-02" not in done.stdout
    with open(stored / "class" / "grades.csv", encoding="utf-8-sig") as file:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"student-01": 4, "student-02": 6}
