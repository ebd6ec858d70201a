"""Whatever is handed in gives a normal report: its score, or `missing` with the cause."""

import ast
import io
import json
import os
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, write_files
from support.cases import FULL, RIGHT, TURN, copy_course, grade_cleanly, linux_only, then

from grader.model.course import load_course
from grader.model.limits import MIB
from grader.submissions.finding import find_sources
from grader.submissions.submission import File, open_submission, single_file
from grader.util.text import decode, printable

BOARD = load_course(ROOT).select(["ttt-board"])[0]
CLUTTER = {
    "__MACOSX/work/._board.py": b"\0\5\x16\7",
    "work/._board.py": b"\0\5\x16\7",
    "work/.DS_Store": b"\0",
    "work/.git/objects/pack": bytes(51 * MIB),
    "work/env/pyvenv.cfg": "home = /usr/bin",
    "work/env/bin/board.py": "wrong",
    **{f"work/env/lib/{number}.py": "" for number in range(5001)},
}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def link_entry(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def notebook(code, picture=0):
    cell = {"cell_type": "code", "source": code, "outputs": ["x" * picture]}
    return json.dumps({"cells": [cell]})


def padded(size):
    return RIGHT + "#" * (size - len(RIGHT))


def many(count):
    return {"board.py": RIGHT} | {f"data/{number}": "" for number in range(count - 1)}


def graded(submission, course=ROOT):
    report = grade_cleanly(course, submission, "ttt-board")
    return report["exercises"][0] | {"text": report["text"], "exit": report["exit"]}


def require_missing(exercise, *phrases):
    assert (exercise["status"], exercise["score"], exercise["exit"]) == ("missing", 0, 1)
    assert {check["status"] for check in exercise["checks"]} == {"missing"}
    assert [phrase for phrase in phrases if phrase not in exercise["text"]] == [], exercise["text"]


def found(path):
    return find_sources(open_submission(path), BOARD, alone=True)


ACCEPTED = {
    "my answer.py": lambda: RIGHT,
    "cluttered.zip": lambda: zipped({"work/week 1/board.py": RIGHT} | CLUTTER, zipfile.ZIP_STORED),
    "unwritable-names.zip": lambda: zipped(
        {"board.py": then("# data"), "data/a": "", "data/a/b": "", f"data/{'x' * 300}": ""}
    ),
}
REFUSED = {
    "empty.zip": (lambda: zipped({}), "is empty"),
    "broken.zip": (lambda: zipped({"board.py": RIGHT})[:-30], "broken zip"),
    "escaping.zip": (lambda: zipped({"board.py": RIGHT, "../evil.py": ""}), "leads outside"),
    "bomb.zip": (lambda: zipped({"board.py": bytes(50 * MIB)}), "limit of 1 MiB"),
    "board.py": (lambda: padded(MIB + 1), "limit of 1 MiB"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ACCEPTED)
def test_a_single_file_or_a_zip_gets_its_score(tmp_path, name):
    assert graded(write_files(tmp_path, {name: ACCEPTED[name]()}) / name)["score"] == 10


@pytest.mark.slow
@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_is_a_normal_report_with_the_cause(tmp_path, name):
    make, cause = REFUSED[name]
    require_missing(graded(write_files(tmp_path / "in", {name: make()}) / name), cause)
    assert os.listdir(tmp_path) == ["in"]


def test_no_file_at_all(tmp_path):
    require_missing(graded(tmp_path), "There is no board.py", "is empty")


@pytest.mark.slow
def test_a_cause_that_every_exercise_shares_is_given_once(tmp_path):
    course = copy_course(tmp_path / "course", ["one", "two"])
    report = grade_cleanly(course, write_files(tmp_path, {"work.zip": "PK"}) / "work.zip")
    assert (report["max_score"], report["text"].count("broken zip")) == (20, 1)


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize("link", ["ttt-board/board.py", "ttt-board"])
def test_a_link_to_the_reference_answer(tmp_path, link):
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(ROOT / "solutions" / link)
    require_missing(graded(tmp_path), "symlink")


@pytest.mark.slow
@linux_only
def test_a_course_inside_the_submission_is_no_part_of_it(tmp_path):
    course = copy_course(tmp_path / "course", ["ttt-board"])
    (tmp_path / "board.py").symlink_to("course/solutions/ttt-board/board.py")
    require_missing(graded(tmp_path, course), "symlink")
    (tmp_path / "board.py").unlink()
    theft = "exec(open(__file__[:-8] + 'course/solutions/ttt-board/board.py').read())"
    exercise = graded(write_files(tmp_path, {"board.py": theft}), course)
    assert (exercise["score"], exercise["files"]) == (0, ["board.py"])


def test_a_file_among_downloads_brings_its_helpers_but_no_classmate(tmp_path):
    files = {
        "student01_board.py": "import helpers, student02_board  # grades.csv",
        "student02_board.py": RIGHT,
        "helpers.py": TURN,
        "grades.csv": "student,score",
    }
    sources = found(write_files(tmp_path, files) / "student01_board.py")
    assert set(sources.files) == {"board.py", "helpers.py"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("board.py", lambda: padded(MIB)),
        ("board.ipynb", lambda: notebook(RIGHT, 30 * MIB)),
        ("a.zip", lambda: zipped(many(6000))),
        ("a.zip", lambda: zipped({"board.py": RIGHT, "zeros": bytes(60 * MIB)})),
        ("a.zip", lambda: zipped({"work\\board.py": RIGHT})),
        ("a.zip", lambda: zipped({"a/board.py": RIGHT, "copy/board.py": RIGHT})),
        ("a.zip", lambda: zipped({"a/board.py": RIGHT, "Board.py": FULL})),
    ],
)
def test_what_is_just_within_the_rules(tmp_path, name, make):
    sources = found(write_files(tmp_path, {name: make()}) / name)
    assert sources.files["board.py"].startswith(RIGHT.encode())


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: {"board.py": "import big", "big.py": padded(MIB + 1)}, "big.py is over the limit"),
        (lambda: {"board.ipynb": notebook(padded(MIB + 1))}, "limit of 1 MiB"),
        (lambda: {"board.ipynb": "{"}, "not a notebook"),
        (lambda: {"a.zip": zipped({"/board.py": RIGHT})}, "leads outside"),
        (lambda: {"a.zip": zipped({"..\\board.py": RIGHT})}, "leads outside"),
        (lambda: {"a.zip": zipped({link_entry("board.py"): "/elsewhere"})}, "symlink"),
        (lambda: {"a.zip": zipped({"board.py": RIGHT}, zipfile.ZIP_BZIP2)}, "ordinary zip"),
        (lambda: {"Board.py": RIGHT, "board (1).py": TURN}, "Board.py, board (1).py"),
        (lambda: {"_shared/board_tools.py": RIGHT, "hidden/board.py": RIGHT}, "no board.py"),
    ],
)
def test_what_a_folder_is_refused_for(tmp_path, files, cause):
    sources = found(write_files(tmp_path, files()))
    assert not sources.files and cause in sources.absent["board.py"]


@linux_only
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "board.py")
    assert "ordinary file" in found(tmp_path).absent["board.py"]


def found_in(name, data):
    return find_sources(single_file(name, File(len(data), lambda: data)), BOARD, alone=True)


def test_a_helper_keeps_its_name_in_a_zip_that_does_not_declare_utf8():
    files = {"board.py": "import café", "cafXX.py": RIGHT}
    sources = found_in("a.zip", zipped(files).replace(b"cafXX", "café".encode()))
    assert set(sources.files) == {"board.py", "café.py"}


@pytest.mark.parametrize(
    ("start", "word", "saved_as"),
    [
        ("# coding: koi8-r", "да", "koi8-r"),
        ("# 名前\r\n# -*- coding: shift_jis -*-", "名前", "shift_jis"),
        ("# coding: cp1251 (да)", "да", "cp1251"),
        ("# coding: latin-1", "café", "utf-8"),
        ("# coding: latin-1", "café", "utf-8-sig"),
        ("# coding: latin-1", "café", "utf-16"),
        ("# coding: utf-8", "café", "cp1252"),
        ("# coding: no-such-encoding", "café", "cp1252"),
        ("", "café", "cp1252"),
        ("", "é", "utf-8"),
    ],
)
def test_a_string_keeps_its_value_whatever_the_coding_line_says(start, word, saved_as):
    sources = found_in("board.py", f"{start}\nword = '{word}'\n".encode(saved_as))
    assert ast.parse(sources.files["board.py"]).body[0].value.value == word


GOOD = {"board.py": RIGHT.encode(), "a.ipynb": notebook(RIGHT).encode(), "a.zip": zipped(many(2))}


@given(st.sampled_from(sorted(GOOD)), st.integers(0, 400), st.integers(0, 8), st.binary(max_size=8))
def test_a_damaged_file_is_either_text_or_absent_with_a_cause(name, start, cut, noise):
    sources = found_in(name, GOOD[name][:start] + noise + GOOD[name][start + cut :])
    assert sources.absent.get("board.py") or sources.files["board.py"].decode()


@pytest.mark.slow
@given(
    st.text(st.characters(codec="cp1252", min_codepoint=32)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_text_reads_the_same_however_it_was_saved(comment, encoding, line_end):
    text = f"{RIGHT}# {comment}\n"
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "ab", "BM,Zoë", "MZ\tZoë", "Zoë\x1a", "\x1b[0m€", "x\x1a"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_very_short_text_is_not_mistaken_for_other_data(text, encoding):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=())))
def test_printable_text_holds_nothing_that_a_terminal_obeys(text):
    shown = printable(text)
    assert all(ord(each) >= 32 or each in "\t\n" for each in shown.encode().decode())
    assert printable(shown) == shown
