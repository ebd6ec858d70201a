import os
import shutil
import signal

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import grade, write_files
from support.pseudo_terminal import in_terminal, wait_until

from grader.workspace.watch.events import split_keys

KEYS = "q quit"  # the end of every screen


def returning(value):
    return f"def double(n):\n    return {value}\n"


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_from_the_stub_to_the_next_exercise(workspace):
    file = workspace / "double/double.py"
    with in_terminal("watch", cwd=workspace) as terminal:
        terminal.expect("Not started yet")
        terminal.type("s")
        terminal.expect("Write double for <any> n.")
        file.write_text(returning(7))
        screen = terminal.expect("0 of 3 checks passed", KEYS)
        assert "Two doubles to four" in screen and "double(2)" in screen
        assert "Three doubles to six" not in screen

        terminal.type("h")
        assert "Add n to itself" not in terminal.expect("Think of adding", KEYS)
        terminal.type("H")
        terminal.expect("Add n to itself")

        file.write_text(returning("n * n"))
        terminal.expect("1 of 3 checks passed", KEYS, "Doubling is not squaring.")

        file.write_text(returning("n + n"))
        terminal.expect("Solved!", "Press n for halve", "1 of 2 solved")
        terminal.type("n")
        terminal.expect("halve: Half as much", "Not started yet")
        file.write_text(returning("n + n  # again"))
        terminal.expect("You saved double, which is not being watched")
        terminal.type("l")
        terminal.expect("not graded", "> halve")
        terminal.type("\x1b[A\r")
        terminal.expect("Solved!")
        terminal.type("q")
        assert terminal.finish() == 0
    assert "1 of 2 solved" in grade("list", cwd=workspace).stdout


@pytest.mark.slow
@pytest.mark.parametrize("can_fork", [True, False])
def test_every_way_of_saving(workspace, tmp_path, can_fork):
    folder, file = workspace / "double", workspace / "double/double.py"
    # Without fork, as on Windows and macOS, each run needs a new process.
    write_files(tmp_path, {"site/sitecustomize.py": "import os; del os.fork"})
    env = {} if can_fork else {"PYTHONPATH": str(tmp_path / "site")}
    with in_terminal("watch", "--isolation=process", cwd=folder, env=env) as terminal:
        terminal.expect("Not started yet")

        (folder / "double.py.tmp").write_text(returning(101))
        os.replace(folder / "double.py.tmp", file)
        terminal.expect("101")

        file.rename(folder / ".double.py~")
        file.write_text(returning(102))
        terminal.expect("102")

        with file.open("w") as saving:
            terminal.expect("is empty")
            print("def double(n", end="", file=saving, flush=True)
            terminal.expect("Python cannot read double.py line 1")
            saving.write("):\n    return 103\n")
        terminal.expect("103")

        shutil.rmtree(folder)
        terminal.expect("There is no double.py")
        write_files(folder, {"double.py": "from mine import double", "mine.py": returning(104)})
        terminal.expect("104")
        write_files(folder, {"mine.py": returning("n + n")})
        terminal.expect("Solved!")


@pytest.mark.slow
def test_a_save_ends_an_endless_loop_and_so_does_quitting(workspace, tmp_path):
    """The course allows ten minutes, so only stopping the run can give the result in time."""
    file, running = workspace / "double/double.py", tmp_path / "running"
    loop = f"def double(n):\n    open({str(running)!r}, 'w').close()\n    while True: pass\n"
    file.write_text(loop)
    with in_terminal("watch", "--isolation=process", cwd=workspace) as terminal:
        wait_until(running.exists)
        terminal.type("h")
        terminal.expect("Think of adding")
        file.write_text(returning("n + n"))
        terminal.expect("Solved!")
        running.unlink()
        file.write_text(loop)
        wait_until(running.exists)
        assert "Solved!" not in terminal.expect("Grading...", KEYS)
        started = terminal.process.children(recursive=True)
        terminal.type("q")
        assert terminal.finish() == 0
    wait_until(lambda: all(map(is_gone, started)))


def test_slow_advice_delays_no_result(course, workspace):
    endless = "# advice: Never ready.\ndef double(n):\n    while True: pass\n"
    write_files(course, {"solutions/double/wrong/endless.py": endless})
    file = workspace / "double/double.py"
    file.write_text(returning(101))
    with in_terminal("watch", cwd=workspace) as terminal:
        terminal.expect("101")
        file.write_text(returning(102))
        terminal.expect("102")
        terminal.type("q")
        assert terminal.finish() == 0


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 143)])
def test_the_terminal_is_safe_from_the_code_and_is_restored(workspace, ending, status):
    termios = pytest.importorskip("termios")
    write_files(workspace, {"double/double.py": returning("print('\\x1b]0;title\\x07')")})
    with in_terminal("watch", cwd=workspace, env={"NO_COLOR": "1"}) as terminal:
        terminal.expect("\\x1b]0;title")
        assert not termios.tcgetattr(terminal.master)[3] & termios.ECHO
        terminal.process.send_signal(ending)
        assert terminal.finish() == status
        assert termios.tcgetattr(terminal.master)[3] & termios.ECHO
    assert "\x1b" not in terminal.raw.replace("\x1b[2J\x1b[1;1H", "")


@pytest.mark.slow
def test_a_bonus_check_that_fails_is_not_counted_as_passed(course, workspace):
    bonus = """
        import pytest
        from double import double

        @pytest.mark.bonus(1)
        def test_text():
            assert double("a") == "a a"
    """
    write_files(course / "exercises", {"double/test_extra.py": bonus})
    write_files(workspace, {"double/double.py": returning("2 * n")})
    with in_terminal("watch", cwd=workspace) as terminal:
        assert "3 of 4" in terminal.expect("Press n", KEYS)


@pytest.mark.slow
def test_keys_may_come_from_a_pipe(workspace):
    done = grade("watch", cwd=workspace, input="hq")
    assert (done.returncode, "Think of adding" in done.stdout) == (0, True)
    assert "\x1b" not in done.stdout


NAMED = {"h": "h", "Q": "q", "\r": "enter", "\x1b[A": "up", "\x1bOB": "down", "\xe0H": "up"}
NAMED |= {"\x1b[H": "\x1b[h", "\x1bOQ": "\x1boq"}  # Home is no hint, and F2 does not quit


@given(st.lists(st.sampled_from(sorted(NAMED))))
def test_keys_typed_together_are_told_apart(typed):
    assert split_keys("".join(typed)) == [NAMED[key] for key in typed]


@pytest.mark.slow
def test_a_handout_is_watched_played_and_listed_without_its_course(course, tmp_path):
    release = tmp_path / "release"
    assert grade("release", release, "--course", course).returncode == 0
    shutil.rmtree(course)
    write_files(release, {"double/double.py": returning("n + n")})
    with in_terminal("watch", cwd=release) as terminal:
        seen = terminal.expect("2 visible checks passed.", "33% of the points", "1 of 2 passed")
        assert "solved" not in seen.lower()
        terminal.type("hq")
        terminal.expect("Think of adding")
        assert terminal.finish() == 0
    assert "Twice that is 8" in grade("play", "double", cwd=release, input="4\n").stdout
    assert grade("solution", "double", cwd=release).returncode == 2
    assert "up to date" in grade("start", ".", cwd=release).stdout
