"""`grade verify` on courses with one flaw in each exercise, graded in a single run."""

import re

import pytest
from support import grade, make_course, numbers_in, unconfine, write_files
from support.verifying import HIDDEN, RIGHT, SQUARES, STUB, VISIBLE, add_exercise, items, rows

pytestmark = pytest.mark.slow

COUNTING = """
import pathlib
from work import double

def test_three():
    counter = pathlib.Path(__file__).parents[3] / "{name}.count"
    with counter.open("a") as file:
        file.write(".")
    assert {condition}
"""

# By exercise: what differs from a sound one, and what verify must say.
FAULTS = {
    "no-reference": ({"+work.py": None}, ["no usable reference", "solutions/no-reference/work.py"]),
    "bad-reference": ({"+work.py": SQUARES}, ["gets 5/10", "double(3)", "expected: 6"]),
    "unparsable-reference": ({"+work.py": "def double(:\n"}, ["gets 0/10", "line 1"]),
    "verdict": (
        {"+work.py": SQUARES, "settings": 'feedback = "verdict"'},
        ["hidden/test_more.py::test_three", "double(3)"],
    ),
    "bad-right": ({"+right/a.py": SQUARES}, ["right/a.py must pass every check"]),
    "solved-stub": ({"work.py": RIGHT}, ["stub exercises/solved-stub/work.py gets the full score"]),
    "right-wrong": ({"+wrong/a.py": RIGHT}, ["wrong/a.py gets the full score"]),
    "weightless": (
        {
            "+wrong/a.py": SQUARES,
            "hidden/test_more.py": HIDDEN.replace("def ", "@pytest.mark.weight(0)\ndef "),
        },
        ["wrong/a.py gets the full score"],
    ),
    "empty-wrong": ({"+wrong/a.py": ""}, ["wrong/a.py cannot be graded", "empty"]),
    "stray-folder": ({"+wrong/a/other.py": SQUARES}, ["wrong/a cannot be", "replace one of"]),
    "other-check": (
        {"+wrong/a.py": f"# caught-by: test_two\n{SQUARES}"},
        ["should be caught by test_two, but passes it", "test_three"],
    ),
    "blocked-check": (
        {
            "+wrong/a.py": "# caught-by: test_three\ndouble = abs\n",
            "hidden/test_more.py": HIDDEN.replace(
                "def ", '@pytest.mark.requires("test_two")\ndef '
            ),
        },
        ["should be caught by test_three, but is blocked before it"],
    ),
    "misnamed-check": (
        {"+wrong/a.py": f"# caught-by: test_thre\n{SQUARES}"},
        ["no such check. Did you mean test_three?"],
    ),
    "twins": (
        {"+wrong/a.py": f"# advice: Not squares.\n{SQUARES}", "+wrong/b.py": SQUARES},
        ["wrong/a.py never gets its advice: solutions/twins/wrong/b.py"],
    ),
    "unsteady": (
        {
            "hidden/test_more.py": COUNTING.format(
                name="unsteady", condition="double(3) == 6 and counter.read_text() == '.'"
            )
        },
        ["Two runs", "disagree on hidden/test_more.py::test_three", "run 2: failed"],
    ),
    "unsteady-advice": (
        {
            "+wrong/a.py": f"# advice: Not squares.\n{SQUARES}",
            "hidden/test_more.py": COUNTING.format(
                name="advice", condition="double(n := 3 + len(counter.read_text())) == 2 * n"
            ),
        },
        ["never gets its advice: its first failure differs"],
    ),
    "cycle": (
        {"test_examples.py": VISIBLE.replace("def ", '@pytest.mark.requires("test_two")\ndef ')},
        ["cycle"],
    ),
    "unknown-prerequisite": (
        {"test_examples.py": VISIBLE.replace("def ", '@pytest.mark.requires("test_x")\ndef ')},
        ["requires('test_x') names no check"],
    ),
    "broken-check": (
        {"hidden/test_more.py": "def test_three():\n    1 / 0\n"},
        ["test_three (fault)", "ZeroDivisionError"],
    ),
    "bad-settings": ({"settings": "pionts = 3"}, ["exercise.toml", "`points`"]),
    "broken-match": (
        {"hidden/arena.py": "def play(first, second, rng):\n    1 / 0\n"},
        ["arena.py", "ZeroDivisionError"],
    ),
    "hidden-helper": (
        {"test_examples.py": f"import oracle\n{VISIBLE}", "hidden/oracle.py": ""},
        ["visible checks need something hidden", "hidden-helper/test_examples.py", "'oracle'"],
    ),
    "hidden-data": (
        {
            "test_examples.py": f"{VISIBLE}    open(__file__[:-16] + 'hidden/data.txt').close()\n",
            "hidden/data.txt": "",
        },
        ["visible checks need something hidden", "data.txt"],
    ),
}
WARNINGS = {
    "stub-earns": ({"work.py": SQUARES}, ["earns 5/10", "test_examples.py::test_two"]),
    "like-the-stub": (
        {"+wrong/a.py": "# advice: No return.\ndef double(n):\n    n * 2\n"},
        ["behaves like the stub"],
    ),
    "slow": (
        {
            "+work.py": """
                import time

                def double(n):
                    end = time.process_time() + 0.45 * (n == 3)
                    while time.process_time() < end:
                        pass
                    return n * 2
            """,
            "settings": "[limits]\ncpu_seconds = 1",
        },
        ["test_three", "more than a third of the limit of 1 s"],
    ),
}


def verify(root, table):
    for name, (changes, _) in table.items():
        add_exercise(root, name, changes)
    unconfine(root)  # so that a check can count its own runs
    return grade("verify", "--jobs", 1, cwd=root)


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    sound = {"sound": ({"+wrong/a.py": SQUARES}, [])}
    return verify(tmp_path_factory.mktemp("faulty"), FAULTS | sound)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_listed_once_with_what_to_fix(faulty, name):
    [text] = [text for each, text in items(faulty.stdout.partition("To fix:")[2]) if each == name]
    assert [part for part in FAULTS[name][1] if part not in text] == [], text


def test_a_sound_exercise_is_ok_beside_faulty_ones(faulty):
    assert re.search(r"(?m)^ok +sound +1 right, 1 wrong, stub 0/10$", faulty.stdout)


def test_faults_are_counted_and_fail_the_command(faulty):
    assert f"Not verified: {len(FAULTS)} things to fix" in faulty.stdout
    assert faulty.returncode == 1


def test_no_message_names_the_trial_copy(faulty):
    assert "grade-trial-" not in faulty.stdout


def test_warnings_do_not_fail(tmp_path):
    done = verify(tmp_path, WARNINGS)
    found = dict(items(done.stdout))
    for name, (_, parts) in WARNINGS.items():
        assert [part for part in parts if part not in found[name]] == [], found[name]
    assert numbers_in(done.stdout.splitlines()[-1]) == [3, 3]  # exercises and warnings
    assert done.returncode == 0


def test_files_and_folders_are_laid_over_a_reference_of_several_files(tmp_path):
    check = """
        import pytest
        from work import double
        from text import shout

        def test_both():
            assert (double(3), shout("a")) == (6, "A")

        @pytest.mark.parametrize("n", [2, 3])
        def test_double(n):
            assert double(n) == 2 * n
    """
    stubs = {"work.py": STUB, "text.py": "shout = str\n"}
    make_course(tmp_path, {"hidden/test_it.py": check, **stubs}, student_files=list(stubs))
    answers = {
        "work.py": "from factor import TWO\ndouble = lambda n: n * TWO\n",
        "factor.py": "TWO = 2\n",
        "text.py": "shout = str.upper\n",
        "right/work.py": RIGHT,
        "right/with_helper/work.py": "from adding import add\ndouble = lambda n: add(n, n)\n",
        "right/with_helper/adding.py": "from operator import add\n",
        "wrong/text.py": "# caught-by: hidden/test_it.py::test_both\nshout = str.lower\n",
        "wrong/helper/factor.py": "# caught-by: test_double\n# advice: Twice.\nTWO = 3\n",
        "wrong/squares/work.py": f"# caught-by: test_double[3]\n{SQUARES}",
        "wrong/README.md": "Not an answer.",
        "wrong/.DS_Store": "",
    }
    write_files(tmp_path / "solutions/task", answers)
    done = grade("verify", "--course", tmp_path)
    assert done.returncode == 0 and items(done.stdout) == []
    assert rows(done.stdout) == {"task": ("ok", [3, 3, 0, 10])}  # right, wrong, the stub's score

    write_files(tmp_path / "solutions/task", {"wrong/unclear.py": SQUARES})
    done = grade("verify", "--course", tmp_path)
    assert done.returncode and "unclear.py" in done.stdout + done.stderr
    assert "work.py, text.py" in done.stdout and "folder" in done.stdout


def test_inside_an_exercise_only_that_one_is_verified_and_nothing_is_written(tmp_path):
    add_exercise(tmp_path, "sound", {})
    add_exercise(tmp_path, "unsound", {"+work.py": SQUARES})
    before = sorted(tmp_path.rglob("*"))
    done = grade("verify", "--mutate", cwd=tmp_path / "exercises/sound")
    assert (done.returncode, "unsound" in done.stdout) == (0, False)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("line", "arguments", "status", "said"),
    [
        ("titel = 1", [], 1, "course.toml: unknown key `titel`"),
        ('requirements = ["not-installed-here"]', [], 1, "is not installed"),
        ('scope = "visible"', [], 2, "This is a handout"),
        ("", ["tsak"], 2, "Did you mean task?"),
    ],
)
def test_a_course_that_cannot_be_verified(tmp_path, line, arguments, status, said):
    add_exercise(tmp_path, "task", {})
    with (tmp_path / "exercises/course.toml").open("a") as settings:
        settings.write(line)
    done = grade("verify", *arguments, cwd=tmp_path)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True)
