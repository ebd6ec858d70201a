"""Group work reaches every member, and nobody whose work may be elsewhere gets a silent 0."""

import pytest
from support import grade, write_files
from support.class_runs import RIGHT, concerns, grade_class, scores, small_course

from grader.classroom.enrolment import enrol
from grader.classroom.roster import read_roster
from grader.model.course import load_course
from grader.submissions.download import read_download

NAMES = "name,id\nStudent One,1001\nStudent Two,1002\nStudent Three,1003\n"
GROUPS = (
    "name,id,group\nStudent One,1001,Group 1\nStudent Two,1002,Group 1\nStudent Three,1003,B\n"
    "Student Four,1004,Student Three\n"
)
BRIGHTSPACE = "7-5 - {} - Oct 1, 2026 905 PM/work.py"
GROUP_WORK = [
    "group1_1001_90210_work.py",
    "HW 1_Group 1_attempt_2026-10-01-09-00-00_work.py",
    BRIGHTSPACE.format("Group 1"),
    BRIGHTSPACE.format("Group 1 - Student Two"),
    "Group 1/work.py",
]


def enrolled(folder, roster, *files):
    """Return who has work, and whether some work may belong to somebody else too."""
    exercises = load_course(small_course(folder / "course")).select(["task"])
    write_files(folder, {"roster.csv": roster} | {f"download/{file}": RIGHT for file in files})
    download = read_download(folder / "download", exercises)
    found = enrol(download, read_roster(folder / "roster.csv"), exercises)
    known = [s.id for s in found.students if s.source and s.key in found.people]
    return known, any(student.is_in_doubt for student in found.students)


@pytest.mark.parametrize("file", GROUP_WORK)
def test_the_rosters_group_column_finds_the_members(tmp_path, file):
    assert enrolled(tmp_path, GROUPS, file) == (["1001", "1002"], False)


@pytest.mark.parametrize("file", GROUP_WORK)
def test_without_that_column_the_work_is_in_doubt(tmp_path, file):
    assert enrolled(tmp_path, NAMES, file)[1]


@pytest.mark.parametrize("form", ["Group {} - {}", "Group {} {}"])
def test_a_name_beside_a_groups_name_is_in_doubt(tmp_path, form):
    names = enumerate(["Student One", "Student Three"])
    files = [f"{n}{BRIGHTSPACE.format(form.format(n, name))}" for n, name in names]
    assert enrolled(tmp_path, NAMES, *files) == (["1001", "1003"], True)


@pytest.mark.parametrize(
    ("file", "is_in_doubt"),
    [
        ("group1_1003_90210_work.py", True),  # not a member
        (BRIGHTSPACE.format("Student Three"), False),  # a group has this name too
        (BRIGHTSPACE.format("s03 Student Three"), False),
    ],
)
def test_other_work_is_not_given_to_a_group(tmp_path, file, is_in_doubt):
    assert enrolled(tmp_path, GROUPS, file) == (["1003"], is_in_doubt)


@pytest.mark.parametrize("file", ["Student One.py", "studentone_1001_90210_work.py"])
def test_the_only_work_of_a_group_may_be_that_of_all_its_members(tmp_path, file):
    assert enrolled(tmp_path, GROUPS, file) == (["1001"], True)


def test_a_group_whose_members_each_hand_in_work_leaves_no_doubt(tmp_path):
    roster = f"{GROUPS}Student Five,1005,Group 1\n"
    assert enrolled(tmp_path, roster, "1001.py", "1002.py") == (["1001", "1002"], False)


@pytest.mark.slow
def test_a_doubtful_score_is_blank_until_it_is_settled(tmp_path):
    small_course(tmp_path / "course")
    write_files(tmp_path, {"roster.csv": NAMES, f"download/{GROUP_WORK[1]}": RIGHT})
    term = ("term", tmp_path / "out", "--out", tmp_path / "term")
    write_files(tmp_path, {"out/overrides.csv": "student,exercise,score,reason\n1003,,0,Absent"})
    done = grade_class(tmp_path, "--roster", tmp_path / "roster.csv")
    assert list(scores(tmp_path / "out").values()) == ["10", "", "0", ""]
    assert concerns(done.stdout) == {"IN_DOUBT": 2} and "Student Two" in grade(*term).stderr
    write_files(tmp_path, {"roster.csv": GROUPS})
    grade_class(tmp_path, "--roster", tmp_path / "roster.csv")
    assert list(scores(tmp_path / "out").values()) == ["0", "10", "0", "10"]
    assert grade(*term).stderr == ""


@pytest.mark.slow
def test_a_doubtful_score_is_not_compared_as_a_zero(tmp_path):
    small_course(tmp_path / "course")
    files = {"roster.csv": NAMES, "other.csv": "name,score\nStudent One,0"}
    write_files(tmp_path, files | {"download/Group 1.py": RIGHT})
    options = "--roster", tmp_path / "roster.csv", "--compare", tmp_path / "other.csv"
    assert "Student One: 0 there, no score here" in grade_class(tmp_path, *options).stdout
