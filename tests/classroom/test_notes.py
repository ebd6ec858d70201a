"""The gradebook says why points were lost that no wrong answer explains."""

import pytest
from support import make_course, write_files
from support.class_runs import CHECKS, RIGHT, grade_class, read_csv


@pytest.mark.slow
def test_a_broken_rule_and_a_missing_file_have_notes(tmp_path):
    rules = '[rules]\nforbid = ["sorted"]\n'
    make_course(tmp_path / "course", CHECKS, rules, student_files=("work.py", "more.py"))
    work = {"a/work.py": f"{RIGHT}s = sorted\n", "a/more.py": "x = 1", "b/work.py": RIGHT}
    write_files(tmp_path / "download", work)
    assert "The code of 1 student breaks a rule" in grade_class(tmp_path).stdout
    first, second = (row["notes"] for row in read_csv(tmp_path / "out/grades.csv"))
    assert first == "broken rule (task: This exercise does not allow `sorted`.)"
    assert second.startswith("missing file (task: There is no more.py")
