"""`grade verify` compares guarded checks with plain pytest, and `--fix` writes the setting."""

import re
import tomllib
from types import SimpleNamespace

import pytest
from support import grade, lines_with
from support.verifying import IMPORTS, RIGHT, STUB, add_exercise, findings, items

from grader.authoring.verify.direct_setting import add_direct

MORE = "hidden/test_more.py"
GENERATOR = "def count():\n    yield 1\n"
LAZY = f"import types\nfrom work import count\n{IMPORTS}"
ALWAYS_EQUAL = "class A:\n    __eq__ = lambda *_: True\ndouble = lambda n: A()\n"
OWN_EQ = "class A:\n    __eq__ = lambda _, other: other == [1]\n"
PICKLES = f"""import pickle
from work import A
{IMPORTS}
@pytest.mark.requires("test_own")
def test_it():
    assert pickle.loads(pickle.dumps(A())) == [1]
"""
# By exercise: what differs from a sound one, and what the fault must say.
NEEDS_DIRECT = {
    "right-fails": (
        {
            "+work.py": RIGHT + GENERATOR,
            MORE: f"{LAZY}def test_it():\n    assert type(count()) is types.GeneratorType\n",
        },
        f"{MORE}::test_it, on solutions/right-fails/work.py",
    ),
    "other-right-fails": (
        {
            "+work.py": f"{RIGHT}A = lambda: [1]\n",
            "+right/own.py": RIGHT + OWN_EQ,
            MORE: "from work import A\ndef test_it():\n    assert A() == [1]\n",
        },
        f"{MORE}::test_it, on solutions/other-right-fails/right/own.py",
    ),
    "collection": (
        {MORE: f"{IMPORTS}SIX = double(3)\ndef test_it():\n    assert SIX == 6\n"},
        f"{MORE} cannot be loaded as a file of guarded checks",
    ),
}
OTHERS = {
    "wrong-passes": {
        "+work.py": f"{RIGHT}count = lambda: [1]\n",
        "+wrong/lazy.py": RIGHT + GENERATOR,
        MORE: f"{LAZY}def test_it():\n    assert type(count()) is not types.GeneratorType\n"
        "    assert list(count()) == [1]\n",
    },
    "unblocked": {
        "+work.py": RIGHT + OWN_EQ,
        "test_own.py": "from work import A\ndef test_own():\n    assert A() == [1]\n",
        MORE: PICKLES,
    },
    "rigged": {"+wrong/a.py": f"# caught-by: test_two\n{ALWAYS_EQUAL}"},
    "perhaps-rigged": {"+wrong/a.py": ALWAYS_EQUAL},
    "starts-a-program": {
        MORE: f"{IMPORTS}def test_it():\n    __import__('subprocess').run(['true'])\n"
        "    assert double(3) == 6\n"
    },
    "slow-check": {
        MORE: f"""{IMPORTS}
@pytest.mark.cpu_seconds(0.2)
def test_it():
    assert double(3) == 6
    for _ in range(20_000_000):
        pass
"""
    },
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("both-ways")
    for name, changes in ({n: c for n, (c, _) in NEEDS_DIRECT.items()} | OTHERS).items():
        add_exercise(root, name, {"work.py": STUB} | changes)

    def settings():
        files = root.glob("exercises/*/exercise.toml")
        return {f.parent.name: tomllib.loads(f.read_text()).get("direct") for f in files}

    first, unfixed = grade("verify", cwd=root), settings()
    fixed = grade("verify", "--fix", cwd=root)
    return SimpleNamespace(root=root, first=first, unfixed=unfixed, fixed=fixed, direct=settings())


@pytest.mark.slow
class TestBothWays:
    @pytest.mark.parametrize("name", NEEDS_DIRECT)
    def test_a_disagreement_is_one_fault_that_names_the_setting(self, runs, name):
        [text] = findings(runs.first.stdout, "To fix:", name)
        assert NEEDS_DIRECT[name][1] in text and f'`direct = ["{MORE}"]`' in text

    def test_nothing_is_written_unless_that_is_asked_for(self, runs):
        assert set(runs.unfixed.values()) == {None}

    def test_only_the_files_that_need_it_become_direct(self, runs):
        expected = dict.fromkeys(OTHERS) | {name: [MORE] for name in NEEDS_DIRECT}
        assert runs.direct == expected | {"unblocked": ["test_own.py", MORE]}

    def test_the_fixed_course_verifies(self, runs):
        assert (runs.first.returncode, runs.fixed.returncode) == (1, 0), runs.fixed.stdout

    def test_the_share_of_direct_checks_is_shown(self, runs):
        assert lines_with(runs.fixed.stdout, "24%", "21.67/90", "direct")
        assert re.search(r"(?m)^ok +collection .*, 50% direct$", runs.fixed.stdout)

    @pytest.mark.parametrize(
        ("name", "heading", "said"),
        [
            ("rigged", "Notes:", "Keep them guarded"),
            ("wrong-passes", "Notes:", "only in their second run"),
            ("perhaps-rigged", "Warnings:", "rigged on purpose"),
            ("starts-a-program", "Warnings:", "keep its file guarded"),
        ],
    )
    def test_direct_is_not_advised_where_it_would_do_harm(self, runs, name, heading, said):
        [text] = findings(runs.first.stdout, heading, name)
        assert said in text and "--fix" not in text

    def test_the_checks_own_time_is_no_disagreement(self, runs):
        assert "slow-check" not in dict(items(runs.first.stdout))

    def test_direct_checks_catch_mutants(self, runs):
        done = grade("verify", "right-fails", "--mutate", cwd=runs.root)
        assert "-    yield 1\n      +    yield 2" in done.stdout
        assert "4 of 6 mutants caught" in done.stdout


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("points = 5  # café\n", 'points = 5  # café\ndirect = ["b.py"]\n'),
        ("points = 5", 'points = 5\ndirect = ["b.py"]\n'),
        ("direct = false  # why\n", 'direct = ["b.py"]  # why\n'),
        ("direct = ['a.py']  # why\n", "direct = ['a.py', \"b.py\"]  # why\n"),
        (
            'direct = [\n  "a.py",  # why\n]\n',
            'direct = [\n  "a.py",  # why\n  "b.py",\n]\n',
        ),
        (
            "points = 5\n\n# Slow.\n[limits]\ncpu_seconds = 9\n",
            'points = 5\ndirect = ["b.py"]\n\n# Slow.\n[limits]\ncpu_seconds = 9\n',
        ),
    ],
)
def test_writing_the_setting_changes_nothing_else(tmp_path, before, after, encoding, line_end):
    path = tmp_path / "exercise.toml"
    path.write_text(before, encoding, newline=line_end)
    add_direct(path, ["b.py"])
    expected = after.replace("\n", line_end if "\n" in before else "\n")
    assert path.read_bytes() == expected.encode(encoding)


def test_a_settings_file_that_is_a_link_stays_one(tmp_path):
    (tmp_path / "real.toml").write_text("points = 5\n")
    (tmp_path / "exercise.toml").symlink_to("real.toml")
    add_direct(tmp_path / "exercise.toml", ["b.py"])
    assert "b.py" in (tmp_path / "real.toml").read_text()
