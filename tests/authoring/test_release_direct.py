"""A handout and a Gradescope zip grade direct checks, although they hold no reference answer."""

import shutil

import pytest
from support import grade, grade_json, make_course, statuses_of, write_files
from support.instructor import snapshot

pytestmark = pytest.mark.slow

RIGHT = """
    from enum import Enum

    Move = Enum("Move", "ROCK PAPER")  # ANSWER-CANARY
    name = lambda move: move.name.lower()
"""
# Its checks cannot even be listed without a working answer.
VISIBLE = """
    import pytest
    from work import Move, name

    @pytest.mark.parametrize("move", list(Move))
    def test_name(move):
        assert name(move) == move.name.lower()
"""
HIDDEN = '''
    import pytest
    from work import Move

    @pytest.mark.parametrize("count", [2], ids=["CASE-CANARY"])
    def test_CANARY(count):
        """TITLE-CANARY"""
        assert len(Move) == count
'''


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    top = tmp_path_factory.mktemp("direct")
    checks = {"checks/test_names.py": VISIBLE, "hidden/test_CANARY.py": HIDDEN}
    course = make_course(top / "course", checks, "direct = ['checks', 'hidden']")
    write_files(top, {"course/solutions/task/work.py": RIGHT, "right/task/work.py": RIGHT})
    write_files(top, {"part/task/work.py": RIGHT.replace(" PAPER", "")})
    for arguments in (["../handout"], ["../upload", "--gradescope"]):
        done = grade("release", *arguments, cwd=course)
        assert done.returncode == 0, done.stderr
    shutil.rmtree(course)
    shutil.unpack_archive(top / "upload/autograder.zip", top / "zip")
    return top


@pytest.mark.parametrize(
    ("course", "submission", "score", "checks"),
    [
        ("handout/.course", "right", 10, 2),
        ("handout/.course", "part", 5, 2),
        ("handout/.course", "handout", 0, 2),
        ("zip/course", "right", 10, 3),
        ("zip/course", "part", 2.5, 3),
    ],
)
def test_the_planned_checks_are_graded(released, course, submission, score, checks):
    report = grade_json("--course", course, "--submission", submission, cwd=released)
    assert (report["score"], len(statuses_of(report))) == (score, checks)


def test_the_handout_says_nothing_of_a_hidden_check(released):
    files = snapshot(released / "handout")
    assert [name for name, content in files.items() if b"CANARY" in name.encode() + content] == []


def test_the_zip_holds_no_answer(released):
    assert not any(b"ANSWER-CANARY" in data for data in snapshot(released / "zip").values())
