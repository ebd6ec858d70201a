"""The site's programs and its alarm, run by this Python and with no browser."""

import signal
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from support import make_course

from grader.explaining.words.abort import Abort
from grader.model.course import load_course
from grader.model.limits import OUTPUT_BYTES
from grader.model.sources import Sources
from grader.model.statuses import Status
from grader.site.browser import limits, player, programs

DICE = """
import random, secrets
first = random.random(), random.Random().random(), secrets.token_hex(4)
print(first)
a, b = input("A? "), input("B? ")
print(first, int(a) + int(b))
"""


def sources_of(code):
    return Sources({"work.py": code.encode()}, {"work.py": "work.py"})


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Type some lines. Return what the screen shows, and the program's last words."""
    if not hasattr(sys, "monitoring"):  # a browser's Python has it
        monkeypatch.setattr(player, "ending_each_line", lambda *_: nullcontext())
    exercise = load_course(make_course(tmp_path, {"data.txt": "as given"})).exercise("task")

    def run(program, code, *lines, can_pause=False):
        screen, typed = [], (f"{line}\n" for line in lines)
        ask = (lambda: next(typed, "")) if can_pause else (lambda: None)
        person = player.Player(lambda kind, text: screen.append(text), ask)
        running = program(exercise, sources_of(code), "work.py", person)
        with pytest.raises(StopIteration) as end:
            next(running)
            for line in (*typed, ""):  # the last one is the button Stop
                running.send(line)
        return "".join(screen), end.value.value

    return run


@pytest.mark.parametrize("can_pause", [True, False])
def test_a_program_that_is_run_again_for_each_answer_seems_to_run_once(play, can_pause):
    screen, ending = play(programs.run_file, DICE, 2, 3, can_pause=can_pause)
    first = screen.splitlines()[0]
    assert (screen, ending) == (f"{first}\nA? B? {first} 5\n", "")
    assert first not in play(programs.run_file, DICE, 2, 3, can_pause=can_pause)[0]


@pytest.mark.parametrize("can_pause", [True, False])
def test_stop_ends_a_program_at_its_question(play, can_pause):
    screen, ending = play(programs.run_file, DICE, 2, can_pause=can_pause)
    assert screen.endswith("\nA? B? ") and ending


@pytest.mark.parametrize("line", ["print(is_first); input()", "if is_first: input()"])
def test_the_student_is_told_if_the_second_run_went_another_way(play, tmp_path, line):
    mark = str(tmp_path / "has run")
    code = f"import os\nis_first = not os.path.exists({mark!r})\nopen({mark!r}, 'w').close()\n"
    assert play(programs.run_file, code + line, "yes")[0].count("cannot pause") == 1


def test_a_program_cannot_change_the_files_that_the_checks_will_find(play, tmp_path):
    code = "import pathlib\ndata = pathlib.Path('data.txt')\nprint(data.read_text())\ndata.unlink()"
    assert [play(programs.run_file, code) for _ in range(2)] == [("as given\n", "")] * 2
    assert (tmp_path / "exercises/task/work.py").read_text() == "# stub\n"


def test_the_console_keeps_its_names_after_an_error_and_shows_only_the_students_files(play):
    code = "def half(n):\n    return 1 / n\nif __name__ == '__main__':\n    print('MAIN')"
    lines = ["x = half(4)", "half(0)", "x +", "for n in (1, 2):", "    print(x * n)", "", "exit()"]
    screen, ending = play(programs.console, code, *lines)
    assert screen.endswith("... 0.25\n0.5\n>>> ") and ending == ""
    assert 'File "work.py", line 2' in screen and "SyntaxError" in screen
    assert "MAIN" not in screen and "/" not in screen.replace("1 / n", "")


@pytest.fixture
def watched(monkeypatch):
    """Run code with a limit of 2 seconds. `work(n)` takes n seconds, and rings the alarm."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def work(seconds):
        clock.now += seconds * limits.SLOWDOWN
        signal.raise_signal(signal.SIGINT)

    def run(code, checks_seconds=0, printed=0):
        alarm = limits.Alarm(lambda kind, text: None)
        alarm.restart(2)
        with alarm.watching(["/task"], sources_of(code), lambda: printed):
            work(checks_seconds)
            exec(compile(code, "/task/work.py", "exec"), {"work": work})
        return alarm.seconds

    before = signal.getsignal(signal.SIGINT)
    yield run
    signal.signal(signal.SIGINT, before)


def test_the_alarm_counts_only_the_time_of_the_students_code(watched):
    assert watched("work(1)\nwork(1)", checks_seconds=60) == 2


@pytest.mark.parametrize(
    ("code", "printed", "status", "line"),
    [
        ("work(1)\nwork(1.5)\nwork(1)", 0, Status.TIMEOUT, 2),
        ("try: work(3)\nexcept BaseException: pass\nwork(0)", 0, Status.TIMEOUT, 1),
        ("work(0)", OUTPUT_BYTES, Status.ERROR, 1),
    ],
)
def test_the_alarm_stops_code_where_it_broke_a_limit(watched, code, printed, status, line):
    with pytest.raises(Abort) as stop:
        watched(code, printed=printed)
    assert (stop.value.status, stop.value.trace[-1][:2]) == (status, ("work.py", line))
