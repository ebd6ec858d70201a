import shutil

import pytest
from support import ROOT, grade, lines_with, make_course, write_files
from support.pseudo_terminal import in_terminal

RIGHT = "def double(n):\n    return n + n  # café\n"


def test_the_demo_gets_its_arguments_and_the_code_that_would_be_graded(workspace):
    files = {"double.py": RIGHT.encode("utf-16"), "tools.py": 'OWNER = "edited"'}
    write_files(workspace / "double", files)
    usual = {"PYTHONDONTWRITEBYTECODE": ""}
    done = grade("play", "double", "7", "--fast", cwd=workspace, input="21\n\n", env=usual)
    assert done.stdout == "double 2 ['7', '--fast']\nNumber? Twice that is 42\nNumber? "
    assert done.returncode == 0
    assert not list(workspace.parent.rglob("__pycache__"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def double(n):\n    raise NotImplementedError\n", "is not started yet"),
        ("X = 1\ndef double(n):\n    raise NotImplementedError\n", "line 3 is not written yet"),
        ("def double(n):\n    return n / 0\n", "double.py line 2, in double:\n    return n / 0"),
        ("def double(n)\n    return n\n", "Python cannot read double.py line 1"),
        ("def double(n):\n    pass\n", "The demo cannot use your code as it is.\nTypeError"),
        ("def duble(n):\n    pass\n", "cannot import name 'double'"),
        ("import oracle\n", "No module named 'oracle'"),
        ("import os\nos._exit(7)\n", "ended its own process"),
        ("raise SystemExit('\\x1b[2Jbye')\n", "\\x1b[2Jbye"),
        ("", "is empty"),
    ],
)
def test_unusable_code_gets_a_plain_explanation(workspace, code, said):
    write_files(workspace, {"double/double.py": code})
    done = grade("play", "double", cwd=workspace, input="1\n")
    assert (done.returncode, done.stderr) == (1, "")
    assert said in done.stdout
    assert "demo.py" not in done.stdout and "grade-play-" not in done.stdout


def test_a_bare_except_cannot_outlast_the_input(workspace):
    code = "def double(n):\n    while True:\n        try: return input()\n        except: pass\n"
    write_files(workspace, {"double/double.py": code})
    assert "no more input" in grade("play", "double", cwd=workspace, input="1\n").stdout


def test_a_demo_imports_from_the_pythonpath(tmp_path):
    demo = {"demo.py": "from work import double\nprint(double(4))\n"}
    make_course(tmp_path / "course", demo, 'pythonpath = ["lib"]', student_files=["lib/work.py"])
    write_files(tmp_path, {"mine/task/lib/work.py": RIGHT.encode()})
    done = grade("play", "task", "--course", "course", "--submission", "mine", cwd=tmp_path)
    assert done.stdout == "8\n"


def test_an_exercise_without_a_demo_says_so(workspace):
    done = grade("play", "halve", cwd=workspace)
    assert done.returncode == 2 and lines_with(done.stderr, "demo", "grade run halve")


@pytest.mark.slow
def test_ctrl_c_stops_even_code_that_swallows_it(workspace):
    stubborn = """
        import time
        def double(n):
            while True:
                try:
                    print("thinking")
                    time.sleep(100)
                except BaseException:
                    pass
    """
    write_files(workspace, {"double/double.py": stubborn})
    with in_terminal("play", cwd=workspace) as terminal:
        terminal.type("1\n")
        terminal.expect("thinking")
        demo = terminal.process.children()[0]
        terminal.type("\x03")
        assert terminal.finish() == 130
    assert not demo.is_running()


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved")
    grade("start", folder)
    shutil.copy(ROOT / "solutions/ttt-unbeatable/unbeatable.py", folder / "ttt-unbeatable")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "status", "said"),
    [
        ("0\n1\n3\n", 0, "Your program wins."),
        ("\x04", 0, "There is no more input"),
        ("\x03", 130, "Stopped. Thanks for playing!"),
    ],
)
def test_tic_tac_toe_at_a_terminal(solved, keys, status, said):
    with in_terminal("play", "ttt-unbeatable", cwd=solved) as terminal:
        terminal.expect("Where do you put your X?")
        terminal.type("banana\n")
        terminal.expect("Please type one of", "Where do you put your X?")
        terminal.type(keys)
        assert terminal.finish() == status
    assert said in terminal.screen


def test_the_ridge_is_animated_at_a_terminal(tmp_path):
    args = ("play", "ridge-runner", "7", "--submission", ROOT / "solutions")
    with in_terminal(*args, cwd=tmp_path) as terminal:
        terminal.expect("Course 7", "position", "position", "position")
        terminal.type("\n")
        terminal.expect("Paused")
        for keys in ("b\n" * 30, "\n"):
            terminal.type(keys)
        terminal.expect("position 0,", "position 1,", "Paused")
        terminal.type("\x03")
        assert terminal.finish() == 130
    assert "A" in [code.lstrip("0123456789")[:1] for code in terminal.raw.split("\x1b[")]
