"""The sheets to import change this assignment's grades, and nothing else."""

# ruff: noqa: E501  (the sheets are as they are downloaded)

import csv
import io

import pytest
from support import grade, lines_with, write_files
from support.class_runs import HALF, RIGHT, grade_class, read_csv, small_course
from support.generated_class import zipped

from grader.classroom.roster import read_roster
from grader.classroom.uploads import choose_target
from grader.util.errors import UsageError

CANVAS = """\ufeffStudent;ID;SIS User ID;SIS Login ID;Section;Notes;HW 1 (321);HW 2 (322);Current Score
;;;;;;Manual Posting;;
    Points Possible;;;;;;10,00;25,00;(read only)
Same, Student;11;0042;s11;Lab A;n;7,50;;75
Same, Student;12;;s12;Lab A;;1,00;3,00;10
=1+1;13;;s13;Lab B;;;;
Excused, Student;14;;s14;Lab B;;;EX;
Paper, Student;15;;s15;Lab B;;;20,00;
"""
MOODLE = """Identifier,Full name,Group,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments
Participant 1,Student A,,Submitted for grading - 2 hours late,,20.00,Yes,"Thursday, 1 October 2026, 12:00 PM",-,
Participant 2,Student B,,Submitted for grading,3.00,20.00,Yes,-,-,"- <b>mine</b>, ""kept"" "
Participant 3,Student C,,Submitted for grading,4.00,20.00,No,-,-,
Participant 4,=1+1,,No submission,,20.00,Yes,-,-,
Participant 5,Student E,Team X,Submitted for grading,,20.00,Yes,-,-,
Participant 6,Student F,Team X,Submitted for grading,,20.00,Yes,-,-,
"""


def rows_of(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.lstrip("\ufeff")), delimiter=delimiter))


@pytest.mark.slow
def test_canvas(tmp_path):
    small_course(tmp_path / "course")
    files = {
        "samestudent_11_901_work.py": RIGHT,
        "samestudent_LATE_12_902_work-1.py": HALF,
        "excusedstudent_14_903_work.py": HALF,
    }
    write_files(tmp_path, {"all.zip": zipped(files), "export.csv": CANVAS.encode()})
    command = [
        "class",
        "all.zip",
        "--course",
        "course",
        "--out",
        "out",
        "--roster",
        "export.csv",
        "--column",
    ]
    done = grade(*command, "hw 2", cwd=tmp_path)
    assert done.returncode == 0 and lines_with(done.stdout, "3 submissions", "Canvas")
    expected = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW 2 (322)"],
        ["    Points Possible", "", "", "", "", "25,00"],
        ["Same, Student", "11", "0042", "s11", "Lab A", "25,00"],
        ["Same, Student", "12", "", "s12", "Lab A", "12,50"],
        ["'=1+1", "13", "", "s13", "Lab B", "0,00"],
    ]
    assert rows_of((tmp_path / "out/canvas-import.csv").read_text("utf-8"), ";") == expected
    assert "excused" in done.stderr and lines_with(done.stderr, "already", "Paper, Student")
    assert [list(row.values()) for row in read_csv(tmp_path / "out/grades.csv")] == [
        ["'=1+1", "13", "0", "10", "0", "", "no submission", "0"],
        ["Excused, Student", "14", "5", "10", "50", "", "", "5"],
        ["Paper, Student", "15", "0", "10", "0", "", "no submission", "0"],
        ["Same, Student", "11", "10", "10", "100", "", "", "10"],
        ["Same, Student", "12", "5", "10", "50", "yes", "", "5"],
    ]
    assert (tmp_path / "out/reports/Same Student-12.html").exists()
    assert (tmp_path / "export.csv").read_bytes() == CANVAS.encode()

    # Group work carries one member's id, so those who seem to have no work get no zero.
    files["team1_14_903_work.py"] = files.pop("excusedstudent_14_903_work.py")
    write_files(tmp_path, {"all.zip": zipped(files)})
    assert lines_with(grade(*command, "322", cwd=tmp_path).stderr, "team1_14", "group")
    assert rows_of((tmp_path / "out/canvas-import.csv").read_text("utf-8"), ";") == expected[:-1]


@pytest.mark.parametrize(
    ("sheet", "title", "phrase"),
    [
        (CANVAS, None, r"more than one assignment.*--column TITLE: HW 1 \(321\); HW 2"),
        (CANVAS, "HW2", "Did you mean 'HW 2'"),
        (CANVAS.replace("HW 1", "HW 2"), "HW 2", "more than one assignment called"),
        (CANVAS.replace("HW 1", "Final Score 1"), "321", "silently ignores"),
        (CANVAS.replace("25,00", "0,00"), "HW 2", "gives no points"),
        (MOODLE.replace("Maximum grade", "Scale").replace("20.00", "Good"), None, "no maximum"),
        ("name,id\na,1\n", "HW 1", "--column needs"),
    ],
)
def test_a_column_is_never_guessed(tmp_path, sheet, title, phrase):
    roster = read_roster(write_files(tmp_path, {"r.csv": sheet}) / "r.csv")
    with pytest.raises(UsageError, match=phrase):
        choose_target(roster, title)


@pytest.mark.slow
def test_moodle(tmp_path):
    small_course(tmp_path / "course")
    owners = {"Student A_1": HALF, "Student B_2": RIGHT, "Student C_3": RIGHT, "Team X_4": RIGHT}
    files = {f"download/{who}_assignsubmission_file/work.py": code for who, code in owners.items()}
    write_files(tmp_path, files | {"sheet.csv": MOODLE})
    assert "locked: Student C" in grade_class(tmp_path, "--roster", tmp_path / "sheet.csv").stderr
    expected = rows_of(MOODLE)
    expected[4][1] = "'=1+1"
    for line, score, comment in [
        (1, "10.00", "task: 5/10"),
        (2, "20.00", None),
        (4, "0.00", "nothing was handed in"),  # though a team has the same number
        (5, "20.00", "task: 10/10"),
        (6, "20.00", "task: 10/10"),
    ]:
        expected[line][4] = score
        if comment:
            expected[line][-1] = f"Automatic checks:<br>{comment}"
    assert rows_of((tmp_path / "out/moodle-import.csv").read_text("utf-8")) == expected
    assert [r["student"] for r in read_csv(tmp_path / "out/grades.csv") if r["late"]] == [
        "Student A"
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("titles", "cells", "name"),
    [
        ("Vollständiger Name,Status", "Student A,Abgegeben", "Student A"),
        ("Status", "Abgegeben", "Teilnehmer/in"),
    ],
)
def test_a_moodle_worksheet_in_another_language_even_if_blind(tmp_path, titles, cells, name):
    sheet = (
        f"ID,{titles},Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
        f'Teilnehmer/in88,{cells},,"100,00",-,-\n'
    )
    small_course(tmp_path / "course")
    write_files(
        tmp_path,
        {
            f"download/{name.replace('/', '')}_88_assignsubmission_file_work.py": HALF,
            "s.csv": sheet,
        },
    )
    grade_class(tmp_path, "--roster", tmp_path / "s.csv")
    filled = (tmp_path / "out/moodle-import.csv").read_text("utf-8")
    assert rows_of(filled) == rows_of(sheet.replace(",,", ',"50,00",'))
