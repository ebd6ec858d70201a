import shutil
import subprocess
import sys

import pytest
from support import ROOT, environment, grade, make_course, write_files

pytestmark = pytest.mark.slow

CHECKS = """
    import os
    import pytest
    from {name} import NAME
    from same import NAME as GIVEN
    from uses_same import NAME as THROUGH_SHARED

    @pytest.mark.weight(2)
    def test_own_modules(everywhere, own, from_plugin):
        import same
        assert NAME == GIVEN == THROUGH_SHARED == same.NAME == own == "{name}"
        assert everywhere and from_plugin

    @pytest.mark.parametrize("time", [1, 2])
    def test_fresh_folder(time):
        assert open("data.txt").read() == "{name}"
        assert not os.path.exists("made.txt")
        open("made.txt", "w").close()
"""


def fixture_source(name, value):
    return f"import pytest\n@pytest.fixture\ndef {name}():\n    return {value}\n"


def plain_pytest(*args, cwd):
    command = [sys.executable, "-m", "pytest", "-q", "--strict-markers", *args]
    done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two exercises with the same file names, each with a module named like its folder."""
    root = tmp_path_factory.mktemp("twins")
    for name in ("one", "two"):
        files = {
            f"{name}.py": f'NAME = "{name}"',
            "same.py": f'NAME = "{name}"',
            "data.txt": name,
            "test_examples.py": CHECKS.format(name=name),
            "conftest.py": f'from same import NAME\npytest_plugins = ["{name}_plugin"]\n'
            + fixture_source("own", "NAME"),
            f"{name}_plugin.py": fixture_source("from_plugin", "True"),
        }
        make_course(root, files, 'given = ["same.py", "data.txt"]', name, [f"{name}.py"])
    shared = {
        "conftest.py": 'pytest_plugins = ["common"]',
        "_shared/common.py": fixture_source("everywhere", "True"),
        "_shared/uses_same.py": "from same import NAME",
    }
    write_files(root / "exercises", shared)
    grade("start", "work", cwd=root)
    return root / "work"


@pytest.mark.parametrize(
    ("folder", "args", "passed"),
    [
        (".", [], 6),
        ("two", [], 3),
        (".", ["two/test_examples.py::test_own_modules", "one"], 4),
    ],
)
def test_each_exercise_gets_its_own_modules_fixtures_and_files(twins, folder, args, passed):
    output = plain_pytest(*args, cwd=twins / folder)
    assert f"\n{passed} passed in " in output, output


def test_the_bundled_course_fails_with_its_stubs_and_passes_with_its_answers(tmp_path):
    grade("start", tmp_path)
    assert " failed" in plain_pytest(cwd=tmp_path / "ttt-board")
    for answer in ROOT.glob("solutions/*/*.py"):
        shutil.copy(answer, tmp_path / answer.parent.name)
    output = plain_pytest(cwd=tmp_path)
    assert output.splitlines()[-1].split()[1:3] == ["passed", "in"], output
