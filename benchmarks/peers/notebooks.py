"""The two graders that work through Jupyter. Each gets one long-lived process for each core."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

from peers.graders import Job, Plan
from peers.workloads import function, write

OTTER_RUNNER = """\
import sys
from pathlib import Path

from otter.api import grade_submission

autograder, *files = sys.argv[1:]
for file in files:
    results = grade_submission(file, autograder, quiet=True)
    Path(file).with_name("share.txt").write_text(str(results.total / results.possible))
"""

NBGRADER_SCORE = """\
SELECT sum(grade.auto_score) FROM grade
JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
WHERE submitted_assignment.student_id = ?
"""


def otter_grader(job: Job) -> Plan:
    autograder = job.folder / "autograder.zip"
    source = 'from otter.test_files import test_case\n\nOK_FORMAT = False\nname = "board"\n\n\n'
    for name, body in job.checks:
        source += function(f"@test_case(points=1)\ndef test_{name}(turn, full):", body)
    with zipfile.ZipFile(autograder, "w") as archive:
        archive.writestr("otter_config.json", "{}")
        archive.writestr("tests/board.py", source)
    runner, files = write(job.folder / "run_otter.py", OTTER_RUNNER), job.hand_in()
    parts = [list(files.values())[core :: job.cores] for core in range(job.cores)]
    commands = [
        job.command(f"otter-{core}", "python", runner, autograder, *part, at=job.folder)
        for core, part in enumerate(parts)
        if part
    ]
    return Plan(commands, lambda student: float(files[student].with_name("share.txt").read_text()))


def _cell(name: str, source: str, *, test: bool) -> dict[str, Any]:
    role = {"grade": test, "locked": test, "solution": not test} | ({"points": 1} if test else {})
    return {
        "cell_type": "code",
        "id": name,
        "metadata": {"nbgrader": {"grade_id": name, "schema_version": 3, "task": False, **role}},
        "source": source,
        "execution_count": None,
        "outputs": [],
    }


def _release(job: Job) -> Path:
    """Return an nbgrader course with the assignment generated, and no submissions yet."""
    course = job.folder.parent / f"nbgrader-{job.workload.name}"  # slow, so kept between repeats
    if not (course / "release").exists():
        cells = [_cell("answer", "### BEGIN SOLUTION\npass\n### END SOLUTION", test=False)]
        cells += [_cell(name, body, test=True) for name, body in job.checks]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        metadata = {"kernelspec": kernel}
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
        write(course / "source" / "board" / "board.ipynb", json.dumps(notebook))
        job.environment.python("-m", "nbgrader", "generate_assignment", "board", at=course)
    return course


def nbgrader(job: Job) -> Plan:
    released = _release(job)
    notebook = json.loads((released / "release" / "board" / "board.ipynb").read_text())
    # A copy of the course for each core, so that none waits for another's gradebook.
    courses = {}
    for number, submission in enumerate(job.submissions):
        course = courses[submission.student] = job.folder / f"course-{number % job.cores}"
        if not course.exists():
            shutil.copytree(released, course)
        notebook["cells"][0]["source"] = submission.source
        handed_in = course / "submitted" / submission.student / "board" / "board.ipynb"
        write(handed_in, json.dumps(notebook))

    def share(student: str) -> float:
        with closing(sqlite3.connect(courses[student] / "gradebook.db")) as gradebook:
            (score,) = gradebook.execute(NBGRADER_SCORE, [student]).fetchone()
        return float(score / len(job.checks))

    commands = [
        job.command(course.name, "nbgrader", "autograde", "board", at=course)
        for course in dict.fromkeys(courses.values())
    ]
    return Plan(commands, share)
