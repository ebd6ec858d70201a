"""The search, with a judge that runs these tests' own small programs in this process."""

from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.explaining.debugging.edits import Candidate, edits_of
from grader.explaining.debugging.search import find_fix
from grader.explaining.tracing.replay import try_program
from grader.model.outcomes import Outcome
from grader.model.probes import Example
from grader.model.sources import Sources
from grader.model.statuses import Status


class Judge:
    def __init__(self, cases):
        self.cases, self.passed = cases, []

    def failures(self, program, only=(), *, all_of_them=False):
        found = {}
        for call, expected in self.cases.items():
            (did,) = try_program(program, [Example(call, 5000, repr(expected))])
            if did.is_endless:
                found[call] = Outcome(Status.TIMEOUT, call=call)
            elif did.raised:
                found[call] = Outcome(Status.ERROR, call=call, got=f"raised {did.raised}")
            elif not did.has_passed:
                found[call] = Outcome(Status.FAILED, 0, "", "", call, repr(expected), did.shown)
        self.passed += [] if found else [program]
        return found if all_of_them else dict(list(found.items())[:1])

    def try_examples(self, programs, examples, stop_early):
        return [try_program(program, examples, stop_early) for program in programs]

    def choose(self, found, rivals):
        return found


def program(code, cells=None):
    files = {"work.py": dedent(code).lstrip("\n").encode()}
    return Sources(files, {"work.py": "work.py"}, {"work.py": cells} if cells else {})


def lines_found(sources, cases):
    judge = Judge(cases)
    found = find_fix(sources, judge.failures(sources), judge)
    assert judge.passed == ([found.sources] if found else [])
    return found and sorted(change.line for change in found.changes)


SUMS = {"f([1, 2, 4])": 7, "f([5])": 5, "f([])": 0, "f([3, -1])": 2}
VOWELS = {"f('a')": True, "f('e')": True, "f('x')": False}
LARGEST = {"f([1, 9, 4])": 9, "f([-5, -2])": -2, "f([3, 1])": 3}
POSITIVE = {"f([1, -2, 4])": 5, "f([-5])": 0, "f([-1, 3, 3])": 6}
GREETINGS = {"f('Ann')": "Hello, Ann", "f('Bo')": "Hello, Bo"}
MISTAKES = {
    "return in the loop": ("t = 0\nfor x in v:\n    t += x\n    return t", SUMS, [5]),
    "no return": ("t = 0\nfor x in v:\n    t += x", SUMS, [4]),
    "print": ("print(sum(v))", SUMS, [2]),
    "range": ("t = 0\nfor i in range(1, len(v)):\n    t += v[i]\nreturn t", SUMS, [3]),
    "no first value": ("for x in v:\n    t += x\nreturn t", SUMS, [3]),
    "misspelt twice": ("total = 0\nfor x in v:\n    total += y + 0 * y\nreturn total", SUMS, [4]),
    "endless": ("t = i = 0\nwhile i < len(v):\n    t += v[i]\ni += 1\nreturn t", SUMS, [5]),
    "no counting": ("t = i = 0\nwhile i < len(v):\n    t += v[i]\nreturn t", SUMS, [3]),
    "or": ("return v == 'a' or 'e'", VOWELS, [2]),
    "true": ("if v in 'ae':\n    return true\nreturn False", VOWELS, [3]),
    "import": ("return math.fsum(v)", SUMS, [2]),
    "import for a condition": ("if math.fsum(v):\n    return sum(v)\nreturn 0", SUMS, [2]),
    "neither": ("if v != 'a' or 'e':\n    return False\nreturn True", VOWELS, [2]),
    "sort gives None": ("v = v.sort()\nreturn v[-1]", LARGEST, [2]),
    "not called": ("v.sort\nreturn v[-1]", LARGEST, [2]),
    "two": ("m = v[0]\nfor x in v:\n    if x < m:\n        m = x\nprint(m)", LARGEST, [4, 6]),
    "another value": ("t = i = 0\nwhile i < len(v):\n    t += i\n    i += 1\nreturn t", SUMS, [4]),
    "no condition": ("t = 0\nfor x in v:\n    t += x\nreturn t", POSITIVE, [4]),
    "nothing found": (
        "for i in range(len(v)):\n    if v[i] < 0:\n        break\nreturn i",
        {"f([1, -2, 4])": 1, "f([5, 6])": 2, "f([])": 0, "f([3, -1])": 1},
        [4],
    ),
    "text": ("return 'Hello ' + v", GREETINGS, [2]),
    "no f": ("return 'Hello, {v}'", GREETINGS, [2]),
    "print returned": ("return print(sum(v))", SUMS, [2]),
    "compared, not assigned": ("t = 0\nfor x in v:\n    t == t + x\nreturn t", SUMS, [4]),
    "reset in the loop": ("for x in v:\n    t = 0\n    t += x\nreturn t", SUMS, [3]),
    "no list": ("for x in v:\n    found.append(x)\nreturn sum(found)", SUMS, [3]),
    "half a swap": ("v[0] = v[1]\nv[1] = v[0]\nreturn v", {"f([1, 2])": [2, 1]}, [2]),
    "a list for a tuple": ("return [v, v]", {"f(1)": (1, 1), "f(5)": (5, 5)}, [2]),
    "text with f": ("return f'Hello {v}'", GREETINGS, [2]),
    "nothing to work with": ("return 'no idea'", LARGEST, None),
}


@pytest.mark.parametrize("name", MISTAKES)
@pytest.mark.parametrize("indent", ["    ", "\t"])
def test_the_faulty_line_is_found(name, indent):
    body, cases, expected = MISTAKES[name]
    code = "def f(v):\n    " + body.replace("\n", "\n    ")
    assert lines_found(program(code.replace("    ", indent)), cases) == expected


def test_a_call_that_takes_many_lines_does_not_rule_out_the_fix():
    code = "def f(n):\n    t = 0\n    for _ in range(n):\n        t += 2\n    return t * (n > 4)\n"
    assert lines_found(program(code), {"f(4)": 8, "f(3)": 0, "f(1200)": 2400}) == [5]


def test_lines_are_those_of_the_original_after_an_edit_has_added_one():
    code = """
        def f(v):
            t = math.fsum(v)  # naïve
            # the result
            return -t
    """
    assert lines_found(program(code), SUMS) == [2, 4]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ('def f(v):\n    return v not in "ae"\n', 'def f(v):\n    return v in "ae"\n'),
        (
            "@functools.cache\ndef f(v):\n    return v in 'ae'\n",
            "import functools\n@functools.cache\ndef f(v):\n    return v in 'ae'\n",
        ),
    ],
)
def test_the_fix_changes_nothing_else(wrong, right):
    sources, judge = program(wrong), Judge(VOWELS)
    assert find_fix(sources, judge.failures(sources), judge).sources == program(right)


def test_an_edit_that_reveals_the_second_mistake_stays_the_most_promising():
    class OneCheck(Judge):
        def failures(self, program, only=(), *, all_of_them=False):
            return super().failures(program)

    code = "def f(v):\n    if v == 'x':\n        return 'false'\n    return 'true'\n"
    sources, judge = program(code), OneCheck({"f('x')": False, "f('a')": True})
    fixed = code.replace("'false'", "False").replace("'true'", "True")
    assert find_fix(sources, judge.failures(sources), judge).sources == program(fixed)


def test_a_broken_cell_is_skipped_and_later_cells_move_with_an_edit():
    code = "x = = 1\ndef g(v):\n    t = sum(v)\ndef f(v):\n    return g(v)\n"
    assert lines_found(program(code, [(1, 1), (2, 2), (4, 3)]), SUMS) == [3]


def test_right_answers_to_the_examples_are_not_enough():
    class Strict(Judge):
        def failures(self, program, only=(), *, all_of_them=False):
            return super().failures(program) or {"other": Outcome(Status.FAILED)}

    sources, judge = program("def f(v):\n    print(sum(v))"), Strict(SUMS)
    assert find_fix(sources, judge.failures(sources), judge) is None
    assert judge.passed


STATEMENTS = [
    "x = 'é' + y[1:2]; z = not x",
    "if a: b()\nelif c == []: d = f'{e}'\nelse: return",
    "for i in range(len(a)):\n    if i: continue\n    else:\n        a[i] += (1,\n  2)",
    "while (n := a.pop()) or 3:\n    try:\n        break\n    finally:\n        print(*a, **b)",
    "class C:\n    @property\n    def m():\n        yield lambda: [q for q in self.r]",
    "match a:\n    case [1, *_]:\n        del a[0]",
    "with a as b:\n    '''text\n  more'''\n    return max(k for k in b)",
]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=3))
def test_any_code_has_edits_that_name_one_of_its_lines(statements):
    code = "def f(a):\n" + "".join(f"    {line}\n" for s in statements for line in s.split("\n"))
    start = Candidate(program(code))
    edits = edits_of(start.sources)
    assert edits
    for changed in map(start.edited, edits):
        assert 1 <= changed.changes[0].line <= code.count("\n")
        assert changed.sources.files["work.py"].decode().startswith("def f(a):")
