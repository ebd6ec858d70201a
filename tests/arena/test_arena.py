"""`grade arena`, on a game in which the higher number from 0 to 99 wins."""
# ruff: noqa: F811

import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from textwrap import dedent, indent

import psutil
import pytest
from support import GRADE, ROOT, environment, grade, lines_with, make_course, write_files
from support.browser import PHONE, browser  # noqa: F401

from grader.grading.referees import Referees
from grader.model.course import load_course
from grader.model.matches import Bot, MatchRequest
from grader.model.sources import Sources
from grader.sandbox.launch import Launcher

pytestmark = pytest.mark.slow

MATCH = """
    from grader import attach_picture

    CPU_SECONDS = 0.3
    played = []

    def play(first, second, rng):
        assert not played
        played.append(1)
        numbers = []
        for player in (first, second):
            number = player.pick(numbers, rng.randrange(100))
            if number not in range(100):
                raise ValueError(f"{number!r} is not from 0 to 99.")
            numbers.append(number)
            attach_picture("{first}" if player is first else "{second}", str(numbers))
        return int(numbers[0] >= numbers[1]), int(numbers[1] >= numbers[0])
"""
MARKUP = "<img src=x onerror=alert(1)>"


def bot(body, before=""):
    return f"{dedent(before)}\ndef pick(earlier, luck):\n{indent(dedent(body), '    ')}\n"


def set_up(root, bots, match=MATCH):
    make_course(root / "course", {"hidden/arena.py": match}, "[limits]\ncpu_seconds = 0.2")
    write_files(root / "class", {f"{name}/work.py": code for name, code in bots.items()})
    return root


def arena(root, *options, out="out", isolation="process", **env):
    options = ("--course", "course", "--out", out, "--isolation", isolation, *options)
    return grade("arena", "task", "class", *options, cwd=root, env=env)


def leaderboard(out):
    with open(out / "leaderboard.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def sandbox():
    launcher = Launcher(True, [], [])
    confinement = launcher.confinement
    launcher.close()
    if not confinement.measures:
        pytest.skip(f"there is no sandbox here: {confinement.unavailable}")


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    """One arena of twelve bots, of which three misbehave: its results and its output."""
    root = tmp_path_factory.mktemp("twelve")
    bots = {f"student-{n:02}": bot(f"return {n}") for n in range(1, 10)}
    bots["student-10"] = bot(f"raise ValueError({MARKUP!r})  # a private remark")
    bots["student-11"] = bot("while earlier == [9]: pass\nreturn 0")
    bots["student-12"] = bot("return 100")
    write_files(set_up(root, bots), {"class/student-13/essay.txt": "No bot."})
    done = arena(root)
    assert done.returncode == 0, done.stderr
    return root / "out", done


def test_progress_is_logged_without_a_terminal(twelve):
    _, done = twelve
    assert "7 of 66 pairs" in done.stderr
    assert "66 of 66 pairs" in done.stderr


def test_a_student_with_no_bot_is_named_but_not_ranked(twelve):
    out, done = twelve
    assert "student-13 has no bot" in done.stdout
    assert leaderboard(out)["student-13"]["rank"] == ""


def test_better_bots_rank_higher(twelve):
    rows = leaderboard(twelve[0])
    assert list(rows)[:10] == [f"student-{n:02}" for n in (*range(9, 0, -1), 11)]
    for n in range(1, 10):  # each beats those below it, and the three
        row = rows[f"student-{n:02}"]
        assert (row["won"], row["lost"], row["forfeits"]) == (f"{2 * n + 4}", f"{18 - 2 * n}", "0")
        assert float(row["score"]) == round(100 * (n + 2) / 11, 2)


def test_forfeits_are_counted_and_explained(twelve):
    rows = leaderboard(twelve[0])
    # Of two that misbehave, the first to do so forfeits.
    assert [rows[f"student-{n}"]["forfeits"] for n in (10, 11, 12)] == ["21", "1", "21"]
    assert lines_with(rows["student-11"]["notes"], "0.3 s", "CPU", "work.py line 2")
    assert "100 is not from 0 to 99." in rows["student-12"]["notes"]  # from the match
    assert "Illegal" in rows["student-12"]["notes"]


def test_the_results_hold_no_students_code(twelve):
    assert not any(b"private remark" in data for data in files_in(twelve[0]).values())


def test_the_leaderboard_is_readable_in_both_themes(twelve, browser):
    for theme in ("light", "dark"):
        browser.open(twelve[0] / "leaderboard.html", theme=theme)
        assert theme == "light" or browser.barriers() == []
        assert browser.all("#cross")[0].rect["width"] > PHONE and not browser.scrolls_sideways()
        assert browser.least_contrast() >= 4.5


def test_the_page_shows_the_ranking_and_the_cross_table(twelve, browser):
    rows = leaderboard(twelve[0])
    browser.open(twelve[0] / "leaderboard.html")
    assert browser.texts("#leaderboard tbody b") == list(rows)[:12]
    assert browser.texts("#leaderboard td.interval")[0] == "87.3 to 100.0"
    assert browser.texts("#cross tbody tr:nth-child(2) td")[:3] == ["0", "·", "100"]
    assert len(browser.all("#cross a")) == 12 * 11
    assert browser.texts("#absent") == ["student-13"]


def test_a_bots_error_stays_text_on_the_page(twelve, browser):
    browser.open(twelve[0] / "leaderboard.html")
    assert f"It raised ValueError: {MARKUP}" in browser.texts("main")[0]
    assert browser.all("img") == []


def test_a_replay_can_be_stepped_through_and_played(twelve, browser):
    browser.open(twelve[0] / "leaderboard.html")
    browser.all("#cross a")[0].click()
    assert browser.texts("h1") == ["student-08 against student-09"]
    assert browser.texts("h2") == ["Match 1: student-09 wins", "Match 2: student-09 wins"]
    shown = "figure:not([hidden]) pre"
    assert browser.texts(shown) == ["[8]", "[9]"]
    assert browser.texts("figure:not([hidden]) figcaption") == ["student-08", "student-09"]
    back, forward, play = browser.all("button")[:3]
    places = [button.rect for button in browser.all("button")]
    forward.click()
    assert browser.texts(shown) == ["[8, 9]", "[9]"]
    back.click()
    assert browser.texts(shown)[0] == "[8]"
    play.click()
    assert [button.rect for button in browser.all("button")] == places
    wait_until(lambda: play.text == "Play" and browser.texts(shown)[0] == "[8, 9]")
    assert browser.complaints() == []
    assert not browser.scrolls_sideways()


def test_the_secret_alone_decides_the_table(tmp_path):
    bots = {
        "a": bot("print('chatter')\nreturn luck"),
        "b": bot("return random.randrange(100)", "import random"),
    }
    set_up(tmp_path, bots | {"c": bot("return hash('c') % 100"), "d": bot("return 99 - luck")})
    runs = {"one": ("1", "s3cret"), "three": ("3", "s3cret"), "other": ("1", "another")}
    for out, (jobs, secret) in runs.items():
        done = arena(tmp_path, "--jobs", jobs, "--rounds", "4", out=out, GRADER_SECRET=secret)
        assert "practice secret" not in done.stdout
        assert "chatter" not in done.stdout + done.stderr
    one, three, other = (files_in(tmp_path / out) for out in runs)
    assert len(one) == 2 + 6
    assert one == three != other

    done = arena(tmp_path, out="one")
    assert "practice secret" in done.stdout
    assert "earlier-arena-1" in done.stdout
    assert files_in(tmp_path / "one/earlier-arena-1") == one


# How each bot behaves, and why it forfeits; None if it plays on and so beats a bot that picks 1.
HABITS = {
    "sleeps": (bot("time.sleep(60)", "import time"), "It waited or slept"),
    "exits": (bot("os._exit(0)", "import os"), "It ended its own process"),
    "quits": (bot("raise SystemExit"), "It called exit()"),
    "asks": (bot("return int(input())"), "It raised EOFError"),
    "hoards": (bot("return bytearray(2**31)"), "memory limit"),
    "garbles": ("def pick(:\n", "Python cannot read work.py line 1"),
    "misnames": ("def choose(): pass\n", "work.py has no `pick`"),
    "equals-all": (bot("return A()", "class A:\n __eq__ = lambda *_: True"), "Illegal move"),
    "nests": (bot("x = []\nfor _ in range(60): x = [x, x]\nreturn x"), "could not use its answer"),
    "hangs-on-import": (bot("return 2") + "while True: pass\n", None),
    "enum": (bot("return N.TWO", "import enum\nN = enum.IntEnum('N', 'ONE TWO')"), None),
    "rewrites": (bot("earlier[:] = [99, 99]\nreturn 2"), None),
    "remembers": (
        bot(
            """
            calls.append(open("log", "a").write("x"))
            return 2 if len(calls) == len(open("log").read()) == 1 else -1
            """,
            "calls = []",
        ),
        None,
    ),
}


@pytest.fixture(scope="module")
def referees(tmp_path_factory):
    course = load_course(set_up(tmp_path_factory.mktemp("habits"), {}) / "course")
    with Referees(course, course.exercises[0], isolation="process", jobs=1) as referees:
        yield referees


@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_costs_only_its_owner(referees, habit):
    code, reason = HABITS[habit]
    odd, plain = (
        referees.try_import(Bot(Sources({"work.py": each.encode()}, {"work.py": "work.py"})))
        for each in (code, bot("return 1"))
    )
    for seat, bots in ((0, (odd, plain)), (0, (odd, plain)), (1, (plain, odd))):
        result = referees.play(MatchRequest(bots, seed=1))
        assert result.share(seat) == (0 if reason else 1)
        assert reason in result.forfeit.reason if reason else result.forfeit is None


def test_one_side_is_not_charged_for_the_other(tmp_path):
    """The slow bot takes longer than the limit by the clock, though never in one wait."""
    slow = bot("time.sleep(0.1)\nsum(range(10**4))\nreturn 1", "import time")
    match = """
        CPU_SECONDS = 0.5

        def play(first, second, rng):
            picks = [(first.pick([], 0), second.pick([], 0)) for _ in range(7)]
            return picks[-1]
    """
    arena(set_up(tmp_path, {"quick": bot("return 3"), "slow": slow}, match))
    rows = leaderboard(tmp_path / "out").values()
    assert [(row["score"], row["forfeits"]) for row in rows] == [("75", "0"), ("25", "0")]


def test_a_bot_reads_no_code_but_its_own(tmp_path, sandbox):
    boxes = tmp_path / "boxes"
    boxes.mkdir()
    # The match learns where the opponent's copy really is, so the path is no guess.
    match = f"""
        import os

        def play(first, second, rng):
            copies = [first.where(), second.where()]
            paths = [*copies, {str(tmp_path / "class/a/work.py")!r}, __file__]
            assert copies[0] != copies[1] and all(map(os.path.isfile, paths))
            return 1 + 10 * first.opens(paths), 1 + 10 * second.opens(paths)
    """
    reader = """
        def where():
            return __file__

        def opens(paths):
            count = 0
            for path in paths:
                try:
                    count += bool(open(path).read())
                except OSError:
                    pass
            return count
    """
    set_up(tmp_path, {"a": reader, "b": reader}, match)
    for isolation, points in (("auto", 11), ("process", 41)):
        done = arena(tmp_path, out=isolation, isolation=isolation, TMPDIR=str(boxes))
        replay = (tmp_path / isolation / "replays/1-2.html").read_text(encoding="utf-8")
        assert f"First: <b>a</b>, {points}. Second: <b>b</b>, {points}." in replay
        assert ("no sandbox" in done.stdout) == (isolation == "process")
    assert list(boxes.iterdir()) == []


def test_without_a_sandbox_it_runs_only_when_told_to(tmp_path):
    """With no `os.fork`, the grader goes the way that it does on macOS and Windows."""
    set_up(tmp_path, {"a": bot("return 2"), "b": bot("return 1")})
    write_files(tmp_path, {"site/sitecustomize.py": "import os\nvars(os).pop('fork', None)"})
    done = arena(tmp_path, isolation="auto", PYTHONPATH=str(tmp_path / "site"))
    assert done.returncode == 2
    assert "pass --isolation process" in done.stderr
    assert not (tmp_path / "out").exists()
    assert arena(tmp_path, PYTHONPATH=str(tmp_path / "site")).returncode == 0
    assert leaderboard(tmp_path / "out")["a"]["won"] == "2"


@pytest.mark.parametrize(
    ("match", "message"),
    [
        ("def play(:", "cannot be read"),
        ("import nothing_such", "arena.py line 1: ModuleNotFoundError"),
        ("x = 1", "has no function `play(first, second, rng)`"),
        ("def play(a, b, rng): return 1", "must return the two players' points"),
        ("def play(a, b, rng): 1 / 0", "arena.py line 1: ZeroDivisionError"),
        ("def play(a, b, rng): a.pick([], 0).typo", "line 1: the reference answer forfeits"),
    ],
)
def test_a_broken_match_is_the_courses_fault(tmp_path, match, message):
    set_up(tmp_path, {"a": bot("return 2"), "b": bot("return 1")}, match)
    write_files(tmp_path, {"course/solutions/task/work.py": bot("return 5")})
    done = arena(tmp_path)
    assert done.returncode == 3
    assert message in done.stderr
    assert list(tmp_path.glob("out/*")) == []


def test_wrong_usage(tmp_path):
    set_up(tmp_path, {"a": bot("return 2"), "b": bot("return 1")})
    write_files(tmp_path, {"file": "kept"})

    def refusal(done):
        assert done.returncode == 2
        return done.stderr

    assert lines_with(refusal(arena(tmp_path, out="file")), " file ", "--out")
    assert lines_with(refusal(arena(tmp_path, out="class")), "--out class", "submissions")
    assert "must be even" in refusal(arena(tmp_path, "--rounds", "3"))
    shutil.rmtree(tmp_path / "class/b")
    assert "needs two bots" in refusal(arena(tmp_path))
    no_match = grade("arena", "ttt-board", tmp_path / "class", "--out", tmp_path / "out")
    assert "These have one: rps-arena, connect-four" in refusal(no_match)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_stopping_leaves_no_process_and_keeps_earlier_results(tmp_path, name):
    staller = bot("open('began', 'w').close()\ntime.sleep(200)", "import time")
    set_up(tmp_path, dict.fromkeys("abc", staller), MATCH.replace("0.3", "200"))
    write_files(tmp_path, {"out/leaderboard.csv": "earlier"})
    (boxes := tmp_path / "boxes").mkdir()
    options = ["--course", "course", "--out", "out", "--jobs", "2", "--isolation", "process"]
    command = subprocess.Popen(
        [*GRADE, "arena", "task", "class", *options],
        cwd=tmp_path,
        env=environment(TMPDIR=str(boxes)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(lambda: sum("began" in names for _, _, names in os.walk(boxes)) == 2)
        family = psutil.Process(command.pid).children(recursive=True)
    finally:
        command.send_signal(getattr(signal, name))
    errors = command.communicate(timeout=60)[1]
    assert len(family) >= 6
    if name == "SIGINT":
        assert (command.returncode, errors.split()) == (130, [b"Stopped."])
        assert os.listdir(tmp_path / "out") == ["leaderboard.csv"]
    wait_until(lambda: not any(map(is_alive, family)))
    assert list(boxes.iterdir()) == []
    assert (tmp_path / "out/leaderboard.csv").read_text() == "earlier"
    if name == "SIGKILL":  # the next run clears away the unfinished one
        assert arena(set_up(tmp_path, dict.fromkeys("abc", bot("return 1")))).returncode == 0
        assert list(tmp_path.glob("out/.*")) == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("name", "file", "weak", "reason"),
    [
        (
            "rps-arena",
            "bot.py",
            "class Bot:\n def __init__(self, rng): pass\n def choose(self, last): return 'rock'",
            "returned 'lizard'",
        ),
        (
            "connect-four",
            "connect_four.py",
            "import grid\ndef best_move(board): return grid.legal_moves(board)[0]",
            "returned 'lizard'",
        ),
    ],
    ids=["rps-arena", "connect-four"],
)
def test_the_courses_own_matches(tmp_path, browser, name, file, weak, reason):
    bots = {
        "strong": (ROOT / "solutions" / name / file).read_bytes(),
        "weak": weak,
        "wrong": weak.rpartition("return")[0] + "return 'lizard'",
    }
    write_files(tmp_path / "class", {f"{who}/{file}": code for who, code in bots.items()})
    options = ("--out", tmp_path / "out", "--isolation", "process")
    done = grade("arena", name, tmp_path / "class", *options)
    rows = leaderboard(tmp_path / "out")
    assert [(who, row["won"]) for who, row in rows.items()] == list(zip(bots, "420", strict=True))
    assert reason in done.stdout
    browser.open(tmp_path / "out/replays/1-2.html", theme="dark")
    assert browser.barriers() == []
    drawn = browser.run("return [...document.images].map(i => i.naturalWidth > 0)")
    assert len(drawn) > 2 and all(drawn)  # every frame of both games
    assert not browser.scrolls_sideways()
