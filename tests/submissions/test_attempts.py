"""Blackboard and Brightspace downloads."""

import pytest
from support import lines_with, write_files

from grader.model.course import Exercise
from grader.submissions.download import read_download
from grader.submissions.layouts import Layout

EXERCISES = [Exercise("task", "", "", files=("work.py", "more.py"))]
FIRST, SECOND = "attempt_2026-10-01-09-00-00", "attempt_2026-10-01-21-00-00"


def read(folder, files, **options):
    return read_download(write_files(folder, files), EXERCISES, **options)


def work(student):
    return {name: file.read().decode() for name, file in student.open().files.items()}


def test_blackboard_gives_one_student_for_all_their_files_and_receipts(tmp_path):
    listed = f"HW_1_s_01_{FIRST}_my20helper.py"
    download = read(
        tmp_path,
        {
            f"HW_1_s_01_{FIRST}.txt": "Name: Student (A) One (s_01)\r\nAssignment: HW_1\r\n"
            "Date Submitted: then\r\n\r\nFiles:\r\n"
            f"\tOriginal filename: my helper.py\r\n\tFilename: {listed}\r\n",
            f"HW_1_s_01_{FIRST}_work.py": "1",
            f"HW_1_s_01_{FIRST}_notes.txt": "2",
            listed: "3",
            f"HW_1_s_0.2_{FIRST}_work.py": "4",
            f"HW_1_s_03_{FIRST}.txt": "",
            "marks.xlsx": "",
        },
    )
    assert (download.layout, download.strays) == (Layout.BLACKBOARD, ["marks.xlsx"])
    assert {(s.name, s.id): work(s) for s in download.students} == {
        ("Student (A) One", "s_01"): {"work.py": "1", "notes.txt": "2", "my helper.py": "3"},
        ("s_0.2", "s_0.2"): {"work.py": "4"},
        ("s_03", "s_03"): {},
    }


@pytest.mark.parametrize(
    ("usernames", "ids"), [(["a_b", "c"], []), (["s_01", "s_02"], ["s_01", "s_02"]), (["a"], [])]
)
def test_blackboard_usernames_are_found_without_receipts(tmp_path, usernames, ids):
    download = read(tmp_path, {f"HW_1_{name}_{FIRST}_work.py": "" for name in usernames}, ids=ids)
    assert [student.id for student in download.students] == usernames


def test_a_plain_name_with_a_time_in_it_is_not_blackboards(tmp_path):
    files = {f"hw_1_{name}_2026-10-01-09-00-00_work.py": "" for name in "ab"}
    assert read(tmp_path, files).layout == Layout.PLAIN


NAMES = {
    "blackboard": (f"HW_a_{FIRST}_", f"HW_a_{SECOND}_"),
    "folders": ("1-5 - A - Sep 30, 2026 905 PM/", "1-5 - A - Oct 1, 2026 1005 AM/"),
    "flat": ("1-5 - A - B - 1 October 2026 905 - ", "1-5 - A - B - 1 October 2026 1005 - "),
}


@pytest.mark.parametrize("form", NAMES)
@pytest.mark.parametrize(
    ("old", "new", "graded"),
    [
        (["work.py"], ["work.py"], {"work.py": "new"}),
        (["work.py"], ["work (1).py"], {"work (1).py": "new"}),
        (["work (1).py", "all.zip"], ["work.py"], {"work.py": "new"}),
        (["work.py", "more.py"], ["more.py"], {"work.py": "old", "more.py": "new"}),
        (["work.py"], ["photo.png"], {"work.py": "old"}),
    ],
)
def test_the_last_version_of_the_work_is_graded(tmp_path, form, old, new, graded):
    first, second = NAMES[form]
    files = {first + name: "old" for name in old} | {second + name: "new" for name in new}
    (student,) = read(tmp_path, files).students
    assert work(student) == graded and "of 2" in student.notes[0]


def test_brightspace_keeps_namesakes_apart_and_ignores_its_index(tmp_path):
    files = {f"{id}-5 - Same Name - Oct 1, 2026 905 PM/work.py": id for id in "12"}
    download = read(tmp_path, files | {"index.html": ""})
    assert (download.layout, download.strays) == (Layout.BRIGHTSPACE, [])
    assert [work(student) for student in download.students] == [{"work.py": "1"}, {"work.py": "2"}]


def test_attempts_in_an_unknown_order_give_no_score(tmp_path):
    files = {f"1-5 - A - {day} lokakuuta 2026 905/work.py": "" for day in (9, 10)}
    (student,) = read(tmp_path, files).students
    assert lines_with(student.open().unreadable, "2 attempts", student.source)


@pytest.mark.parametrize("tail", ["/work.py", " - work.py"])
def test_brightspace_with_no_space_after_the_name(tmp_path, tail):
    files = {f"1-5 - A-B C- Oct {day}, 2026 905 PM{tail}": day for day in "12"}
    (student,) = read(tmp_path, files).students
    assert (student.name, work(student)) == ("A-B C", {"work.py": "2"})
