"""Where times come from, how days are counted, and what they cost. No student's code runs here."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support import lines_with, write_files
from support.class_runs import small_course

from grader.classroom.enrolment import enrol
from grader.classroom.final_score import settle
from grader.classroom.lateness.assessment import assess
from grader.classroom.lateness.deadline import read_deadline
from grader.classroom.lateness.penalty import Lateness, days_late
from grader.classroom.overrides import Override, read_overrides
from grader.classroom.roster import read_roster
from grader.model.course import LateSettings, load_course
from grader.model.results import ExerciseResult, Report, total
from grader.model.statuses import Status
from grader.submissions.download import read_download
from grader.util.errors import UsageError
from grader.util.times import read_time

POLICY = LateSettings(percent_per_day=10, grace_minutes=15, max_days=5)
MOODLE = (
    "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),"
    "Last modified (grade)\n"
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return replace(load_course(small_course(tmp_path_factory.mktemp("course"))), late=POLICY)


@pytest.fixture
def judge(course, tmp_path):
    """Return each student's days, and all the warnings as one text, a line for each."""

    def run(files, due="2026-10-01T23:59", zone="Europe/Berlin"):
        write_files(tmp_path, files)
        roster = next(map(read_roster, tmp_path.glob("roster.*")), None)
        download = read_download(tmp_path / "in", course.exercises)
        enrolment = enrol(download, roster, course.exercises)
        found = assess(
            read_deadline(due, zone),
            *(course, course.exercises, enrolment, download.layout, roster, tmp_path),
        )
        return {s.name: found.by_key[s.key].days for s in found.students}, "\n".join(found.warnings)

    return run


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [
        ("2026-10-01 23:59", "2026-10-02 00:14:00", 0),
        ("2026-10-01 23:59", "2026-10-02 00:14:01", 1),
        ("2026-10-01 23:59", "2026-10-02 23:59:00", 1),
        ("2026-10-01 23:59", "2026-10-02 23:59:01", 2),
        ("2026-10-24 23:59", "2026-10-25 23:59", 1),  # a day of 25 hours
        ("2026-03-28 23:59", "2026-03-30 00:01", 2),  # a day of 23 hours
        ("2026-03-29 01:55", "2026-03-29 03:05", 0),  # ten minutes later
        ("2026-10-25 02:50+02:00", "2026-10-25 02:10+01:00", 1),  # twenty minutes later
    ],
)
def test_days_follow_the_clock_and_grace_follows_real_time(due, submitted, days):
    deadline = read_deadline(due, "europe/berlin")
    moment = read_time(submitted).deadline(deadline.zone)
    assert days_late(moment, deadline.due, deadline.zone, 15) == days


@pytest.mark.parametrize(
    ("due", "zone", "cause"),
    [
        ("01/10/2026", "UTC", "ambiguous"),
        ("2026-10-25T02:30", "Europe/Berlin", r"2026-10-25 02:30\+02:00"),
        ("2026-10-01", "Berlin", "Did you mean Europe/Berlin"),
        ("2026-10-01", "EST", "not the name of a time zone"),
        (None, "UTC", "Add --due"),
    ],
)
def test_an_unclear_option_is_refused(due, zone, cause):
    with pytest.raises(UsageError, match=cause):
        read_deadline(due, zone)


def gradescope(time):
    person = "  :submitters:\n  - :name: a\n"
    history = "  :history:\n  - :created_at: 2020-01-01 00:00:00 Z\n"
    return {
        "in/submission_1/work.py": "",
        "in/submission_metadata.yml": f"submission_1:\n{person}  :created_at: {time}\n{history}",
    }


def test_gradescope_gives_the_time_in_utc(judge):
    assert judge(gradescope("2026-10-01 22:30:00.000000000 Z")) == ({"a": 1}, "")
    assert judge(gradescope("2026-10-01 22:30:00.000000000 Z"), zone="UTC") == ({"a": 0}, "")


def test_a_zone_that_was_assumed_is_named_if_it_matters(judge):
    assert "--timezone" in judge(gradescope("2026-10-01 22:30:00 Z"), zone=None)[1]
    assert judge({}, due="2026-10-01T23:59+02:00", zone=None) == ({"a": 1}, "")


def test_nbgrader_gives_the_time_of_the_assignment_in_hand(judge):
    files = {
        "in/a/hw1/timestamp.txt": "2026-09-01 10:00:00.000000 UTC",
        "in/a/hw2/timestamp.txt": "2026-10-01 22:30:00.123456 UTC\n",
        "in/a/hw2/work.py": "",
        "in/b/hw2/timestamp.txt": "2026-10-01 22:30:00",
        "in/b/hw2/work.py": "",
        "in/c/hw2/timestamp.txt": "soon",
    }
    days, warnings = judge(files)
    assert days == {"a": 1, "b": 1, "c": None} and "'soon' is unclear" in warnings


def test_a_stamp_that_few_students_have_is_questioned(judge):
    files = {"in/a/timestamp.txt": "2026-10-01 10:00", "in/a/work.py": "", "in/b/work.py": ""}
    days, warnings = judge(files)
    assert days == {"a": 0, "b": None} and lines_with(warnings, "(a)", "timestamp.txt", "nbgrader")


def blackboard(name_time, receipt_time):
    stem = f"in/HW_a_attempt_{name_time}"
    receipt = f"Name: A (a)\nAssignment: HW\nDate Submitted: {receipt_time}\n"
    return {f"{stem}.txt": receipt, f"{stem}_work.py": ""}


@pytest.mark.parametrize(
    ("receipt", "zone", "days"),
    [
        ("Thursday, October 1, 2026 9:05:00 PM EDT", "America/New_York", 0),
        ("Thursday, October 1, 2026 9:05:00 PM EDT", "Europe/Berlin", 1),
        ("Thursday, October 1, 2026 9:05:00 PM EDT", None, 0),
        ("Friday, October 2, 2026 9:05:00 PM EDT", "America/New_York", None),
        ("2026年10月1日 星期四 下午09时05分00秒 CST", "Asia/Shanghai", 0),
    ],
)
def test_blackboard_names_its_zone_in_the_receipt(judge, receipt, zone, days):
    found, warnings = judge(blackboard("2026-10-01-21-05-00", receipt), zone=zone)
    assert found == {"A": days} and bool(warnings) == (days is None)


def test_a_late_attempt_after_one_on_time_is_pointed_out(judge):
    times = ("Oct 1, 2026 905 PM", "Oct 2, 2026 1230 AM")
    days, warnings = judge({f"in/1-5 - A - {time}/work.py": "" for time in times})
    assert days == {"A": 1} and lines_with(warnings, "(A)", "earlier attempt")


def test_moodles_worksheet_gives_the_time_and_its_own_verdict_is_compared(judge):
    rows = {
        "a": ("Submitted - 1 day late", "Friday, 2 October 2026, 1:00 PM"),
        "b": ("Submitted - 1 hour late", "Thursday, 1 October 2026, 1:00 PM"),
        "c": ("Submitted", "Saturday, 3 October 2026, 1:00 PM"),
    }
    files = {f"in/{n}_{i}_assignsubmission_file/work.py": "" for i, n in enumerate(rows, 1)}
    assert "grading worksheet" in judge(files)[1]
    lines = [
        f'Participant {i},{n},{s},,10,"{t}",-\n' for i, (n, (s, t)) in enumerate(rows.items(), 1)
    ]
    days, warnings = judge({"roster.csv": MOODLE + "".join(lines)})
    assert days == {"a": 1, "b": 0, "c": 2}
    assert lines_with(warnings, "(b)", "--timezone")
    assert lines_with(warnings, "(c)", "extensions.csv")


def test_canvas_has_no_times_and_may_take_its_own_penalty(judge):
    days, warnings = judge({"in/a_LATE_11_901_work.py": "", "in/b_12_902_work.py": ""})
    assert days == {"a": None, "b": None}
    assert lines_with(warnings, "2 students", "Canvas", "LATE", "`submitted`", "(a)")
    days, warnings = judge({"roster.csv": "name,submitted\na,2026-10-02 9:00\nb,2026-10-01 9:00\n"})
    assert days == {"a": 1, "b": 0}
    assert "`submitted`" not in warnings and lines_with(warnings, "Canvas", "late policy")


def test_an_inexact_time_counts_only_if_all_its_meanings_agree(judge):
    times = {"a": "2026-10-20", "b": "2026-10-25", "c": "2026-10-25 02:30", "d": "2026-10-25 01:30"}
    roster = "name,submitted\n" + "".join(f"{name},{time}\n" for name, time in times.items())
    files = {"roster.csv": roster} | {f"in/{name}.py": "" for name in times}
    days, warnings = judge(files, due="2026-10-25T02:45+02:00")
    assert days == {"a": 0, "b": None, "c": None, "d": 0}
    assert lines_with(warnings, "(b)", "time of day") and lines_with(warnings, "(c)", "clocks")


WORK = {
    "in/a.py": "",
    "in/b.py": "",
    "roster.csv": "name,id,submitted\na,01,2026-10-03 12:00\nb,02,",
}


@pytest.mark.parametrize(
    "text",
    [
        "student,id,due,reason\na,,2026-10-03,Ill",
        "Extensions\n\nID;Due Date\n1;03.10.2026 12:00",
        "NAME\tDUE\nA\t3 oct 2026 1pm",
        "student,due\na,03/10/2026\nb,13/10/2026",
    ],
)
def test_extensions_read_the_same_however_they_are_typed(judge, text):
    assert judge(WORK | {"extensions.csv": text})[0]["a"] == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"extensions.csv": "student,due\na,03/10/2026"}, "line 2.*ambiguous"),
        ({"extensions.csv": "student,due\nz,2026-10-03"}, "line 2: no student fits"),
        ({"extensions.csv": "student,due\na,2026-10-03\na,2026-10-04"}, "second deadline"),
        ({"extensions.csv": "a,2026-10-03"}, "needs this header"),
        ({"roster.csv": "name,submitted\na,03/10/2026 9:00"}, "for a.*ambiguous"),
    ],
)
def test_a_typed_file_that_is_unclear_stops_the_run(judge, files, cause):
    with pytest.raises(UsageError, match=cause):
        judge(WORK | files)


def test_a_late_member_whose_partner_has_an_extension_is_named(judge):
    roster = "name,group,submitted\na,Team,2026-10-03 12:00\nb,Team,2026-10-03 12:00"
    files = {"in/Team.py": "", "roster.csv": roster, "extensions.csv": "student,due\na,2026-10-04"}
    days, warnings = judge(files)
    assert days == {"a": 0, "b": 2} and "1 student (b)" in warnings


def test_a_date_in_a_workbook_is_not_taken_for_midnight(judge, tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "submitted"], ["a", date(2026, 10, 1)], ["b", datetime(2026, 10, 1)]):
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert judge({"in/a.py": "", "in/b.py": ""}, due="2026-10-01 12:00")[0] == {"a": None, "b": 0}


def report(score, status=Status.FAILED):
    result = ExerciseResult(name="task", title="", status=status, score=score, max_score=10)
    return Report.of([result], "sandbox", "", "all")


@pytest.mark.parametrize(
    ("overrides", "score", "penalty"),
    [
        ([], 3, 2),
        ([Override("task", 1, "why")], 0, 1),
        ([Override("task", 2, "why", True), Override("task", 7, "why")], 7, 2),
        ([Override("", 2, "why", True)], 5, 2),
        ([Override("", -9, "why", True), Override("", 1, "why", True)], 0, 2),
        ([Override("", 9, "why")], 9, 0),
    ],
)
def test_the_penalty_comes_between_the_exercises_and_the_total(overrides, score, penalty):
    final = settle(report(5), overrides, Lateness(2, POLICY))
    assert (final.report.score, final.penalty) == (score, penalty)


def test_an_unknown_score_has_no_penalty_yet():
    final = settle(report(0, Status.FAULT), [Override("task", 2, "why", True)], Lateness(2, POLICY))
    assert final.penalty is None and not any("Result" in step for step in final.steps)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(0, 1000), st.integers(0, 20))
def test_a_later_day_never_pays_and_the_parts_add_up(cents, permille, days):
    policy = LateSettings(percent_per_day=permille / 10, max_days=10)
    now, later = (settle(report(cents / 100), [], Lateness(d, policy)) for d in (days, days + 1))
    assert 0 <= later.report.score <= now.report.score
    assert total([now.report.score, now.penalty]) == cents / 100


@given(
    st.sampled_from(["Europe/Berlin", "America/New_York", "Australia/Lord_Howe"]).map(ZoneInfo),
    st.integers(0, 364),
    st.integers(1, 200),
)
def test_each_late_day_ends_at_the_deadlines_time_of_day_in_every_season(zone, day, days):
    due = datetime(2026, 1, 1, 23, 59, tzinfo=zone) + timedelta(days=day)
    due, end = (each.astimezone(UTC) for each in (due, due + timedelta(days=days)))
    counted = [days_late(end + timedelta(seconds=after), due, zone, 15) for after in (0, 1)]
    assert counted == [days, days + 1]


@settings(max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["task", ""]), st.integers(-90, 90)), max_size=4))
def test_the_order_of_the_corrections_does_not_matter(rows):
    overrides = [Override(exercise, tenths / 10, "why", True) for exercise, tenths in rows]
    own, whole = (sum(n for each, n in rows if each == name) for name in ("task", ""))
    after_two_days = max(50 + own - 20, 0)  # all in tenths of a point
    for order in (overrides, overrides[::-1]):
        final = settle(report(5), order, Lateness(2, POLICY))
        assert final.report.score == max(after_two_days + whole, 0) / 10


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (",+2", 2),
        (',"\u22121,5"', -1.5),
        (",'-2", -2),
        ("5,1", "both a score and"),
        ("-2,", "column called `adjust`"),
        (",", "has no score"),
        (",10%", "Write points"),
    ],
)
def test_adjust_is_a_signed_number_of_points(course, tmp_path, cells, expected):
    files = {"in/a.py": "", "overrides.csv": f"student,score,adjust,reason\na,{cells},why"}
    students = read_download(write_files(tmp_path, files) / "in", course.exercises).students
    if isinstance(expected, str):
        with pytest.raises(UsageError, match=expected):
            read_overrides(tmp_path, students, course, course.exercises)
    else:
        found, _ = read_overrides(tmp_path, students, course, course.exercises)
        assert found == {"name:a": [Override("", expected, "why", True)]}
