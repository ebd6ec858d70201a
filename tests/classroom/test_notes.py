"""The gradebook says why points were lost that no wrong answer explains."""

import pytest
from support import make_course, write_files
from support.class_runs import CHECKS, HALF, RIGHT, concerns, grade_class, noted, read_csv

from grader.classroom.attention import Concern
from grader.util.archives import zipped


@pytest.mark.slow
def test_a_broken_rule_and_a_missing_file_have_notes(tmp_path):
    rules = '[rules]\nforbid = ["sorted"]\n'
    make_course(tmp_path / "course", CHECKS, rules, student_files=("work.py", "more.py"))
    work = {"a/work.py": f"{RIGHT}s = sorted\n", "a/more.py": "x = 1", "b/work.py": RIGHT}
    write_files(tmp_path / "download", work)
    assert concerns(grade_class(tmp_path).stdout) == {"BROKEN_RULE": 1, "INCOMPLETE": 1}
    first, second = (row["notes"] for row in read_csv(tmp_path / "out/grades.csv"))
    assert first.startswith(f"{noted(Concern.BROKEN_RULE)}task: ") and "`sorted`" in first
    assert second.startswith(f"{noted(Concern.INCOMPLETE)}task: ") and "more.py" in second


@pytest.mark.slow
def test_a_file_that_was_passed_over_is_named_if_points_were_lost(tmp_path):
    stub = "def double(n):\n    pass\n"
    make_course(tmp_path / "course", {**CHECKS, "work.py": stub})
    packed = zipped({"work.py": RIGHT.encode()})
    rivals = {"a": "work (1).py", "b": "homework2.py", "c": "new/work.py", "d": "work.txt"}
    work = {f"{who}/{name}": RIGHT for who, name in rivals.items()} | {"e/final.zip": packed}
    work |= {"f/work_old.py": HALF, "f/work (1).py": stub, "f/scratch.py": "x = 1"}
    work |= {f"{who}/work.py": HALF for who in "abcdef"}
    work |= {"g/work.py": RIGHT, "g/work_old.py": HALF, "h.zip": zipped({"inner.zip": packed})}
    write_files(tmp_path / "download", work)
    assert concerns(grade_class(tmp_path).stdout)["PASSED_OVER"] == 5
    rows = read_csv(tmp_path / "out/grades.csv")
    assert [row["percent"] for row in rows] == ["50"] * 6 + ["100"] * 2
    assert [row["notes"] for row in rows] == [
        noted(Concern.PASSED_OVER, f"task: graded work.py, not {name}")
        for name in (*rivals.values(), "final.zip")
    ] + [""] * 3


@pytest.mark.slow
def test_a_missing_exercise_has_its_cause_if_something_was_handed_in_for_it(tmp_path):
    make_course(tmp_path / "course", CHECKS)
    make_course(tmp_path / "course", CHECKS, name="other")
    work = {"a/task/work.py": RIGHT, "a/other/work.py": "%PDF", "b/task/work.py": RIGHT}
    write_files(tmp_path / "download", work)
    grade_class(tmp_path)
    first, second = (row["notes"] for row in read_csv(tmp_path / "out/grades.csv"))
    assert "(other: other/work.py " in first and "PDF" in first
    assert first.endswith("; missing: other") and second == "missing: other"
