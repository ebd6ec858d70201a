"""Write notebooks for tests."""

from grader.model.notebooks.cells import Cell, write_cells


def notebook(*sources, text="# Notes"):
    """A text cell and then these code cells, so the first of them is cell 2."""
    return write_cells([Cell("markdown", text), *(Cell("code", each) for each in sources)])
