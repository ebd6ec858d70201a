"""What the reviewers' files do to the gradebook and the reports."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import grade, write_files
from support.class_runs import HALF, RIGHT, grade_class, read_csv, scores, small_course

from grader.classroom.review.assessment import with_reviews
from grader.classroom.review.sheets import GROUP, Entry, Place, Sheets
from grader.model.course import RubricItem
from grader.model.results import ExerciseResult
from grader.model.statuses import Status
from grader.submissions.students import Student
from grader.util.errors import UsageError

RUBRIC = '[[rubric]]\nname = "Clear names"\npoints = 2\n'
HEADER = "student,id,exercise,item,points,comment\n"
ITEMS = (RubricItem("Clear names", 2),)
STUDENTS = [
    Student("a", "Zoë, A", None, id="007", label="Zoë A"),
    Student("b", "twin", None, label="twin-1"),
    Student("c", "twin", None, label="twin-2"),
]
ZOE = Place("Zoë A", "task", "Clear names")


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    small_course(folder / "course", RUBRIC)
    work = {"student-01/work.py": RIGHT, "student-02/work.py": HALF, "student-03/notes.txt": "?"}
    write_files(folder / "download", work)
    return folder, grade_class(folder).stdout


@pytest.fixture
def folder(graded_once, tmp_path):
    return shutil.copytree(graded_once[0], tmp_path / "class")


def review(folder, **sheets):
    write_files(folder / "out/reviews", {f"{n}.csv": HEADER + rows for n, rows in sheets.items()})
    return grade_class(folder)


def notes(folder):
    return {row["student"]: row["notes"] for row in read_csv(folder / "out/grades.csv")}


@pytest.mark.slow
def test_unreviewed_work_is_blank_and_missing_work_is_zero(graded_once):
    folder, printed = graded_once
    assert scores(folder / "out") == {"student-01": "", "student-02": "", "student-03": "0"}
    assert "The work of 2 students is not reviewed yet." in printed
    assert "not reviewed yet" in (folder / "out/reports/student-01.html").read_text("utf-8")


@pytest.mark.slow
def test_points_and_comments_reach_the_gradebook_and_the_student(folder):
    review(folder, one="student-01,,task,Clear names,1.5,Name <b>n</b>.\nstudent-01,,task,,-1,\n")
    assert scores(folder / "out")["student-01"] == "10.5"
    report = json.loads((folder / "out/reports/student-01.json").read_bytes())
    assert (report["score"], report["max_score"]) == (10.5, 12)
    assert [item["score"] for item in report["exercises"][0]["rubric"]] == [1.5, -1]
    assert "Name &lt;b&gt;n" in (folder / "out/reports/student-01.html").read_text("utf-8")


@pytest.mark.slow
def test_a_disagreement_is_blank_until_the_instructor_sets_the_score(folder):
    row = "student-01,,task,Clear names,{},\n"
    assert "Reviewers disagree" in review(folder, one=row.format(1), two=row.format(2)).stdout
    assert scores(folder / "out")["student-01"] == ""
    (folder / "out/overrides.csv").write_text("student,exercise,score,reason\nstudent-01,task,11,x")
    assert "Reviewers disagree" not in grade_class(folder).stdout
    assert scores(folder / "out")["student-01"] == "11"


@pytest.mark.slow
def test_a_review_outlives_a_regrade_and_is_flagged_while_the_work_differs(folder):
    """The sheet is first read by the very run that brings the new work."""
    write_files(folder / "download", {"student-02/work.py": RIGHT})
    review(folder, one="student-01,,task,Clear names,2,\nstudent-02,,task,Clear names,1,\n")
    grade_class(folder, "--regrade")
    assert scores(folder / "out") == {"student-01": "12", "student-02": "11", "student-03": "0"}
    assert [name for name, note in notes(folder).items() if "changed" in note] == ["student-02"]


@pytest.mark.slow
def test_the_term_warns_of_reviews_that_are_not_in_the_gradebook(folder):
    write_files(folder / "out/reviews", {"one.csv": HEADER + "student-01,,task,,-1,\n"})
    assert "one.csv has changed" in grade("term", folder / "out", "--out", folder / "t").stderr


def sheets(tmp_path, content=None):
    write_files(tmp_path / "reviews", {} if content is None else {"one.csv": content})
    return Sheets(tmp_path, STUDENTS, {"task": ITEMS})


@pytest.mark.parametrize(
    "content",
    [
        HEADER + '"Zoë, A",007,task,Clear names,1.5,Good',
        "Student;ID;Exercise;Item;Points;Comment\r\nzoë, a;7;TASK; clear  NAMES ;1,5;Good\r\n;;;;;",
        ("comment\tpoints\titem\texercise\tname\nGood\t1.50\tClear names\t\tZoë, A").encode(
            "utf-16"
        ),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, content):
    assert sheets(tmp_path, content).read() == ([Entry("one", ZOE, 1.5, "Good")], [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",7,task,Clear names,3,", "from 0 to 2 points"),
        (",7,task,Clear names,two,", "not a number"),
        (",7,task,Clear name,1,", "Did you mean 'Clear names'"),
        (",7,task,Clear names,1,Good, but long", "more cells"),
        ("<<<<<<< HEAD", "conflict"),
    ],
)
def test_a_row_that_cannot_be_understood_is_an_error(tmp_path, row, cause):
    with pytest.raises(UsageError, match=f"line 2.*{cause}"):
        sheets(tmp_path, HEADER + row).read()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("nobody,,task,,1,", "no student fits"),
        ("twin,,task,,1,", "more than one student"),
        (",7,tusk,,1,", "Did you mean task"),
        (",7,task,,1,5,", "write 1.5 instead"),
    ],
)
def test_a_doubtful_row_gets_a_warning(tmp_path, row, cause):
    (warning,) = sheets(tmp_path, HEADER + row).read()[1]
    assert cause in warning


def test_saving_keeps_the_other_rows_the_other_columns_and_the_separator(tmp_path):
    old = "student;id;exercise;item;points;comment;mine\ngone;;task;;-1;Bye;x\n;7;task;;1;;y\n"
    sheets(tmp_path, old).write(
        tmp_path / "reviews/one.csv", [Entry("one", ZOE._replace(item=""), -0.5, "=1+1")]
    )
    assert (tmp_path / "reviews/one.csv").read_text("utf-8-sig").splitlines()[1:] == [
        "gone;;task;;-1;Bye;x",
        '"Zoë, A";"007";"task";;"-0,5";"\'=1+1";y',
    ]


def test_a_sheet_in_an_old_encoding_is_copied_before_it_is_rewritten(tmp_path):
    old = (HEADER + '"Zoë, A",,task,,1,Très bien\n').encode("cp1252")
    sheets(tmp_path, old).write(tmp_path / "reviews/one.csv", [Entry("one", ZOE, 2, "")])
    assert (tmp_path / "reviews/earlier/one.copy-1.csv").read_bytes() == old


places = st.builds(
    Place,
    st.sampled_from([student.label for student in STUDENTS]),
    st.just("task"),
    st.sampled_from(["Clear names", "", GROUP]),
)
comments = st.text("aé ,;\"'=-\n<", max_size=8).map(str.strip).filter(lambda c: c[:1] != "'")
entries = st.builds(Entry, st.just("one"), places, st.sampled_from([None, 0, 0.1, 2]), comments)


@given(st.lists(entries, max_size=4))
def test_the_last_entry_for_each_place_is_what_is_read_back(tmp_path_factory, written):
    folder = tmp_path_factory.mktemp("sheet")
    for entry in written:
        sheets(folder).write(folder / "reviews/one.csv", [entry])
    last = {entry.place: entry for entry in written}.values()
    assert set(sheets(folder).read()[0]) == {e for e in last if e.points is not None or e.comment}


@given(st.integers(0, 10), st.lists(st.integers(0, 2), max_size=3), st.integers(-20, 20))
def test_a_score_is_known_exactly_if_the_reviewers_agree(automatic, given_points, adjustment):
    result = ExerciseResult(name="t", title="", status=Status.FAILED, score=automatic, max_score=10)
    said = [Entry(str(number), ZOE, points, "") for number, points in enumerate(given_points)]
    said.append(Entry("one", ZOE._replace(item=GROUP), adjustment, ""))
    reviewed = with_reviews(result, ITEMS, said)
    assert (reviewed.is_known, reviewed.max_score) == (len(set(given_points)) == 1, 12)
    if reviewed.is_known:
        assert reviewed.score == sorted([0, automatic + given_points[0] + adjustment, 12])[1]


def test_an_item_with_no_points_leaves_no_score_blank():
    result = ExerciseResult(name="t", title="", status=Status.PASSED, score=10, max_score=10)
    assert with_reviews(result, [RubricItem("Any remarks?", 0)], []).is_known
