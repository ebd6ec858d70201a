"""Follow docs/data-science.md, with the student's notebook in a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient
from support.instructor import blocks, follow

pytestmark = pytest.mark.slow

PAGE = "data-science.md"
DIFFERENCE = "should be 72.0, but it is 70.0."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("science")
    (folder / "course").mkdir()
    assert follow(PAGE, folder / "course") == 9
    return folder


def test_the_instructors_page_shows_the_difference_and_the_figure(folder):
    page = (folder / "results/instructor/student-02.html").read_text("utf-8")
    assert DIFFERENCE in page and "The figure that your code drew" in page


def test_the_notebook_shows_the_feedback_that_the_page_promises(folder):
    document = nbformat.read(folder / "handout/kiosk/kiosk.ipynb", 4)
    NotebookClient(document, resources={"metadata": {"path": folder / "handout/kiosk"}}).execute()
    [output] = document.cells[-1].outputs
    [promised] = [text for _, language, text in blocks(PAGE) if language == "text"]
    shown = output.data["text/plain"]
    assert [line for line in promised.splitlines() if line not in shown] == [], shown
