import ast
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import grade, make_course, write_files
from support.verifying import findings, rows

from grader.authoring.verify.mutants import equivalent_lines, mutants


def changed_lines(code):
    return {mutant.code.split("\n")[mutant.line - 1].strip() for mutant in mutants(code)}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x = a < b", {"x = a <= b", "x = a >= b"}),
        ("x = a == b in c", {"x = a != b in c", "x = a == b not in c"}),
        ("x = 5", {"x = 6", "x = 4"}),
        ("x = True, 'a', None", {"x = False, 'a', None", "x = True, 'a?', None"}),
        ("x = f'{a}!'", {"x = f'{a}!?'"}),
        ("x += a", {"x -= a"}),
        ("x = a ** b ** c", {"x = a * b ** c", "x = a ** (b * c)"}),
        ("x = a and not b", {"x = a or not b", "x = a and b"}),
        ("x = 0 .real", {"x = 1 .real", "x = (-1) .real"}),
        ("é = max(ü)  # kept", {"é = min(ü)  # kept"}),
        ("if a:\n    b\nelif c:\n    d", {"if True:", "if False:", "elif True:", "elif False:"}),
        ("while a:\n    break", {"while False:", "continue"}),
        ("def f():\n    return a", {"return None"}),
        ("def f():\n    return None", {"return 0"}),
        ("print('Total:', a + b, end='')", {"print('Total:', a - b, end='')"}),
    ],
)
def test_the_changes_that_are_made(code, expected):
    assert changed_lines(code) == expected


def test_what_no_check_should_depend_on_is_left_alone():
    code = '''
"""A docstring."""
from typing import Literal, TypeVar
T = TypeVar("T")
Mark = Literal["X"] | None
def f(a: "int | None") -> Literal[1]:
    """Another."""
    assert a > 0, "positive"
    input(f"Move {a + 1}: ")
    raise ValueError(f"{a} is " + "bad")
if __name__ == "__main__":
    print(f(1 + 2))
'''
    assert mutants(code) == []


def test_an_equivalent_comment_needs_a_reason():
    code = "a = 1  # equivalent: why\nb = 1  # equivalent:\nc = '# equivalent: text'\n"
    assert equivalent_lines(code) == {1}


expressions = st.recursive(
    st.sampled_from(["a", "0", "1.5", "'é\u2028\x0c'", "True", "f'{a}'"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["{} + {}", "({} ** {})", "({}\n < {})", "(not {} or {})", "(-{} if {} else a)"]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)


@given(expressions)
def test_every_mutant_compiles_and_is_different(expression):
    code = f"before\nx = {expression}\nafter\n"
    found = mutants(code)
    shapes = {ast.dump(ast.parse(each)) for each in (code, *(mutant.code for mutant in found))}
    assert len(shapes) == len(found) + 1
    assert bool(found) == (expression != "a")
    for mutant in found:
        assert mutant.code.startswith("before\nx = ")
        assert mutant.code.endswith("\nafter\n")


ADULT = "def is_adult(age):\n    return age >= 18{}\n"
WEAK = "from work import is_adult\ndef test_it():\n    assert is_adult(5) == False\n"
WEAK += "    assert is_adult(40) == True\n"
STRONG = f"{WEAK}    assert (is_adult(17), is_adult(18)) == (False, True)\n"


def add(root, name, reference, check, settings=""):
    make_course(root, {"test_it.py": check}, settings, name)
    write_files(root / "solutions" / name, {"work.py": reference})


@pytest.mark.slow
def test_survivors_are_shown_as_diffs(tmp_path):
    add(tmp_path, "weak", ADULT.format("  # equivalent:"), WEAK)
    add(tmp_path, "unsound", ADULT.format(" + 30"), WEAK)
    done = grade("verify", "--mutate", cwd=tmp_path)
    assert rows(done.stdout) == {
        "weak": ("FAILED", [1, 0, 0, 10, 2, 5]),
        "unsound": ("FAILED", [1, 0, 0, 10]),  # no mutant is tried
    }
    faults = findings(done.stdout, "To fix:", "weak")
    assert [text.partition(":")[0] for text in faults] == ["solutions/weak/work.py line 2"] * 3
    assert done.stdout.count("-    return age >= 18") == 3
    for survivor in ("age > 18", "age >= 17", "age >= 19"):
        assert f"+    return {survivor}" in done.stdout
    assert done.returncode == 1


@pytest.mark.slow
def test_strong_checks_equivalent_lines_opting_out_and_endless_mutants_pass(tmp_path):
    add(tmp_path, "strong", ADULT.format(""), STRONG)
    add(tmp_path, "declared", ADULT.format("  # equivalent: nobody is near 18"), WEAK)
    add(tmp_path, "needless", ADULT.format("  # equivalent: not so"), STRONG)
    add(tmp_path, "scored", ADULT.format(""), WEAK, "mutate = false")
    loop = "def count(n):\n    i = 0\n    while i != n:\n        i += 1\n    return i\n"
    check = "from work import count\ndef test_it():\n    assert count(3) == 3\n"
    add(tmp_path, "loops", loop.replace("i = 0", "i = int()"), check, "limits.cpu_seconds = 0.2")
    done = grade("verify", "--mutate", cwd=tmp_path)
    # The first four numbers are about the known answers. Then come: caught, all, equivalent.
    assert {name: numbers[4:] for name, (_, numbers) in rows(done.stdout).items()} == {
        "loops": [6, 6],
        "declared": [2, 5, 3],
        "needless": [5, 5],
        "scored": [],
        "strong": [5, 5],
    }
    assert "mutate = false" in done.stdout
    [warning] = findings(done.stdout, "Warnings:", "needless")
    assert "solutions/needless/work.py line 2" in warning and "`# equivalent:`" in warning
    assert done.returncode == 0


@pytest.mark.slow
def test_the_proposed_checks_catch_all_survivors_but_the_equivalent_one(tmp_path):
    check = "from work import fee\ndef test_it():\n    assert (fee(2), fee(40)) == (5, 20)\n"
    reference = "def fee(age):\n    if age >= 18:\n        return 20\n    return 5 ** 1\n"
    add(tmp_path, "weak", reference, check)
    survivors = findings(grade("verify", "--mutate", cwd=tmp_path).stdout, "To fix:", "weak")
    checks = [dedent(each[each.index("      from") :]) for each in survivors if "assert" in each]
    assert (len(survivors), len(checks)) == (4, 3)
    write_files(tmp_path / "exercises/weak", {f"test_{n}.py": c for n, c in enumerate(checks)})
    (left,) = findings(grade("verify", "--mutate", cwd=tmp_path).stdout, "To fix:", "weak")
    assert "5 * 1" in left and "may be equivalent" in left
