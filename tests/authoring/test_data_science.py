"""Follow the manual's data-science exercise, with a student's notebook in a real kernel."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from support.instructor import bash, blocks, follow

from grader.running.shared.figures import CAPTION

pytestmark = pytest.mark.slow

PAGE = "authoring.md#A data-science exercise"
DIFFERENCE = "should be 72.0, but it is 70.0."
TWO_MISTAKES = """\
means = sales.groupby("place").median()
ax = sales.plot.scatter("degrees", "cones")
line = np.poly1d(np.polyfit(sales["degrees"], sales["cones"], 1))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("science")
    (folder / "course").mkdir()
    assert follow(PAGE, folder / "course") == 4
    attempt = folder / "handout/kiosk/kiosk.ipynb"
    document = nbformat.read(attempt, 4)
    document.cells[1].source = TWO_MISTAKES
    nbformat.write(document, attempt)
    reference = folder / "course/solutions/kiosk/kiosk.ipynb"
    for student, notebook in {"student-01": reference, "student-02": attempt}.items():
        (folder / "download" / student).mkdir(parents=True)
        shutil.copy(notebook, folder / "download" / student)
    done = bash("grade class ../download --out ../results", folder / "course")
    assert done.returncode == 0, done
    return folder


def test_two_mistakes_cost_half_the_points(folder):
    grades = (folder / "results/grades.csv").read_text("utf-8")
    assert '"student-01",,10,10,100,,,10' in grades and '"student-02",,5,10,50,,,5' in grades


def test_the_instructors_page_shows_the_difference_and_the_figure(folder):
    page = (folder / "results/instructor/student-02.html").read_text("utf-8")
    assert DIFFERENCE in page and CAPTION in page


def test_the_notebook_shows_the_feedback_that_the_page_promises(folder):
    document = nbformat.read(folder / "handout/kiosk/kiosk.ipynb", 4)
    NotebookClient(document, resources={"metadata": {"path": folder / "handout/kiosk"}}).execute()
    [output] = document.cells[-1].outputs
    [promised] = [text for _, language, text in blocks(PAGE) if language == "text"]
    shown = output.data["text/plain"]
    assert [line for line in promised.splitlines() if line not in shown] == [], shown
