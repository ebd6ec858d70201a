"""`grade run` on the bundled course, as a student and a CI job use it."""

import json
import os
import pty
import subprocess

import pytest
from support import GRADE, ROOT, checks_of, environment, grade, grade_json, make_course, write_files

CORE = ("ttt-board", "ttt-unbeatable", "ridge-runner")
TURN = 'def turn(board):\n    return "X" if board.count("X") == board.count("O") else "O"\n'


@pytest.fixture
def half_right(tmp_path):
    code = TURN + 'def full(board):\n    print("looking")\n    return str(" " not in board)\n'
    return write_files(tmp_path, {"ttt-board/board.py": code})


@pytest.mark.slow
def test_reference_answers_get_the_full_score():
    report = grade_json(*CORE, "--submission", "solutions")
    assert (report["exit"], report["score"], report["max_score"]) == (0, 30, 30)
    assert (report["format"], report["secret"], report["scope"]) == (1, "practice", "all")
    assert [each["status"] for each in report["exercises"]] == ["passed"] * 3
    assert report["exercises"][2]["metrics"] == {
        "practice_distance": 1000,
        "held_out_distance": 1000,
    }


@pytest.mark.slow
def test_stubs_get_nothing_and_are_told_where_to_begin(tmp_path):
    done = grade(*CORE, "--report", f"json:{tmp_path / 'report.json'}")
    report = json.loads((tmp_path / "report.json").read_text())
    assert (done.returncode, report["score"]) == (1, 0)
    assert report["exercises"][2]["metrics"]["practice_distance"] == 61.25
    assert "not started yet" in done.stdout and "FAILED" not in done.stdout
    assert "grade show ttt-board" in done.stdout


def test_text_report_explains_the_first_failure(half_right):
    done = grade("ttt-board", "--submission", half_right)
    assert done.returncode == 1
    for part in (
        "5/10",
        "full((",
        "expected: False",
        "'False'",
        "That is text, not a bool",
        "| looking",
        "hidden",
    ):
        assert part in done.stdout
    assert "\x1b" not in done.stdout and done.stderr == ""


@pytest.mark.slow
@pytest.mark.parametrize(("percent", "status"), [(50, 0), (50.1, 1)])
def test_fail_under(half_right, percent, status):
    assert (
        grade("ttt-board", "--submission", half_right, "--fail-under", percent).returncode == status
    )


@pytest.mark.slow
def test_a_lost_game_is_drawn(tmp_path):
    first_free = 'def best_move(board):\n    return board.index(" ")\n'
    work = write_files(tmp_path, {"unbeatable.py": first_free})
    checks = checks_of(grade_json("ttt-unbeatable", "--submission", work)).values()
    pictures = [picture for check in checks for picture in check["pictures"]]
    assert any("X" in p["text"] and "<svg" in (p["svg"] or "") for p in pictures)


@pytest.mark.slow
def test_a_terminal_gets_colour_and_progress(half_right):
    ours, theirs = pty.openpty()
    command = [*GRADE, "ttt-board", "--submission", half_right]
    process = subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment(TERM="xterm"))
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while chunk := terminal.read(4096):
            screen += chunk
    assert process.wait() == 1
    assert b"\x1b[32m" in screen and b"of 6 checks\r" in screen


@pytest.mark.slow
def test_inside_an_exercise_folder_only_that_is_graded():
    report = grade_json(cwd=ROOT / "exercises" / "ttt-board")
    assert [each["name"] for each in report["exercises"]] == ["ttt-board"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "env", "words"),
    [
        (["ttt-bord"], {}, "Did you mean ttt-board?"),
        (["wacth"], {}, "Did you mean `grade watch`?"),
        (["ttt-board", "--submission", "nowhere"], {}, "nowhere does not exist"),
        (["--course", "nowhere"], {}, "not a folder"),
        (["--report", "jsn"], {}, "Did you mean json?"),
        (["--json", "--report", "text"], {}, "standard output"),
        (["--fail-under", "101"], {}, "--fail-under"),
        (["--fail-under", "nan"], {}, "--fail-under"),
        (["class", ".", "--out", "results", "--pass-at", "nan"], {}, "not a number"),
        (["--require-secret", "--course", "."], {"GRADER_SECRET": ""}, "GRADER_SECRET"),
        (["--require-secret"], {"GRADER_SECRET": "s"}, "--course"),
    ],
)
def test_wrong_usage_exits_2(args, env, words):
    done = grade(*args, env=env)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


@pytest.mark.slow
def test_a_stub_edited_in_the_course_itself_has_been_started(tmp_path):
    checks = {"test_it.py": "from work import f\ndef test_f(): assert f(1) == 2"}
    for code, started in (("pass", False), ("return n > 0", True), ("return (", True)):
        course = make_course(tmp_path, checks | {"work.py": f"def f(n): {code}"})
        assert grade_json(cwd=course)["exercises"][0]["started"] is started
