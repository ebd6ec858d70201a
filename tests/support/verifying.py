"""Small courses for `grade verify`, and a reader for its report."""

import re

from support import make_course, numbers_in, write_files

STUB = "def double(n):\n    pass\n"
RIGHT = "def double(n):\n    return n * 2\n"
SQUARES = "def double(n):\n    return n * n\n"
IMPORTS = "import pytest\nfrom work import double\n"
VISIBLE = f"{IMPORTS}def test_two():\n    assert double(2) == 4\n"
HIDDEN = f"{IMPORTS}def test_three():\n    assert double(3) == 6\n"


def add_exercise(root, name, changes):
    """Add a sound exercise, with changes.

    A path that starts with "+" is in solutions/, and None removes a file.
    """
    files = {"work.py": STUB, "test_examples.py": VISIBLE, "hidden/test_more.py": HIDDEN}
    files = {
        p: text for p, text in (files | {"+work.py": RIGHT} | changes).items() if text is not None
    }
    settings = files.pop("settings", "")
    make_course(root, {p: text for p, text in files.items() if p[0] != "+"}, settings, name)
    write_files(root / "solutions" / name, {p[1:]: files[p] for p in files if p[0] == "+"})


def rows(output):
    """Return each exercise's verdict, and the numbers in its row of the table."""
    found = re.findall(r"(?m)^(ok|FAILED) +(\S+)(.*)", output)
    return {name: (verdict, numbers_in(facts)) for verdict, name, facts in found}


def items(output):
    """Return the exercise and the text of each numbered finding."""
    return re.findall(r"(?m)^ ?\d+\. ([\w-]+): (.*(?:\n+ {6}.*)*)", output)


def findings(output, heading, name):
    """Return the texts that are listed for one exercise under a heading such as "To fix:"."""
    section = re.split(r"(?m)^(?:Warnings|To fix):$", output.partition(f"\n{heading}\n")[2])[0]
    return [text for each, text in items(section) if each == name]
