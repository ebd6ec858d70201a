"""Blackboard's and Brightspace's exports as rosters, and the files that they import."""

import pytest
from support import lines_with, write_files
from support.class_runs import HALF, RIGHT, grade_class, scores, small_course

from grader.classroom import uploads
from grader.classroom.roster import read_roster
from grader.util.errors import UsageError

HW = "HW 1 [Total Pts: 1,000 Score] |123"
BLACKBOARD = [
    [
        "Last Name",
        "First Name",
        "Username",
        "Student ID",
        "Total [Total Pts: up to 30 Score] |1",
        HW,
    ],
    ["One", "Student", "s.01", "0041", "", "Needs Grading"],
    ["One", "Student", "s_02", "", "", "Needs Grading"],
    ["Three", "Student", "s03", "0043", "", ""],
    ["Four", "Student", "s04", "0044", "", "7.00"],
]
BRIGHTSPACE = """\
OrgDefinedId;Username;Last Name;First Name;HW 1 Points Grade <Numeric MaxPoints:20 Weight:5>;\
Quiz Points Grade <Numeric MaxPoints:5>;End-of-Line Indicator
#0041;#s01;One;Student;;3;#
#0042;#s02;One;Student;;4;#
#0043;#s03;Three;Student;;;#
Total;;;;;7;
"""


def imported(path):
    return path.read_text(encoding="utf-8-sig").splitlines()


@pytest.mark.slow
def test_from_blackboard_and_back(tmp_path):
    small_course(tmp_path / "course")
    files = {
        "s.01_attempt_2026-10-01-09-00-00_work.py": HALF,
        "s.01_attempt_2026-10-01-10-00-00_work.py": "from helper import double",
        "s.01_attempt_2026-10-01-10-00-00_helper.py": RIGHT,
        "s_02_attempt_2026-10-01-10-00-00_work.py": HALF,
    }
    write_files(tmp_path, {f"download/HW 1_{name}": text for name, text in files.items()})
    sheet = "".join("\t".join(f'"{cell}"' for cell in row) + "\n" for row in BLACKBOARD)
    (tmp_path / "gc.xls").write_text(sheet, encoding="utf-16")
    write_files(tmp_path, {"out/overrides.csv": "id,adjust,reason\n44,1,A bonus for everybody\n"})
    done = grade_class(tmp_path, "--roster", tmp_path / "gc.xls")
    assert lines_with(done.stderr, "already", "Student Four")
    assert imported(tmp_path / "out/blackboard-import.csv") == [
        f'Last Name,First Name,Username,Student ID,"{HW}"',
        "One,Student,s.01,0041,1000.00",
        "One,Student,s_02,,500.00",
        "Three,Student,s03,0043,0.00",
    ]


@pytest.mark.slow
def test_from_brightspace_and_back(tmp_path):
    small_course(tmp_path / "course")
    files = {
        "download/42-5 - s01 Student One - Oct 1, 2026 905 PM/work.py": RIGHT,
        "download/41-5 - s02 Student One - Oct 1, 2026 905 PM/work.py": HALF,
        "download/7-5 - Student Three - Oct 1, 2026 905 PM - work.py": HALF,
    }
    write_files(tmp_path, files | {"export.csv": BRIGHTSPACE})
    done = grade_class(tmp_path, "--roster", tmp_path / "export.csv")
    assert "--column" in done.stderr and not list(tmp_path.glob("out/*-import.csv"))
    assert scores(tmp_path / "out")["Student Three"] == "5"
    grade_class(tmp_path, "--roster", tmp_path / "export.csv", "--column", "hw 1")
    assert imported(tmp_path / "out/brightspace-import.csv") == [
        "OrgDefinedId,Username,HW 1 Points Grade,End-of-Line Indicator",
        "#0041,#s01,20.00,#",
        "#0042,#s02,10.00,#",
        "#0043,#s03,10.00,#",
    ]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("HW [Total Pts: 10 Percentage] |1", "primary display"),
        ("HW [Total Pts: 0 Score] |1", "worth no points"),
        ("HW Points Grade", "no MaxPoints"),
        ("Other [Total Pts: 10 Score] |1", "no assignment called 'HW'"),
    ],
)
def test_a_column_that_cannot_take_points_is_refused(tmp_path, header, cause):
    write_files(tmp_path, {"export.csv": f"Username,{header}\ns01,\n"})
    with pytest.raises(UsageError, match=cause):
        uploads.choose_target(read_roster(tmp_path / "export.csv"), "HW")
