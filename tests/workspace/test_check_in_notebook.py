"""`grader.check`, in a real Jupyter kernel."""

import nbformat
import pytest
from nbclient import NotebookClient
from support import grade, make_course
from support.notebooks import notebook

pytestmark = pytest.mark.slow

FILES = {
    "hw.ipynb": notebook("def double(n): ...", "total = ..."),
    "test_q1.py": """
        import pytest, hw
        from hw import double
        def test_two():
            "Two is doubled"
            assert double(2) == 4
        @pytest.mark.requires("test_two")
        def test_uses_the_factor(monkeypatch):
            monkeypatch.setattr(hw, "FACTOR", 3)
            assert double(2) == 6
    """,
    "test_q10.py": "from hw import total\ndef test_total():\n    assert total.real == 5",
    "test_q11.py": """
        from grader import map_calls, read_source, run_script
        from hw import double
        def test_many():
            assert "double" in read_source("hw.ipynb") and "double" in read_source("hw.py")
            assert run_script("hello.py", stdin="you") == ("Hello, you\\n", 0)
            for n, got in enumerate(map_calls(double, range(3))):
                assert got == 2 * n
    """,
    "hello.py": "print('Hello,', input())",
    "hidden/test_q2.py": "import hw\ndef test_secret():\n    assert hw.total",
}
STATE = "os.getcwd(), sys.path[:], dict(os.environ), random.getstate(), sys.stdout, __name__"
CELLS = {
    "start": "from grader import check\nimport os, random, sys",
    "missing": "check('q1')",
    "wrong": "def double(n):\n    print('<b>')\n    return n + 3\ncheck('q1')",
    "raises": "def double(n):\n    return n[0]\ncheck('two')",
    "many": "def double(n):\n    return n * n\ncheck('many')",
    "unfilled": "total = ...\ncheck('q10')",
    "stopped": "import time\ndef double(n):\n    time.sleep(999)\ncheck()",
    "right": "FACTOR = 2\ndef double(n):\n    return n * FACTOR\ncheck('q1')",
    "hidden": "check('q2')",
    "state": f"total = 5\nbefore = {STATE}\ncheck()\nprint(before == ({STATE}), FACTOR)",
    "elsewhere": "os.chdir('../..')\ncheck()",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    make_course(folder / "course", FILES, student_files=["hw.ipynb", "hello.py"])
    grade("start", folder / "work", "--course", folder / "course")
    document = nbformat.reads(notebook(*CELLS.values()).decode(), 4)
    NotebookClient(document, resources={"metadata": {"path": folder / "work/task"}}).execute()
    return {name: cell.outputs for name, cell in zip(CELLS, document.cells[1:], strict=True)}


def text_of(outputs):
    return "\n".join(each.get("text") or each.data["text/plain"] for each in outputs)


@pytest.mark.parametrize(
    ("cell", "phrases"),
    [
        ("missing", ["q1: passed 0 of 2 checks", "hw.ipynb has no function `double`."]),
        ("wrong", ["double(2)", "expected: 4", "got:      5", "Waits for: Two is doubled"]),
        ("raises", ["0 of 1 check", "TypeError", "Cell In[4] line 2, in double", "return n[0]"]),
        ("many", ["call:     double(1)", "expected: 2"]),
        ("unfilled", ["ERROR", "AttributeError"]),
        ("stopped", ["0 of 4 checks", "took too long", "Not run."]),
        ("right", ["q1: passed 2 of 2 checks"]),
        ("hidden", ["There is no visible check called 'q2'"]),
        ("state", ["passed 4 of 4 checks", "True 2"]),
        ("elsewhere", ["not in a workspace"]),
    ],
)
def test_what_the_cell_shows(outputs, cell, phrases):
    shown = text_of(outputs[cell])
    assert [phrase for phrase in phrases if phrase not in shown] == [], shown


def test_the_feedback_is_html_in_which_the_students_text_stays_text(outputs):
    [output] = outputs["wrong"]
    page = output.data["text/html"]
    assert "Two is doubled" in page and "<pre" in page and "&lt;b&gt;" in page
