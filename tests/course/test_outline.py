"""The course's order, its points, its pictures and the words that students read."""

import re
import shutil
from itertools import groupby
from xml.etree import ElementTree

import pytest
from support import ROOT, grade, grade_json

from grader.model.course import load_course
from grader.reports.remarks import PRACTICE_CASES

EXERCISES = load_course(ROOT).exercises
LESSONS = {each.name: (each.folder / "README.md").read_text("utf-8") for each in EXERCISES}


def test_the_warm_ups_come_first_and_the_total_is_180():
    assert [(each.optional, each.points) for each in EXERCISES] == [
        (True, 0) if index < 6 or each.name == "ttt-tests" else (False, 10)
        for index, each in enumerate(EXERCISES)
    ]
    assert sum(each.points for each in EXERCISES) == 180


def test_the_course_never_gets_easier_and_each_part_is_in_one_piece():
    levels = [("easy", "medium", "hard").index(each.difficulty) for each in EXERCISES]
    assert levels == sorted(levels)
    parts = [part for part, _ in groupby(each.part for each in EXERCISES)]
    assert all(parts) and len(parts) == len(set(parts))


def test_each_module_is_named_in_the_text_of_the_first_lesson_that_imports_it():
    seen = set()
    for name, lesson in LESSONS.items():
        modules = set(re.findall(r"(?m)^>>> (?:from|import) (\w+)", lesson))
        prose = re.sub(r"(?s)```.*?```", "", lesson)
        for module in modules - seen:
            assert re.search(rf"`(from |import )?{module}\b", prose), (name, module)
        seen |= modules


def test_marks_are_never_points_and_the_secret_is_never_named():
    for exercise in EXERCISES:
        text = " ".join([LESSONS[exercise.name], *exercise.hints])
        assert "GRADER_SECRET" not in text
        if not exercise.name.startswith("ttt-"):
            assert not re.search(r"(?i)\bmark(s|ed)?\b", text), exercise.name
        assert not re.search(r"(?i)\b(full|earns?|half the)\s+marks", text), exercise.name


def test_every_picture_has_an_image_and_a_text_version_that_fits_a_terminal():
    shown = {
        each.folder / file
        for each in EXERCISES
        for file in re.findall(r"!\[[^]]+\]\((.+?)\)", LESSONS[each.name])
    }
    assert shown == set(ROOT.glob("exercises/*/*.svg"))
    assert {"tree.svg", "pruning.svg", "ridge.svg"} <= {path.name for path in shown}
    for path in shown:
        assert ElementTree.parse(path).getroot().tag.endswith("}svg")
        assert 0 < max(map(len, path.with_suffix(".txt").read_text("ascii").splitlines())) <= 76


@pytest.mark.slow
def test_work_from_before_the_warm_ups_gets_a_report_without_them(tmp_path):
    shutil.copy(ROOT / "solutions/ttt-board/board.py", tmp_path)
    report = grade_json("--submission", tmp_path, "--fail-under", 5)
    assert (report["exit"], report["score"], report["max_score"]) == (0, 10, 180)
    assert [each["max_score"] for each in report["exercises"]] == [10] * 18


@pytest.mark.slow
def test_a_student_is_told_of_practice_cases_and_only_an_instructor_of_the_secret(tmp_path):
    grade("start", tmp_path / "work")
    student = grade("run", "ridge-runner", cwd=tmp_path / "work")
    assert PRACTICE_CASES in " ".join(student.stdout.split())
    assert "GRADER_SECRET" not in student.stdout + student.stderr
    instructor = grade("run", "ridge-runner", "--course", ROOT, "--submission", tmp_path / "work")
    assert "GRADER_SECRET is not set" in instructor.stderr
