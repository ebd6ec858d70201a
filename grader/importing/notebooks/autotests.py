"""Turn nbgrader's AUTOTEST lines into tests, whose expected values come from the solution."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from grader.importing.draft import BadSource, helper, read_text
from grader.importing.notebooks import notebook
from grader.importing.notebooks.nbgrader_config import beside
from grader.importing.notebooks.notebook import Cell

_LINE = re.compile(r"\s*#(.*?)AUTOTEST(.*)")
_PATIENCE_SECONDS = 600


def expand(cells: list[Cell], folder: Path) -> list[Cell]:
    """Like nbgrader, run the author's own notebook in a new process to learn the values."""
    first = next((c for c in cells if c.is_code and any(map(_LINE.match, c.lines))), None)
    if first is None:
        return cells
    plan = {
        "templates": _templates(folder, first),
        "cells": [notebook.without_magics(cell.source) if cell.is_code else "" for cell in cells],
        "line": _LINE.pattern,
    }
    try:
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-B", "-c", helper("run_autotests").decode()],
            input=json.dumps(plan).encode(),
            cwd=folder,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
        answer = json.loads(done.stdout.splitlines()[-1])
    except (subprocess.TimeoutExpired, ValueError, IndexError):
        problem = "the notebook did not run to its end, so the values for AUTOTEST are not known."
        raise BadSource(first.place, problem) from None
    if "error" in answer:
        problem = (
            f"this cell must run to give AUTOTEST its values, but it raised {answer['error']}."
        )
        raise BadSource(cells[answer["cell"]].place, f"{problem} Fix it.")
    changed = answer["cells"]
    return [c.with_lines(changed[str(i)]) if str(i) in changed else c for i, c in enumerate(cells)]


def _templates(folder: Path, cell: Cell) -> Any:
    if not (path := beside(folder, "autotests.yml")):
        raise BadSource(cell.place, "AUTOTEST needs autotests.yml. Put it beside the notebook.")
    try:
        kernels = yaml.safe_load(read_text(path))
        found = kernels.get("python3") or kernels["python"]
        keys = ("setup", "hash", "success")
        return dict.fromkeys(keys, "") | found | {key: found[key] for key in ("check", "templates")}
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        raise BadSource(path, "this file has no templates for python3. Fix it.") from None
