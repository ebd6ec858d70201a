"""A file is found in a folder with another exercise's name, unless it is that exercise's file."""

import pytest

from grader.model.course import Exercise
from grader.submissions.finding import find_sources
from grader.submissions.submission import File, collect

COURSE = {
    "lists": Exercise("lists", "", "", files=("main.py",)),
    "loops": Exercise("loops", "", "", files=("main.py",)),
    "board": Exercise("board", "", "", files=("board.py",)),
    "game": Exercise("game", "", "", files=("game.py",), given=("board.py",)),
    "shop": Exercise("shop", "", "", files=("lists/cart.py",)),
}


def found(name, paths):
    submission = collect((path, File(1, f"import tools  # {path}".encode)) for path in paths)
    return find_sources(submission, COURSE[name], alone=True, others=COURSE.values())


@pytest.mark.parametrize(
    ("name", "paths", "expected"),
    [
        ("board", ["lists/board.py", "lists/main.py"], "lists/board.py"),
        ("board", ["lists/Board (1).py", "notes.py"], "lists/Board (1).py"),
        ("board", ["lists/board.py", "board.py"], "board.py"),
        ("board", ["game/board/board.py", "game/board.py"], "game/board/board.py"),
        ("loops", ["lists/loops/main.py", "lists/lists/main.py"], "lists/loops/main.py"),
        ("shop", ["shop/lists/cart.py", "lists/main.py"], "shop/lists/cart.py"),
        ("shop", ["lists/cart.py"], "lists/cart.py"),
        ("loops", ["lists/main.py"], None),
        ("loops", ["lists/Main (1).py"], None),
        ("loops", ["loops/lists/main.py"], None),
        ("board", ["game/board.py"], None),
        ("board", ["lists/wrong/board.py"], None),
        ("board", ["lists/other.py"], None),
    ],
)
def test_which_file_is_graded(name, paths, expected):
    assert next(iter(found(name, paths).origins.values()), None) == expected


def test_its_helpers_come_with_it():
    assert set(found("board", ["lists/board.py", "lists/tools.py"]).files) == {
        "board.py",
        "tools.py",
    }
