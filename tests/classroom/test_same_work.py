"""Identical work is graded once, and each student still gets reports of their own."""

import json

import pytest
from support import make_course, write_files
from support.class_runs import HALF, RIGHT, grade_class, scores

pytestmark = pytest.mark.slow

CHECKS = """
    import os
    from work import double
    def test_double(record_property):
        record_property("run", int.from_bytes(os.urandom(6)))
        assert double(3) == 6
"""
WORK = {
    "student-01/work.py": RIGHT,
    "student-02/work.py": RIGHT,
    "student-03/work.py": HALF,
    "student-04/work.py": HALF,
    "student-05/mine/work.py": HALF,
    "student-06/work.py": "from helper import double\n",
    "student-06/helper.py": RIGHT,
    "student-07/work.py": "from helper import double\n",
    "student-07/helper.py": HALF,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("same")
    make_course(folder / "course", {"test_it.py": CHECKS})
    write_files(folder / "download", WORK)
    write_files(folder, {"out/overrides.csv": "student,id,exercise,score,reason\nstudent-03,,,4,x"})
    grade_class(folder, "--jobs", "1")
    return folder


def runs(folder):
    """Return a number for each student, which every run of the check draws anew."""
    reports = sorted(folder.glob("out/reports/*.json"))
    return [json.loads(path.read_bytes())["exercises"][0]["metrics"]["run"] for path in reports]


def test_only_the_same_files_under_the_same_names_share_a_grading(folder):
    found = runs(folder)
    assert [found.index(run) for run in found] == [0, 0, 2, 2, 4, 5, 6]


def test_an_override_and_a_name_stay_with_their_student(folder):
    assert list(scores(folder / "out").values()) == ["10", "10", "4", "0", "0", "10", "0"]
    assert "student-03" not in (folder / "out/reports/student-04.html").read_text("utf-8")


def test_regrading_takes_nothing_from_the_last_run(folder):
    before = runs(folder)
    grade_class(folder, "--regrade")
    assert set(runs(folder)).isdisjoint(before)
