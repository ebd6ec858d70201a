"""The warnings of `grade verify` about checks that can be fooled, that vary or that never run."""

import pytest
from support import grade, lines_with
from support.verifying import HIDDEN, IMPORTS, RIGHT, STUB, add_exercise, findings, items

from grader.authoring.verify.reading import text_run_as_code, uncollected_checks
from grader.model.course import load_course


def check(body, top=""):
    return {"hidden/test_more.py": f"{IMPORTS}{top}\ndef test_it():\n    {body}\n"}


GATED = "@pytest.mark.requires('test_two')"
RAISES = {"work.py": "def double(n):\n    raise NotImplementedError\n"}
BOX = {
    "work.py": f"{STUB}class Box:\n    pass\n",
    "+work.py": f"{RIGHT}class Box:\n    def size(self):\n        return 3\n",
}
UNITTEST = """
    import unittest
    from work import double

    class TestIt(unittest.TestCase):
        def test_it(self):
            self.assertAlmostEqual(double(3), 6)
"""
WEAK = {
    "near": (check("assert abs(double(3) - 6) < 0.01"), "pytest.approx"),
    "almost": ({"hidden/test_more.py": UNITTEST}, "pytest.approx"),
    "between": (check("assert 5 < double(3) < 7"), "float(result)"),
    "gated": (check("assert 5 < double(3) < 7", GATED), "float(result)"),
    "member": (check("assert 'aa' in double('a')"), "in list(result)"),
    "truth": (check("assert double(3)"), "result is True"),
    "two-results": (check("assert double(3) == double(3.0)", GATED), "first == second == 3"),
    "no-result": (check("double(3)") | RAISES, "requires"),
    "method": (check("assert Box().size() > 2", "from work import Box") | BOX, "float(result)"),
    "empty-stub": (check("assert double(3) > 5") | {"work.py": ""}, "float(result)"),
    "clock": (check("assert double(n := time.time_ns()) == 2 * n", "import time"), "calls double("),
}
SOUND = {
    "approx": check("assert double(3) == pytest.approx(6, abs=0.01)"),
    "float": check("assert 5 < float(double(3)) < 7"),
    "list": check("assert 1 in list(double([1]))"),
    "waits": check("items = [1]; double(items); assert items == [1]", GATED),
    "weightless": check("assert double(3) > 5", "@pytest.mark.weight(0)"),
    "direct": check("assert double(3) > 5") | {"settings": "direct = true"},
    "seeded": check("assert double(n := random.random()) == 2 * n", "import random"),
    "addresses": check("assert double([o := object()]) == [o, o]"),
    "folders": {
        "hidden/test_more.py": f"{IMPORTS}def test_it(tmp_path):\n"
        "    assert double([tmp_path]) == [tmp_path] * 2\n"
    },
}
UNSEEDED = check(
    "assert double(1) == 2\n    assert double(n := Random().random()) == 2 * n",
    "from random import Random",
)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root = tmp_path_factory.mktemp("weak")
    weak = {name: changes for name, (changes, _) in WEAK.items()}
    for name, changes in (weak | SOUND | {"unseeded": UNSEEDED}).items():
        add_exercise(root, name, changes)
    done = grade("verify", cwd=root)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", WEAK)
def test_a_weak_check_is_named_with_what_to_write(report, name):
    [text] = findings(report, "Warnings:", name)
    assert "::test_it" in text and WEAK[name][1] in text and "test_two" not in text


@pytest.mark.slow
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_check_gets_no_warning(report, name):
    assert [text for each, text in items(report) if each == name] == []


@pytest.mark.slow
def test_a_generator_with_no_seed_is_found_after_the_first_call(report):
    [text] = findings(report, "Warnings:", "unseeded")
    assert lines_with(text, "test_more.py line 6", "`Random()`", "seed")


def read(step, root, changes):
    add_exercise(root, "task", changes)
    return [finding.details for finding in step(load_course(root).exercise("task"))]


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        (check("eval(double('1'))"), "test_more.py line 5: eval(double('1'))"),
        (check("exec(repr(double(1)))"), "line 5: exec("),
        (check("eval(str(double(1)))"), "line 5: eval(str("),
        (check("list(map(eval, double(['1'])))"), "line 5: eval"),
        (check("builtins.exec(double('1'))", "import builtins"), "line 5: builtins.exec("),
        (check("run(double('1'))", "from builtins import exec as run"), "line 5: run("),
        (check("pass", "import oracle") | {"hidden/oracle.py": "f = eval"}, "oracle.py line 1"),
        (check("pass", "from a.b import f") | {"../_shared/a/b.py": "f = eval"}, "b.py line 1"),
        (check("exec(open('work.py').read())"), "line 5: exec(open("),
        (check("eval(f'1 + {double(1)!r}')"), "line 5: eval(f"),
        ({"conftest.py": "f = eval"}, "conftest.py line 1"),
    ],
)
def test_text_that_is_run_as_code_is_found(tmp_path, changes, place):
    [details] = read(text_run_as_code, tmp_path, changes)
    assert place in details


@pytest.mark.parametrize(
    "changes",
    [
        check("assert eval(repr(double(1))) == 2"),
        check("assert eval(f'{double(1)!r}', {}) == eval('2')"),
        check(
            "exec(compile(read_source('work.py'), '', 'exec'))", "from grader import read_source"
        ),
        check("double(1).eval()  # eval(text)"),
        check("assert eval(str(2)) == 2", "from work import eval"),
        check("eval(double('1'))") | {"settings": "direct = ['hidden']"},
        {"work.py": "double = eval", "demo.py": "eval(input())"},
    ],
)
def test_other_uses_of_eval_are_left_alone(tmp_path, changes):
    assert read(text_run_as_code, tmp_path, changes) == []


@pytest.mark.parametrize(
    "file",
    [
        "hidden/tests.py",
        "hidden/Test_more.py.txt",
        "hidden/deep/checks.py",
        "more.py",
        "test_a.dialogue.txt",
        "hidden/more.dialogue",
    ],
)
def test_checks_that_never_run_are_found(tmp_path, file):
    assert read(uncollected_checks, tmp_path, {file: HIDDEN}) == [f"exercises/task/{file}"]


def test_checks_that_another_file_imports_do_run(tmp_path):
    changes = {"hidden/common.py": HIDDEN, "hidden/test_more.py": "from common import *"}
    assert read(uncollected_checks, tmp_path, changes) == []
