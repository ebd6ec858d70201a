"""Rosters as people save them, who is paired with whom, and CSV that is safe to open."""

import csv
import io
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_files

from grader.classroom.enrolment import enrol
from grader.classroom.roster import read_roster
from grader.model.course import Exercise
from grader.submissions.download import read_download
from grader.util.errors import UsageError
from grader.util.spreadsheet import parse_number, to_csv

PLAIN = 'name,id\n"Één, Student",0042\nStudent Two,7\n'
SAVED = {
    "bom": PLAIN.encode("utf-8-sig"),
    "windows-1252": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16 tabs": "NAME\tID\nÉén, Student\t0042\nStudent Two\t7\n".encode("utf-16"),
    "semicolons": "sep=;\n Id ;Name\n0042;Één, Student\n;\n\n7; Student\u00a0Two \n",
    "title": f"Student,list for the spring\n,\n{PLAIN}",
    "title that is a header word": f"Name\n\n{PLAIN}",
    "repeated": f"{PLAIN}name,id\nStudent Two,7\n",
    "kept zeros": PLAIN.replace("0042", '"=""0042"""'),
}


def roster_of(folder, content):
    return read_roster(write_files(folder, {"roster.csv": content}) / "roster.csv")


@pytest.mark.parametrize("how", SAVED)
def test_a_roster_is_read_however_it_was_saved(tmp_path, how):
    people = roster_of(tmp_path, SAVED[how]).people
    assert [person[:2] for person in people] == [("Één, Student", "0042"), ("Student Two", "7")]


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ("a,1\nb,2\n", "no header row"),
        ("", "no header row"),
        ("name,id\n", "lists no students"),
        ("name,id\na,1\nb,1\n", "lines 2 and 3 give the id 1"),
        ("name,id\nOne, Student,1\n", "line 2 has more cells"),
        ('name,id\n"One,1\nTwo,2\n', "line 2 opens a quote"),
        (b"PK\x03\x04", "save it as CSV"),
    ],
)
def test_an_unusable_roster_is_explained(tmp_path, content, phrase):
    with pytest.raises(UsageError, match=phrase):
        roster_of(tmp_path, content)


def pairs(folder, files, roster):
    """Return (name, id, source, notes) for every row."""
    task = Exercise("task", "", "", files=("work.py",))
    download = read_download(write_files(folder / "all", dict.fromkeys(files, "")), [task])
    students = enrol(download, roster_of(folder, roster), [task]).students
    return {(s.name, s.id, s.source, "; ".join(s.notes)) for s in students}


def test_work_is_paired_by_name_id_or_login_and_never_by_a_guess(tmp_path):
    roster = """
        Last name,First name,ID,Email
        One,Élève,42,
        Two,Student,2,s2@example.edu
        Same,Name,3,
        Same,Name,4,
        Five,Student,5,
        Six,Student,6,
        Seven,Student,7,
    """
    files = [
        "one_eleve_work.py",
        "hw1-s2/work.py",
        "Name Same.py",
        "Name Same 4.py",
        "0005.zip",
        "x-7.py",
        "6.py",
        "Student Six.py",
    ]
    twice = "one of 2 submissions that fit Student Six"
    assert pairs(tmp_path, files, roster) == {
        ("Élève One", "42", "one_eleve_work.py", ""),
        ("Student Two", "2", "hw1-s2", ""),
        ("Name Same", "", "Name Same.py", "fits 2 rows of the roster; add the id to its name"),
        ("Name Same", "3", "", "no submission"),
        ("Name Same", "4", "Name Same 4.py", ""),
        ("Student Five", "5", "0005.zip", ""),
        ("6", "", "6.py", twice),
        ("Student Six", "", "Student Six.py", twice),
        ("Student Six", "6", "", "more than one submission fits; none was chosen"),
        ("x-7", "", "x-7.py", "not on the roster"),
        ("Student Seven", "7", "", "no submission"),
    }


def test_a_longer_name_is_not_taken_for_a_shorter_one(tmp_path):
    assert pairs(tmp_path, ["Student One Junior.py", "b.py"], "name\nStudent One\nb\n") == {
        ("Student One Junior", "", "Student One Junior.py", "not on the roster"),
        ("Student One", "", "", "no submission"),
        ("b", "", "b.py", ""),
    }


def test_a_systems_own_number_is_not_taken_for_a_student_id(tmp_path):
    roster = "name,id\nStudent One,2\nStudent Two,1\n"
    for name in ("Student One_1_assignsubmission_file_work.py", "onestudent_1_900_work.py"):
        assert pairs(tmp_path / name, [name], roster) == {
            ("Student One", "2", name, ""),
            ("Student Two", "1", "", "no submission"),
        }


@given(st.lists(st.text() | st.text("=+-@\t\r\n\uff1d,;\" '1"), min_size=2))
def test_no_text_becomes_a_formula_or_a_second_cell(texts):
    (cells,) = csv.reader(io.StringIO(to_csv([[*texts, -1.5]]).decode("utf-8-sig"), newline=""))
    assert len(cells) == len(texts) + 1 and cells[-1] == "-1.5"
    assert not any(cell.lstrip(" ").startswith(tuple("=+-@\t\r\n\uff1d")) for cell in cells[:-1])


def test_the_guard_is_the_one_that_owasp_gives():
    assert to_csv([["=1+1", 'a"b', 2, None]]) == '"\'=1+1","a""b",2,\r\n'.encode("utf-8-sig")


@given(st.integers(0, 10**7), st.sampled_from([",.", ".,", " ,"]))
def test_the_last_separator_in_a_number_is_the_decimal_one(cents, separators):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", separators))
    assert parse_number(text) == Fraction(cents, 100)


@pytest.mark.parametrize(
    "text", ["", ".", "-1", "nan", "1e3", "50%", "7/10", "1.2.3", "7 5", "1..5"]
)
def test_what_is_no_number_of_points(text):
    assert parse_number(text) is None


@pytest.mark.parametrize(
    "content",
    [
        "Name,Surname,ID\nStudent,One,1\n",
        "Surname,Name,ID\nOne,Student,1\n",
        "Name,First name,ID\nOne,Student,1\n",
        "Name,Surname,ID\nStudent One,One,1\n",
        "Name,First name,Last name,ID\nStudent One,Stu,One,1\n",
    ],
)
def test_a_name_may_be_in_two_columns(tmp_path, content):
    assert roster_of(tmp_path, content).people[0].name == "Student One"


def test_a_roster_that_is_not_unicode_says_how_it_was_read(tmp_path):
    [warning] = roster_of(tmp_path, "name,id\nUczeń Piąty,1\n".encode("cp1250")).warnings()
    assert all(part in warning for part in ("Windows-1252", "Uczeñ Pi¹ty", "CSV UTF-8"))


@pytest.mark.parametrize("how", ["bom", "utf-16 tabs", "title"])
def test_a_unicode_roster_gets_no_warning(tmp_path, how):
    assert roster_of(tmp_path, SAVED[how]).warnings() == []


def workbook(*sheets):
    import openpyxl

    book, data = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        sheet["B3"].number_format = "0000"
    book.save(data)
    return data.getvalue()


SHEET = [["Spring term"], ["Name", "ID"], ["Één", 42, "a remark"], [], ["Two", 20260001234.0]]


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    people = roster_of(tmp_path, workbook([["Notes"]], SHEET)).people
    assert [person[:2] for person in people] == [("Één", "0042"), ("Two", "20260001234")]


def test_a_workbook_with_two_lists_says_which_was_read(tmp_path):
    assert "Only 'Sheet1' was read" in roster_of(tmp_path, workbook(SHEET, SHEET)).warnings()[0]


def test_a_mistyped_id_never_gives_work_to_a_classmate(tmp_path):
    roster = "name,id\nAda Byron,1003\nGrace Hopper,1004\n"
    rows = pairs(tmp_path, ["adabyron_1004.py", "gracehopper.pdf"], roster)
    unread = "gracehopper.pdf is not code or a zip, so it was not graded"
    assert {row[2:] for row in rows} == {
        ("adabyron_1004.py", "fits 2 rows of the roster; add the id to its name"),
        ("", "no submission"),
        ("", f"no submission; {unread}"),
    }
