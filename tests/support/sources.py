"""Small examples of other tools' material, and a way to import them without verifying."""

import json
from textwrap import dedent

from grader.importing.recognising import read_source
from grader.importing.saving import save


def cell(kind, source, output=None, **role):
    """`role` is nbgrader's metadata, and `output` is the saved value of the cell."""
    made = {"cell_type": kind, "source": dedent(source).strip("\n"), "metadata": {}}
    if role:
        made["metadata"]["nbgrader"] = role
    if kind == "code":
        value = {"output_type": "execute_result", "data": {"text/plain": [output]}}
        made |= {"outputs": [value] if output else [], "execution_count": 1}
    return made


def code(source, output=None, **role):
    return cell("code", source, output, **role)


def answer(id, source):
    return code(source, solution=True, grade_id=id)


def graded(id, points, source):
    return code(source, grade=True, grade_id=id, points=points)


def question(settings, solution, *tests):
    """Return the cells of one of Otter's questions."""
    return [
        cell("raw", f"# BEGIN QUESTION\n{settings}"),
        cell("raw", "# BEGIN SOLUTION"),
        solution,
        cell("raw", "# END SOLUTION"),
        *([cell("raw", "# BEGIN TESTS"), *tests, cell("raw", "# END TESTS")] if tests else []),
        cell("raw", "# END QUESTION"),
    ]


def notebook(*cells, **metadata):
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def imported(source, course, solution=None):
    return save(course, read_source(source, solution, course), any_source=False)


def text_under(folder):
    """Return every file's text, by its relative path."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {p.relative_to(folder).as_posix(): p.read_text("utf-8", "replace") for p in files}


def public_text(course):
    files = text_under(course / "exercises")
    return "\n".join(text for name, text in files.items() if "/hidden/" not in name)


def solved(stub, *changes):
    """Return the text of a stub notebook, with each (old, new) change made once."""
    text = stub.read_text("utf-8")
    for old, new in changes:
        assert json.dumps(old)[1:-1] in text, old
        text = text.replace(json.dumps(old)[1:-1], json.dumps(new)[1:-1], 1)
    return text
