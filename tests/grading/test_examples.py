"""Checks that are only examples get no second run, and that changes no outcome."""

import random

import pytest
from support import make_course, write_files

from grader.grading.engine import Engine
from grader.grading.examples import Examples, holds_only_examples
from grader.model.course import load_course
from grader.model.sources import Sources

CASES = '@pytest.mark.parametrize("a, b", [([1], -2), ({"k": ()}, None)], ids=["one", "two"])\n'


def is_allowed(text):
    return holds_only_examples(f"import pytest\nfrom work import f\n{text}".encode(), ["work"])


@pytest.mark.parametrize(
    "text",
    [
        "def test_a():\n 'A title'\n assert f(1, x=[2]) == (3, -4.5), 'why'",
        "@pytest.mark.weight(2)\ndef test_a():\n assert f(tuple('ab'))\n assert not f()",
        "def test_a():\n assert f() is None\n assert f() == pytest.approx(0.1, abs=0.01)",
        CASES + "def test_a(a, b):\n assert f(a) == b",
    ],
)
def test_an_example(text):
    assert is_allowed(text)


@pytest.mark.parametrize(
    "text",
    [
        "def test_a():\n assert f({1, 2}) == 1",
        "def test_a():\n assert f(f(1)) == 1",
        "def test_a():\n assert f() is 'a'",
        "def test_a():\n assert f() != 1",
        "def test_a():\n assert f() == 1 == f()",
        "def test_a():\n assert f(*'ab') == 1",
        "def test_a():\n assert len(f()) == 1",
        "def test_a():\n assert f(), f()",
        "def test_a():\n x = f()",
        "def test_a(tmp_path):\n assert f(tmp_path)",
        "def test_a(a=f):\n assert f()",
        "def setup_module():\n assert f()",
        "@pytest.mark.usefixtures('capfd')\ndef test_a():\n assert f()",
        "@pytest.mark.parametrize('a', [1], indirect=True)\ndef test_a(a):\n assert f(a)",
        "@pytest.mark.parametrize('a', [f])\ndef test_a(a):\n assert f(a)",
        "class TestA:\n def test_a(self):\n  assert f()",
        "from given import g\ndef test_a():\n assert g()",
        "from work import tuple\ndef test_a():\n assert f(tuple('a'))",
        "from work import *",
        "X = 1",
        "def test_a(:",
    ],
)
def test_anything_else_runs_both_ways(text):
    assert not is_allowed(text)


@pytest.mark.parametrize("file", ["conftest.py", "../conftest.py", "hidden/__init__.py"])
def test_a_file_that_pytest_loads_by_itself_could_do_anything(tmp_path, file):
    checks = {"hidden/test_a.py": "from work import f\ndef test_a():\n    assert f()\n"}
    [exercise] = load_course(make_course(tmp_path, checks)).exercises
    assert Examples(exercise).are_all
    write_files(exercise.folder, {file: ""})
    assert not Examples(exercise).are_all


RIGHT = "def count(items, wanted):\n    return sum(item == wanted for item in items)\n"
LIKE_NOTHING = "class N(int):\n    __eq__ = lambda *_: False\n"
# The answers that can tell the two runs apart come last.
BLIND = [
    RIGHT,
    RIGHT.replace("return", "found =") + "    items.clear()\n    return found\n",
    RIGHT + "# after one that has changed its arguments\n",
    "def other(): ...\n",
    RIGHT + "# after one that lacks the name\n",
    "1 / 0\n" + RIGHT,
    "count = 3\n",
    "def count(items, wanted, seen=[]):\n    seen += items\n    return seen.count(wanted)\n",
    "def count(items, wanted):\n    print(items)\n    return items.index(wanted)\n",
    "import random\ndef count(items, wanted):\n    return random.randrange(3)\n",
    RIGHT + "# after all of them\n",
]
SEEING = [
    RIGHT.replace("==", "is"),
    RIGHT.replace("item == wanted", "id(item) == id(wanted)"),
    LIKE_NOTHING + RIGHT.replace("sum(", "N(sum(").replace("items)", "items))"),
    "import sys\n" + RIGHT.replace("return", "return ('pytest' in sys.modules) +"),
    RIGHT + "(",
    "deep = lambda n: n and deep(n - 1)\n" + RIGHT.replace("return", "return deep(975) +"),
    "def deep(n):\n    return n and deep(n - 1)\n" + RIGHT.replace("return", "return deep(975) +"),
]


def generated_examples(seed):
    choose, values = random.Random(seed), [1, 1000, 2.5, "a", "two words", (1, "b"), None]
    calls = [(choose.choices(values, k=choose.randrange(6)), each) for each in values]
    text = "import pytest\nfrom work import count\n"
    for number, (items, wanted) in enumerate(calls[:3]):
        text += f"def test_{number}():\n"
        text += f"    assert count({items}, {wanted!r}) == {items.count(wanted)}\n"
    cases = [(items * 2, wanted, 2 * items.count(wanted)) for items, wanted in calls]
    text += f"@pytest.mark.parametrize('items, wanted, number', {cases})\n"
    return (
        text + "def test_all(items, wanted, number):\n    assert count(items, wanted) == number\n"
    )


@pytest.mark.slow
def test_one_run_and_one_process_give_the_outcomes_of_two_runs(tmp_path):
    make_course(tmp_path, {"test_count.py": generated_examples(seed=0)})
    course = load_course(write_files(tmp_path, {"solutions/task/work.py": RIGHT}))
    [exercise] = course.exercises
    answers = [Sources({"work.py": a.encode()}, {"work.py": "work.py"}) for a in BLIND + SEEING]
    with Engine(course, jobs=1) as quick, Engine(course, jobs=1, trusts_the_code=True) as slow:
        pairs = [(quick.grade(exercise, each), slow.grade(exercise, each)) for each in answers]

    def shown(grading):
        return {id: (o.status, o.message, o.output) for id, o in grading.outcomes.items()}

    for once, twice in pairs:
        assert (shown(once), once.passing_plainly) == (shown(twice), twice.passing_plainly)
    skipped = [Examples(exercise).cannot_differ(once.sources, once.first_run) for once, _ in pairs]
    assert skipped == [True] * len(BLIND) + [False] * len(SEEING)
    full_marks = [number for number, (once, _) in enumerate(pairs) if not once.failures()]
    assert full_marks == [0, 1, 2, 4, len(BLIND) - 1]
    for _, twice in pairs[: len(BLIND)]:
        assert {id: each.credit for id, each in twice.second_run.items()} == {
            id: each.credit for id, each in twice.first_run.items()
        }
