import shutil

import pytest
from support import grade, write_files

COURSE = {
    "exercises/course.toml": """
        format = 1
        title = "Sums"
        order = ["double", "halve"]
        [limits]
        cpu_seconds = 600
    """,
    "exercises/_shared/samples.py": "SMALL = 2\n",
    "exercises/_shared/hidden/oracle.py": "LARGE = 50  # TOP-SECRET\n",
    "exercises/double/exercise.toml": """
        title = "Twice as much"
        files = ["double.py"]
        given = ["tools.py"]
        hints = ["Think of adding.", "Add n to itself."]
    """,
    "exercises/double/README.md": "# Doubling\n\nWrite **double** for <any> `n`.\n",
    "exercises/double/double.py": "def double(n):\n    raise NotImplementedError\n",
    "exercises/double/tools.py": 'OWNER = "double"\n',
    "exercises/double/test_examples.py": '''
        from double import double
        from samples import SMALL

        def test_small():
            """Two doubles to four"""
            assert double(SMALL) == 4

        def test_three():
            """Three doubles to six"""
            assert double(3) == 6
    ''',
    "exercises/double/hidden/test_more.py": """
        from double import double
        from oracle import LARGE

        def test_large():  # TOP-SECRET
            assert double(LARGE) == 100
    """,
    "exercises/double/demo.py": """
        import sys
        from double import double
        from samples import SMALL
        from tools import OWNER

        print(OWNER, SMALL, sys.argv[1:])
        while number := input("Number? "):
            print("Twice that is", double(int(number)) + 0)
    """,
    "exercises/halve/exercise.toml": 'title = "Half as much"\nfiles = ["halve.py"]\n',
    "exercises/halve/halve.py": "def halve(n):\n    pass\n",
    "exercises/halve/test_examples.py": """
        from halve import halve

        def test_halves():
            assert halve(4) == 2
    """,
    "solutions/double/double.py": "def double(n):\n    return 2 * n  # TOP-SECRET\n",
    "solutions/double/wrong/squares.py": """
        # caught-by: test_three
        # advice: Doubling is not squaring.
        def double(n):
            return n * n
    """,
}


@pytest.fixture(scope="session")
def started_once(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("sums"), COURSE)
    assert grade("start", "work", cwd=root).returncode == 0
    return root


@pytest.fixture
def course(started_once, tmp_path):
    """A small course. Its workspace lies inside it, so that the two can be moved together."""
    return shutil.copytree(started_once, tmp_path / "a cöurse")


@pytest.fixture
def workspace(course):
    return course / "work"
