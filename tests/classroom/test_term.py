"""`grade term` pairs nobody on a guess, and keeps a blank apart from a 0."""

import csv
import json
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import grade, lines_with, write_files
from support.instructor import follow

from grader.classroom.term.run import term_percent, write_term
from grader.util.errors import UsageError


def results(top, **sheets):
    header = "student,id,score,max_score\n"
    write_files(top, {f"{name}/grades.csv": header + rows for name, rows in sheets.items()})
    return [top / name for name in sheets]


def joined(top, weights=None, drop=0, **sheets):
    file = weights and write_files(top, {"weights.csv": weights.encode()}) / "weights.csv"
    rows, warnings = write_term(results(top, **sheets), top / "out", file, drop)
    return [(row.member.name, row.percent) for row in rows], "\n".join(warnings)


def test_the_sheet_keeps_a_blank_apart_from_a_zero(tmp_path):
    folders = results(
        tmp_path, hw1="a,1,5,10\nb,2,10,10\nc,3,0,10\n", hw2="a,1,0,20\nb,2,,20\n=d,4,20,20\n"
    )
    done = grade("term", *folders, "--out", tmp_path / "out")
    assert done.returncode == 0 and lines_with(done.stderr, "hw2 ", "blank score", " 1 student")
    with open(tmp_path / "out" / "term.csv", encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["student", "id", "percent", "hw1", "hw2"],
            ["'=d", "4", "", "", "100"],
            ["a", "1", "25", "50", "0"],
            ["b", "2", "", "100", ""],
            ["c", "3", "", "0", ""],
        ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Student One,0042", "New Name,42"),
        ("Student One,7", "onestudent,"),
        ("Zoë A,", '"A, Zoe",'),
    ],
)
def test_an_id_or_a_spelling_of_the_name_pairs_two_rows(tmp_path, first, second):
    rows, _ = joined(tmp_path, a=f"{first},10,10\n", b=f"{second},5,10\n")
    assert [percent for _, percent in rows] == [75]


@pytest.mark.parametrize("second", ["Same,2,5,10\n", "Same,,5,10\nSame,,6,10\n"])
def test_namesakes_are_not_paired_and_a_warning_says_so(tmp_path, second):
    rows, warnings = joined(tmp_path, a="Same,1,10,10\n", b=second)
    assert {percent for _, percent in rows} == {None}
    assert lines_with(warnings, " Same,", "ids", "--roster")


def test_moodles_numbers_identify_nobody(tmp_path):
    ledger = {"format": 1, "standings": {"moodle:1": ["x", 0], "moodle:2": ["y", 0]}}
    write_files(tmp_path, {f"{n}/.grade/class/ledger.json": json.dumps(ledger) for n in "ab"})
    rows, _ = joined(tmp_path, a="x,1,10,10\ny,2,0,10\n", b="x,2,10,10\ny,1,0,10\n")
    assert rows == [("x", 100), ("y", 0)]


SHEETS = {"hw1": "a,,10,10\n", "hw2": "a,,5,10\n", "hw3": "a,,1,10\n"}


@pytest.mark.parametrize(
    "weights",
    [
        "assignment,weight\nhw1,1\nhw2,3\nhw3,2\n",
        "\ufeffWeight;Assignment\r\n0,5;HW 1\r\n1,5;results/hw2/\r\n1;hw3\r\n",
        "assignment\tweight\nhw1\t10%\nhw2\t30 %\nhw3\t60%\n",
    ],
)
def test_weights_apply_to_what_is_not_dropped(tmp_path, weights):
    assert joined(tmp_path, weights, drop=1, **SHEETS)[0] == [("a", 62.5)]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("hw1,1\nhw2,1", "no weight for hw3"),
        ("hw1,1\nhw2,1\nhw33,1", "Did you mean hw3"),
        ("hw1,1\nhw1,2", "second weight"),
        ("hw1,much", "not a number"),
        ("hw1,0,5", "more cells"),
        ("hw1,0.5\nhw2,25%\nhw3,25%", "only some weights"),
        ("hw1,0\nhw2,0\nhw3,0", "nothing would be left"),
    ],
)
def test_unclear_weights_are_refused(tmp_path, rows, said):
    with pytest.raises(UsageError, match=said):
        joined(tmp_path, f"assignment,weight\n{rows}", **SHEETS)


def test_an_edited_sheet_is_kept(tmp_path):
    write_files(tmp_path, {"out/term.csv": "my notes"})
    joined(tmp_path, **SHEETS)
    assert (tmp_path / "out" / "term.copy-1.csv").read_text() == "my notes"


@given(st.lists(st.tuples(st.integers(0, 100), st.integers(1, 9)), min_size=2, max_size=6))
def test_dropping_never_lowers_the_percent_or_leaves_its_range(pairs):
    percents, weights = ({str(n): Fraction(p[at]) for n, p in enumerate(pairs)} for at in (0, 1))
    whole, dropped = (term_percent(percents, weights, drop)[0] for drop in (0, 1))
    assert min(percents.values()) <= whole <= dropped <= max(percents.values())


marks = st.lists(st.tuples(st.integers(0, 100), st.integers(1, 60)), min_size=3, max_size=6)


@given(marks, st.integers(0, 2), st.integers(1, 50))
@example([(50, 60), (51, 20), (100, 20)], 1, 2)
def test_the_best_drop_is_taken_so_a_better_mark_never_lowers_the_total(pairs, drop, gain):
    percents, weights = ({str(n): Fraction(p[at]) for n, p in enumerate(pairs)} for at in (0, 1))
    total, dropped = term_percent(percents, weights, drop)

    def mean(kept):
        return sum(percents[n] * weights[n] for n in kept) / sum(weights[n] for n in kept)

    assert total == max(map(mean, combinations(percents, len(pairs) - drop)))
    assert total == mean(percents.keys() - dropped) and len(dropped) == drop
    for name, percent in percents.items():
        assert term_percent(percents | {name: percent + gain}, weights, drop)[0] >= total


def test_an_impossible_score_gets_a_warning(tmp_path):
    _, warnings = joined(tmp_path, hw1="a,1,75,10\nb,2,10,10\n")
    assert "a (750%)" in warnings and "b (" not in warnings


def test_a_percentage_is_the_gradebooks_unless_the_score_was_edited(tmp_path):
    sheet = "student,id,score,max_score,percent\na,1,0.67,1,66.67\nb,2,0.7,1,66.67\n"
    write_files(tmp_path, {"hw/grades.csv": sheet})
    rows, _ = write_term([tmp_path / "hw"], tmp_path / "out", None, 0)
    assert [row.percent for row in rows] == [66.67, 70]


@pytest.mark.slow
def test_the_tutorial_goes_through_a_term(tmp_path):
    assert follow("classes.md", tmp_path) == 12


def test_a_row_whose_cells_have_shifted_is_refused(tmp_path):
    with pytest.raises(UsageError, match="line 2 has more cells"):
        joined(tmp_path, hw1="One, Student,7,5,10\n")


def test_one_students_number_is_not_taken_for_anothers_id(tmp_path):
    rows, warnings = joined(tmp_path, a="x,1,10,10\ny,2,0,10\n", b="x,2,10,10\ny,1,0,10\n")
    assert {percent for _, percent in rows} == {None}
    assert lines_with(warnings, " x,", "ids", "--roster")


def test_a_warning_says_when_one_id_has_two_names(tmp_path):
    _, warnings = joined(tmp_path, a="x,1,10,10\n2,2,0,10\n", b="z,1,10,10\ny,2,0,10\n")
    assert lines_with(warnings, "z in b", " x,", "id 1") and "y in b" not in warnings
