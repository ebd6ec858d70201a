"""No review is lost or miscounted, whatever pages, spreadsheets and shared folders do."""

import shutil
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write_files
from support.reviewing import Reviewer

from grader.classroom.review.actions import Overtaken, version_of
from grader.classroom.review.folios import Answer, Folio
from grader.classroom.store import LastScore, Store, report_files
from grader.model.course import RubricItem
from grader.model.results import ExerciseResult
from grader.reports.saved_notebook import Part
from grader.reports.work import WorkFile
from grader.util import stored
from grader.util.errors import UsageError

HEADER = "student,id,exercise,item,points,comment\n"
ITEM, ZOE = "Clear names", "Zoë A"
STUDENTS = {ZOE: ("Zoë, A", "007"), "twin-1": ("twin", ""), "twin-2": ("twin", "")}


def results(out, **sheets):
    """Three students have 5 of 10 points from the checks, and an item gives 4 more."""
    store = Store(out)
    result = ExerciseResult(name="task", title="A", status="failed", score=5, max_score=10)
    files = [WorkFile("work.py", [Part("code", "a\nb")], "work.py")]
    answers = {"task": Answer(result, (RubricItem(ITEM, 4),), files)}
    for label, (name, id) in STUDENTS.items():
        stored.save(out / report_files(label).folio, Folio(name=name, id=id, answers=answers))
        store.ledger.last_scores[f"name:{label}"] = LastScore(label, None)
    store.save_ledger()
    write_files(out / "reviews", {f"{name}.csv": content for name, content in sheets.items()})
    return out


def score(reviewer, label=ZOE):
    result = reviewer.results()[label]
    return result.score if result.is_known else None


def without(content, words):
    return b"".join(line for line in content.splitlines(True) if words.encode() not in line)


@pytest.fixture
def one(tmp_path):
    return Reviewer(results(tmp_path / "out"))


@pytest.mark.parametrize(
    "content",
    [
        HEADER + '"Zoë, A",007,task,Clear names,1.5,Good',
        "Student;ID;Exercise;Item;Points;Comment\r\nzoë, a;7;TASK; clear  NAMES ;1,5;Good\r\n;;;;;",
        "comment\tpoints\titem\texercise\tname\nGood\t1.50\tClear names\t\tZoë, A".encode("utf-16"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, content):
    one = Reviewer(results(tmp_path, one=content))
    (item,) = one.results()[ZOE].rubric
    assert (item.score, item.comments, one.desk.warnings()) == (1.5, ["Good"], [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",7,task,Clear names,two,", "not a number"),
        (",7,task,Clear names,1,Good, but long", "more cells"),
        ("<<<<<<< HEAD", "conflict"),
    ],
)
def test_a_row_that_cannot_be_understood_is_an_error(tmp_path, row, cause):
    with pytest.raises(UsageError, match=f"line 2.*{cause}"):
        Reviewer(results(tmp_path, one=HEADER + row))


@pytest.mark.parametrize("row", [",7,task,Clear names,5,", ",7,task,Clear name,1,"])
def test_a_mark_that_does_not_fit_the_rubric_gives_no_score(tmp_path, row):
    assert score(Reviewer(results(tmp_path, one=HEADER + row))) is None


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
    (warning,) = Reviewer(results(tmp_path, one=HEADER + row)).desk.warnings()
    assert cause in warning


def test_saving_keeps_the_other_rows_the_other_columns_and_the_separator(tmp_path):
    old = "student;id;exercise;item;points;comment;mine\ngone;;task;;-1;Bye;x\n;7;task;;1;;y\n"
    one = Reviewer(results(tmp_path, one=old))
    one.save(ZOE, "", "-0.5", "=1+1")
    assert [row.split(";")[:7] for row in one.sheet.read_text("utf-8-sig").splitlines()[1:]] == [
        ["gone", "", "task", "", "-1", "Bye", "x"],
        ['"Zoë, A"', "007", "task", "", '"-0,5"', '"\'=1+1"', "y"],
    ]


def test_a_sheet_in_an_old_encoding_is_copied_before_it_is_rewritten(tmp_path):
    old = (HEADER + '"Zoë, A",,task,,1,Très bien\n').encode("cp1252")
    Reviewer(results(tmp_path, one=old)).save(ZOE, ITEM, "2")
    assert (tmp_path / "reviews/earlier/one.copy-1.csv").read_bytes() == old


def test_equal_adjustments_all_count(tmp_path):
    rows = HEADER + ",7,task,Clear names,4,\n,7,task,,-1,Prints\n,7,task,,-1,Prints\n"
    assert score(Reviewer(results(tmp_path, one=rows, two=HEADER + ",7,task,,-1,Long\n"))) == 6


@pytest.mark.parametrize("is_running", [True, False])
def test_an_older_copy_of_a_sheet_adds_its_edits_and_erases_nothing(one, is_running):
    one.save(ZOE, ITEM, "1", "First")
    one.save("twin-1", ITEM, "1", "Typo")
    one.save("twin-1", "", "-1", "Unwanted")
    in_a_spreadsheet = one.sheet.read_bytes()
    one.save(ZOE, ITEM, "3", "Later")
    one.save("twin-2", ITEM, "4")
    one.sheet.write_bytes(without(in_a_spreadsheet, "Unwanted").replace(b",1,Typo", b",2,Fixed"))
    reader = one if is_running else Reviewer(one.desk.out, "two")
    assert reader.scores() == {ZOE: 8, "twin-1": 7, "twin-2": 9}
    assert "older copy" in " ".join(reader.desk.warnings())


def test_an_edit_in_both_places_is_a_dispute_until_one_is_saved(one):
    one.save(ZOE, ITEM, "1", "First")
    in_a_spreadsheet = one.sheet.read_bytes()
    one.save(ZOE, ITEM, "3")
    one.sheet.write_bytes(in_a_spreadsheet.replace(b",1,First", b",2,First"))
    assert score(one) is None
    one.save(ZOE, ITEM, "2")
    assert score(Reviewer(one.desk.out)) == 7


def test_a_typed_adjustment_that_is_edited_in_both_places_is_a_dispute(tmp_path):
    typed = HEADER + ",7,task,Clear names,4,\n,7,task,,{},Prints\n,7,task,,-0.5,Long\n"
    one = Reviewer(results(tmp_path, one=typed.format(-1)))
    one.save(ZOE, "", "-2", "Prints")
    assert score(one) == 6.5
    for points, expected in ((-1, 6.5), (-3, None), (-3, None), (-4, None), (-1, None), (-2, 6.5)):
        one.sheet.write_text(typed.format(points))
        assert score(Reviewer(tmp_path, "two")) == expected
    one.sheet.write_text(typed.format(-3))
    one.save(ZOE, "", "-2.5", "Prints")
    one.sheet.write_text(typed.format(-3))
    assert score(Reviewer(tmp_path)) == 6


def test_two_servers_lose_nothing_and_an_older_page_cannot_overwrite(one):
    other = Reviewer(one.desk.out)
    shown = version_of([one.save(ZOE, ITEM, "1")])
    other.save("twin-1", ITEM, "2", "From the other")
    other.save(ZOE, ITEM, "3")
    for stale in (shown, {}):
        with pytest.raises(Overtaken):
            one.do("save", ZOE, item=ITEM, points="0", **stale)
    one.save("twin-2", ITEM, "4")
    assert one.scores() == other.scores() == {ZOE: 8, "twin-1": 7, "twin-2": 9}
    assert "From the other" in one.sheet.read_text("utf-8")


def test_a_sheet_counts_once_if_it_is_copied_renamed_or_sent_without_its_history(one, tmp_path):
    one.save(ZOE, "", "-1")
    one.do("define", ZOE, item=ITEM, points="1", comment="Vague")
    shutil.copy(one.sheet, one.sheet.with_stem("one (conflicted copy)"))
    assert score(one) == 7
    one.sheet.unlink()
    assert score(Reviewer(one.desk.out, "two")) == 7
    elsewhere = results(tmp_path / "elsewhere")
    for points, expected in (("-1", 7), ("-2", 6), ("", 8)):
        one.save(ZOE, "", points, "Changed" if points else "")
        write_files(elsewhere / "reviews", {"one.csv": one.sheet.read_bytes()})
        assert score(Reviewer(elsewhere, "two")) == expected


def test_a_deduction_is_changed_for_everybody_and_each_step_can_be_undone(one):
    made = one.do("define", ZOE, item=ITEM, points="1", comment="Vague")
    one.do("define", ZOE, item=ITEM, points="1", comment="Long")
    two = Reviewer(one.desk.out, "two")
    for label in ("twin-1", ZOE):  # she has it already
        two.do("give", label, deduction=made.deduction)
    both = partial(map, partial(score, one), [ZOE, "twin-1"])
    assert list(both()) == [7, 8]
    change = {"deduction": made.deduction, "base": made.version, "item": ITEM, "comment": "Vague"}
    made = one.do("define", points="2.5", **change)
    assert list(both()) == [5.5, 6.5]
    one.do("remove", entry=made.id, base=made.version)
    assert list(both()) == [8, None]
    for expected in ([5.5, 6.5], [7, 8], [8, 8]):
        Reviewer(one.desk.out).do("undo")
        assert list(both()) == expected


def test_a_row_that_was_deleted_in_a_spreadsheet_can_be_brought_back(one):
    one.save(ZOE, ITEM, "3", "Kept")
    one.sheet.write_bytes(without(one.sheet.read_bytes(), "Kept"))
    assert score(one) is None
    one.do("undo", change=list(one.desk.book.history.changes)[-1])
    assert score(Reviewer(one.desk.out)) == 8


labels, points = st.sampled_from(list(STUDENTS)), st.sampled_from(["", "0", "0.1", "4"])
comments = st.text("aé ,;\"'=-\n<", max_size=6).map(str.strip)
steps = st.one_of(
    st.tuples(st.integers(0, 1), labels, st.sampled_from([ITEM, ""]), points, comments),
    st.sampled_from(["open", "save over", "restart"]),
)


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(steps, max_size=10))
def test_the_last_save_counts_after_any_mix_of_servers_and_older_copies(tmp_path_factory, taken):
    out = results(tmp_path_factory.mktemp("out"))
    servers, last, copy = [Reviewer(out), Reviewer(out)], {}, None
    sheet = servers[0].sheet
    for step in taken:
        if step == "open":
            copy = sheet.read_bytes() if sheet.exists() else None
        elif step == "save over":
            copy and sheet.write_bytes(copy)
        elif step == "restart":
            servers[0] = Reviewer(out)
        else:
            servers[step[0]].save(*step[1:])
            last[step[1:3]] = float(step[3]) if step[3] else None, step[4]
    desk = Reviewer(out, "reader").desk
    found = [(n, e) for n in STUDENTS for e in desk.book.of_student(n, "task")]
    expected = {place: said for place, said in last.items() if said != (None, "")}
    assert {(n, e.item): (e.points, e.comment) for n, e in found} == expected
    assert len(found) == len(expected)
