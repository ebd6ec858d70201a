"""A first-year student at 80 by 24, who is sometimes in the wrong folder or the wrong file."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from support import grade, lines_with, write_files
from support.pseudo_terminal import in_terminal

from grader.cli.main import COMMANDS
from grader.util.terminal import style, unstyle
from grader.workspace.watch.layout import Page, fit

SMALL = (24, 80)
KEYS = "q quit"
TALL_CHECK = '''
    from double import double
    from grader import attach_picture

    def test_small():
        """Two doubles to four"""
        attach_picture("A tall picture", "".join(f"row {n}.\\n" for n in range(40)))
        assert double(2) == 4
'''
WRONG = (
    "def double(n):\n    t = 0\n    for i in range(n * 50):\n        t += 1\n    return t / 20\n"
)
LONG_LESSON = "\n\n".join(f"Paragraph {n}." for n in range(30))


def whole_screen(terminal, *texts):
    rows = terminal.expect(*texts, KEYS).rstrip("\n").split("\n")
    assert len(rows) < SMALL[0] and max(map(len, rows)) <= SMALL[1]
    return "\n".join(rows)


@pytest.mark.slow
def test_the_verdict_and_the_failing_check_stay_in_view(course, workspace):
    files = {"double/test_examples.py": TALL_CHECK, "double/README.md": LONG_LESSON}
    write_files(course / "exercises", files)
    write_files(workspace, {"double/double.py": WRONG})
    with in_terminal("watch", cwd=workspace, size=SMALL) as terminal:
        for keys, sought in [("", "row 0."), (" " * 2, "row 30."), ("h", "Think of adding")]:
            terminal.type(keys)
            screen = whole_screen(terminal, sought)
            assert screen.startswith("double: Twice as much  0/10\n  FAILED   Two doubles to four")
            assert "0 of 2 checks passed" in screen
        terminal.type("e")
        screen = whole_screen(terminal, "What happened")
        assert screen.startswith("double: Twice as much  0/10\nFAILED  Two doubles to four")
        terminal.type("s")
        assert whole_screen(terminal, "Paragraph 0.", "more lines below").startswith("Paragraph 0.")
        terminal.type("   ")
        whole_screen(terminal, "Paragraph 29.")


BLOCKS = st.lists(st.text("ab 字\t", max_size=120), max_size=30).map("\n".join)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.tuples(BLOCKS, BLOCKS, BLOCKS), st.integers(20, 90), st.integers(1, 30), st.integers())
def test_any_page_fits_any_terminal(blocks, width, height, scroll):
    rows = fit(Page(*map(style, blocks), KEYS), width, height, scroll).rows
    assert len(rows) <= height and rows[-1] == KEYS
    assert max(cell_len(unstyle(row)) for row in rows) <= width


def test_paging_through_shows_every_line():
    lines = [f"line {n}" for n in range(100)]
    page = Page("top", "\n".join(lines), "bottom", KEYS)
    shown = [fit(page, 80, 23, 0)]
    while not shown[-1].is_at_end:
        shown.append(fit(page, 80, 23, shown[-1].scroll + shown[-1].page_rows))
    assert set(lines) <= {row for each in shown for row in each.rows}


@pytest.mark.skipif(not shutil.which("less"), reason="this system has no `less`")
def test_a_long_lesson_pages_only_in_a_terminal(course, workspace):
    write_files(course / "exercises", {"double/README.md": LONG_LESSON})
    env = {"PAGER": "less"}
    with in_terminal("show", cwd=workspace, size=SMALL, env=env) as terminal:
        assert "Paragraph 29." not in terminal.expect("Paragraph 0.", "Space for more")
        terminal.type("q")
        terminal.expect("Write your answer in double/double.py")
        assert terminal.finish() == 0
    assert "Paragraph 29." in grade("show", cwd=workspace, env=env).stdout


def test_help_groups_the_commands_and_explains_one():
    listed = grade("help").stdout
    assert listed == grade("--help").stdout
    assert all(f"\n  {name} " in listed for name in COMMANDS)
    students = listed.partition("For students:")[2]
    assert "  submit " in students and "  class " not in students and students.count("\n") < 22
    assert grade("help", "watch").stdout == grade("watch", "--help").stdout
    assert "Did you mean submit?" in grade("help", "sumbit").stderr


@pytest.mark.parametrize("words", ["run", "explain", "watch", "submit", "update x.zip"])
def test_one_folder_above_a_workspace(workspace, tmp_path, words):
    shutil.copytree(workspace, tmp_path / "home/my katas")
    done = grade(*words.split(), cwd=tmp_path / "home")
    assert (done.returncode, done.stdout) == (2, "")
    assert lines_with(done.stderr, "  cd ", "my katas")


@pytest.mark.parametrize("words", ["list", "show ttt-board", "hint ttt-board"])
def test_the_course_can_be_read_one_folder_above_a_workspace(workspace, tmp_path, words):
    shutil.copytree(workspace, tmp_path / "home/my katas")
    done = grade(*words.split(), cwd=tmp_path / "home")
    assert done.returncode == 0 and done.stdout
    assert lines_with(done.stderr, "workspace", "my katas")


@pytest.mark.slow
def test_a_copy_of_the_file_gets_a_remark(workspace):
    copy = {"double/double (1).py": "def double(n):\n    return n + n\n"}
    with in_terminal("watch", cwd=workspace, size=SMALL) as terminal:
        terminal.expect("Not started yet")
        write_files(workspace, copy)
        terminal.expect("Not graded: double/double (1).py")
    assert "Not graded: double/double (1).py" in grade("run", cwd=workspace).stdout
