"""[rules] are judged on the syntax tree: aliases count, and the student's own names do not."""

import json
from textwrap import dedent

import pytest
from support import checks_of, grade, grade_json, make_course, write_files

from grader.grading.job import Grading
from grader.grading.source_checks import add_rules_check
from grader.model.course import Exercise, load_course
from grader.model.rules import Rules
from grader.model.sources import Sources


def keeps(code, helper=None, **rules):
    files = {"work.py": dedent(code).encode()} | ({"helper.py": helper.encode()} if helper else {})
    grading = Grading(Exercise("task", ".", "A task"), Sources(files, {"work.py": "work.py"}))
    add_rules_check(grading, Rules(**{key: (entry,) for key, entry in rules.items()}))
    return not grading.failures()


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("sorted", "def f(x): return sorted(x)"),
        ("sorted()", "s = sorted"),
        ("sorted", "sorted = sorted"),
        ("sorted", "def f(x, sorted=sorted): return sorted(x)"),
        ("sorted", "def g(sorted): pass\ndef f(x): return list(map(sorted, x))"),
        ("sorted", "class A:\n def sorted(self): return sorted(self.items)"),
        ("sorted", "def f(x): return f'{sorted(x)}'"),
        ("sorted", "from builtins import sorted as s\ns([])"),
        ("sorted", "import builtins as b\nc = b\nc.sorted([])"),
        ("sorted", "__builtins__['sorted']([])"),
        ("sorted", "def f(x):\n global sorted\n return sorted(x)"),
        (".sort", "def f(x): x.sort()"),
        ("list.sort", "s = list.sort"),
        (".sort", "def f(x): getattr(x, 'sort')()"),
        (".sort", "class A:\n def sort(self): self.items.sort()"),
        (".sort", "class A(list):\n def order(self): self.sort()"),
        ("import heapq", "def f():\n import heapq as h"),
        ("import heapq", "from heapq import *"),
        ("import os", "import os.path"),
        ("import os.path", "from os import path"),
        ("import heapq", "h = __import__('heapq')"),
        ("import heapq", "from importlib import import_module as load\nload('heapq')"),
        ("import *", "import math"),
        ("math.sqrt", "from math import sqrt as root\nroot(4)"),
        ("math.sqrt", "from math import *\nsqrt(4)"),
        ("while", "while False: pass"),
        ("for", "[x for x in ()]"),
        ("in", "1 not in ()"),
        ("else", "if a: pass\nelif b: pass\nelse: pass"),
        ("else", "if a: pass\nelse:\n if b: pass"),
        ("else", "try: pass\nexcept E: pass\nelse: pass\nfinally: pass"),
        ("finally", "try: pass\nexcept* E: pass\nelse: pass\nfinally: pass"),
        ("if", "match a:\n case 1 if b: pass"),
        ("None", "match a:\n case None: pass"),
        ("recursion", "def f(n): return f(n - 1)"),
        ("recursion", "def f(n): return g(n)\ndef g(n): return list(map(f, n))"),
        ("recursion", "f = lambda n: f(n)"),
        ("recursion", "def f(n):\n def go(k): return go(k)\n return go(n)"),
        ("recursion", "class A:\n def size(self): return self.size()"),
    ],
)
def test_a_use_breaks_a_ban_and_meets_a_requirement(rule, code):
    assert (keeps(code, forbid=rule), keeps(code, require=rule)) == (False, True)


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("sorted", "# sorted(x)\n'sorted(x)'"),
        ("sorted", "def f(x):\n sorted = []\n return sorted"),
        ("sorted", "def f(x): return sorted(x)\ndef sorted(x): return x"),
        ("sorted", "def f(sorted):\n return lambda: [sorted for _ in ()]"),
        ("sorted", "def f(x): return g(sorted=x.sorted)"),
        ("max", "max = 0\nprint(max, [max for max in ()])"),
        ("list", "def f(x: list) -> list: return x"),
        (".sort", "def sort(x): return x\nsort([])"),
        (".sort", "class A:\n def sort(self): pass\n def f(self): self.sort()\na = A()\na.sort()"),
        ("import heapq", "heapq = 'import heapq'"),
        ("import *", "from __future__ import annotations"),
        ("math.sqrt", "import math\ndef sqrt(x): return math.floor(x)\nsqrt(4)"),
        ("while", "'while'"),
        ("in", "for x in (): pass"),
        ("else", "if a: pass\nelif b: pass\nelif c: pass"),
        ("recursion", "def f(n): return g(n)\ndef g(n): return n"),
        ("recursion", "def total(xs):\n total = 0\n return total"),
    ],
)
def test_what_only_looks_like_a_use_is_none(rule, code):
    assert (keeps(code, forbid=rule), keeps(code, require=rule)) == (True, False)


def test_a_doubtful_call_is_read_in_the_students_favour():
    code = "class A:\n def append(self, x): self.items.append(x)"
    assert keeps(code, forbid="recursion") and keeps(code, require="recursion")


@pytest.mark.parametrize(
    "code",
    [
        "def f(a, b):\n" + " a = b; b = a\n" * 50,
        "f = " + "lambda: " * 1200 + "f",
        "a" + ".b" * 2000,
    ],
    ids=["swaps", "lambdas", "attributes"],
)
def test_tangled_code_is_still_read(code):
    assert not keeps("", f"{code}\nsorted([])", forbid="sorted")


def test_a_helper_module_is_judged_too():
    assert not keeps("import helper", "def f(x): return sorted(x)", forbid="sorted")


@pytest.mark.parametrize("rule", ["sorted", ".sort", "import *"])
def test_a_helpers_own_names_are_the_students(rule):
    code = "import helper\nfrom helper import *\nsorted(helper.sort([]))"
    assert keeps(code, "def sort(x): pass\ndef sorted(x): pass", forbid=rule)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('forbid = ["sort"]', '".sort"'),
        ('forbid = ["heapq"]', '"import heapq"'),
        ('require = ["recusion"]', '"recursion"'),
        ('forbid = ["for"]\nrequire = ["for"]', "both forbids and requires"),
        ("penalty = 101", "from 0 to 100"),
    ],
)
def test_a_rule_that_is_not_understood_is_a_course_fault(tmp_path, table, said):
    assert said in load_course(make_course(tmp_path, {}, f"[rules]\n{table}")).exercises[0].fault


CHECK = {"test_it.py": "import work\ndef test_it(): assert work.order([2, 1]) == [1, 2]"}
RULES = '[rules]\nforbid = ["sorted"]\npenalty = 25'
SHORTCUT = "def order(items):\n    return sorted(items)\n"


@pytest.mark.slow
def test_the_student_sees_the_rule_the_line_and_the_cost(tmp_path):
    course, work = make_course(tmp_path, CHECK, RULES), tmp_path / "work"
    write_files(work, {"work.py": SHORTCUT})
    done = grade("run", "--course", course, "--submission", work)
    assert done.returncode == 1
    for words in ("does not allow `sorted`", "work.py line 2", "costs 25%", "Total: 7.5/10"):
        assert words in done.stdout


@pytest.mark.slow
def test_a_broken_cell_hides_no_other_cell_of_a_notebook(tmp_path):
    cells = [{"cell_type": "code", "source": code} for code in ("x = (", SHORTCUT)]
    work = write_files(tmp_path / "work", {"work.ipynb": json.dumps({"cells": cells})})
    report = grade_json("--course", make_course(tmp_path, CHECK, RULES), "--submission", work)
    assert "work.ipynb cell 2, line 2" in checks_of(report)["rules"]["message"]


@pytest.mark.slow
def test_verify_finds_a_reference_that_breaks_a_rule(tmp_path):
    write_files(make_course(tmp_path, CHECK, RULES), {"solutions/task/work.py": SHORTCUT})
    done = grade("verify", "--course", tmp_path)
    assert done.returncode == 1 and "does not allow `sorted`" in done.stdout
