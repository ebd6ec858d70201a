"""Which grade each student gets in an import file, for downloads and sheets as they really are."""

import csv
import io

import pytest
from support import write_files

from grader.classroom import uploads
from grader.classroom.enrolment import Enrolment, enrol
from grader.classroom.gradebook import Row
from grader.classroom.roster import read_roster
from grader.model.course import Exercise
from grader.submissions.download import read_download
from grader.util.errors import UsageError

TASK = Exercise("task", "", "", files=("work.py",))
ENGLISH = "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed"
ENGLISH += ",Last modified (grade)"
GERMAN = "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden"
GERMAN += ",Zuletzt geändert (Bewertung)"
FRENCH = "Identifiant,Nom complet,Statut,Groupe,Note,Note maximale,Modifiable,Modification (note)"
CANVAS = "Student,ID,Section,HW (3){}\nPoints Possible,,,10{}\nOne,11,A,{}\nTwo,12,A,\n"
CANVAS_FILES = ["one_11_901_work.py", "two_12_902_work.py"]


def moodle(header, *rows):
    lines = (f"Participant {number},{row},-" for number, row in enumerate(rows, 1))
    return "\n".join([header, *lines])


def folders(*owners):
    return [f"{owner}_assignsubmission_file/work.py" for owner in owners]


def imported(folder, sheet, files, score=7, fault=None, **options):
    """Return the grade column and all that was said, if all the work earns `score` out of 10."""
    write_files(folder, {"sheet.csv": sheet} | {f"all/{file}": "" for file in files})
    roster = read_roster(folder / "sheet.csv")
    target = uploads.choose_target(roster, None, **options)
    enrolment = enrol(read_download(folder / "all", [TASK]), roster, [TASK])
    rows = [
        Row(each, score if each.source else 0, 10, [(score, 10)], "", False, fault=fault)
        for each in enrolment.students
    ]
    data, warnings = uploads.fill(target, rows, enrolment, ["task"])
    lines = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    grades = [line[roster.table.header[target.column]] for line in lines]
    said = " ".join([*enrolment.warnings, *warnings, *uploads.reminders(target, rows)])
    return grades[1:] if sheet.startswith("Student") else grades, said


def test_moodle_drops_punctuation_from_names(tmp_path):
    sheet = moodle(ENGLISH, "Student O'Two,,,,10,Yes", "Three a/l Parent,,,,10,Yes")
    files = folders("Student OTwo_1", "Three al Parent_2")
    assert imported(tmp_path, sheet, files) == (["7.00", "7.00"], "")


@pytest.mark.parametrize("header", [ENGLISH, GERMAN, FRENCH])
def test_teams_are_paired_in_any_language(tmp_path, header):
    teams = ["Tom's: A/B", "Tom's: A/B", "R & D", "Idle"]
    sheet = moodle(header, *(f"s{n},-,{team},,10,-" for n, team in enumerate(teams)))
    grades, said = imported(tmp_path, sheet, folders("Toms AB_8", "R amp; D_9"))
    assert grades == ["7.00", "7.00", "7.00", "0.00"]
    assert ("English" in said) == (header == FRENCH)


def test_a_worksheets_columns_may_be_in_any_order(tmp_path):
    rows = csv.reader(moodle(ENGLISH, "a,,,,20,Yes", "b,,,,20,No").splitlines())
    sheet = "\n".join(",".join(row[4:] + row[:4]) for row in rows)
    assert imported(tmp_path, sheet, folders("a_1", "b_2"))[0] == ["14.00", ""]


@pytest.mark.parametrize(("drafts", "grade"), [(False, ""), (True, "7.00")])
@pytest.mark.parametrize(
    ("header", "status"),
    [(ENGLISH, "Draft (not submitted)"), (GERMAN, "Entwurf (nicht abgegeben)")],
)
def test_a_draft_gets_a_grade_only_on_request(tmp_path, header, status, drafts, grade):
    sheet = moodle(header, "a,,,,10,-", f"b,{status},,,10,-")
    assert imported(tmp_path, sheet, folders("a_1", "b_2"), drafts=drafts)[0] == ["7.00", grade]


def test_lateness_and_locks_are_read_in_german(tmp_path):
    sheet = moodle(GERMAN, "a,Zur Bewertung abgegeben - 2 Stunden zu spät,,,10,Ja", "b,,,,10,Nein")
    assert imported(tmp_path, sheet, folders("a_1", "b_2"))[0] == ["7.00", ""]
    assert [person.late for person in read_roster(tmp_path / "sheet.csv").people] == [True, False]


@pytest.mark.parametrize(("fault", "why"), [("machine", "the machine"), ("course", "course fault")])
def test_a_blank_sets_no_grade_and_says_why(tmp_path, fault, why):
    grades, said = imported(tmp_path, CANVAS.format("", "", 10), CANVAS_FILES, None, fault)
    assert grades == [] and why in said


def test_an_anonymous_download_is_explained(tmp_path):
    files = ["anon_aB3dE_901_work.py", "LATE_anon_Zx9Qk_902_work.py"]
    grades, said = imported(tmp_path, CANVAS.format("", "", "N/A"), files)
    assert grades == [] and "Canvas cannot import" in said and "excused" not in said


def test_the_totals_of_a_grading_period_are_no_assignment(tmp_path):
    totals = ",Current Score (2026),Labs Final Points (2026),Override Status (2026)"
    sheet = CANVAS.format(totals, ",(read only),(read only),", "")
    assert imported(tmp_path, sheet, CANVAS_FILES)[0] == ["7.00", "7.00"]


@pytest.mark.parametrize("word", ["Score", "Grade", "Status"])
def test_a_title_that_canvas_drops_is_refused(tmp_path, word):
    with pytest.raises(UsageError, match="silently ignores"):
        imported(tmp_path, CANVAS.format("", "", "").replace("HW", f"Override {word}"), [])


@pytest.mark.parametrize(("percent", "grade"), [(70, "10.00"), (70.1, "0.00")])
def test_a_pass_earns_all_the_points_or_none(tmp_path, percent, grade):
    sheet = CANVAS.format("", "", "complete")
    assert imported(tmp_path, sheet, CANVAS_FILES, pass_at=percent) == ([grade, grade], "")


@pytest.mark.parametrize(("present", "could_be"), [("", True), ("10.00", True), ("7.50", False)])
def test_partial_scores_get_a_reminder_if_it_could_be_pass_fail(tmp_path, present, could_be):
    _, said = imported(tmp_path, CANVAS.format("", "", present), CANVAS_FILES)
    assert ("--pass-at" in said) == could_be


def test_a_row_that_was_added_to_a_worksheet_is_left_out(tmp_path):
    sheet = moodle(ENGLISH, "a,,,,10,Yes") + "\nTotal,,,,,10,,"
    grades, said = imported(tmp_path, sheet, folders("a_1"))
    assert grades == ["7.00"] and "sheet.csv line 3 " in said


def test_a_canvas_export_is_put_back_in_the_order_that_canvas_needs(tmp_path):
    write_files(
        tmp_path, {"sheet.csv": "HW (3),Section,ID,Student\n10,,,Points Possible\n,A,11,One"}
    )
    target = uploads.choose_target(read_roster(tmp_path / "sheet.csv"), None)
    data, _ = uploads.fill(target, [], Enrolment([], {}, []), [])
    assert data.decode("utf-8-sig").splitlines()[0] == "Student,ID,Section,HW (3)"


@pytest.mark.parametrize(
    ("header", "status", "late"),
    [
        (ENGLISH, "Submitted for grading - 2 hours late", True),
        (ENGLISH, "Submitted for grading - Graded", False),
        (FRENCH, "Remis pour évaluation - 2 heures en retard", None),
        (FRENCH, "Remis pour évaluation \u2013 En retard", None),
        (FRENCH, "Remis pour évaluation", False),
    ],
)
def test_a_status_in_unknown_words_is_not_taken_for_on_time(tmp_path, header, status, late):
    write_files(tmp_path, {"sheet.csv": moodle(header, f"One,{status},,,10,Yes")})
    write_files(tmp_path / "all", dict.fromkeys(folders("One_1"), ""))
    download = read_download(tmp_path / "all", [TASK])
    [student] = enrol(download, read_roster(tmp_path / "sheet.csv"), [TASK]).students
    assert student.late is late
