"""Turn a Jupyter notebook's code cells into one Python file."""

from __future__ import annotations

import ast
import json
import re
import textwrap
import warnings

from grader.intake.submission import Refused
from grader.text import decode

# The body of any other cell magic (%%bash, %%writefile) is not run as Python.
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")
_MAGIC = re.compile(r"(\s*)(?:[%!?,;/]|[\w.,\s\[\]]+=\s*[%!]|[\w.*]+\?\??\s*$)")
_MOST_MAGICS = 200


def notebook_code(name: str, data: bytes) -> tuple[str, list[tuple[int, int]]]:
    """Return the code, and for each code cell its first line and its number among all the cells."""
    lines: list[str] = []
    cells = []
    try:
        for number, cell in enumerate(json.loads(decode(data))["cells"], 1):
            if cell.get("cell_type") == "code":
                cells.append((len(lines) + 1, number))
                lines += _python_lines(decode("".join(cell.get("source", "")).encode()))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Refused(f"{name} is not a notebook that can be read. Save it again.") from None
    return "\n".join(lines) + "\n", cells


def _python_lines(source: str) -> list[str]:
    """Put `pass` for whatever only IPython understands, keeping the count of lines."""
    lines = textwrap.dedent(source).split("\n")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines[first].startswith("%%"):
        if lines[first].split()[0] not in _PYTHON_CELL_MAGICS:
            return [""] * len(lines)
        lines[first] = ""
    elif lines[first].startswith(">>> "):
        lines = [line[4:] if line.startswith((">>>", "...")) else "" for line in lines]
    # `%` and `!=` may start a line of plain Python, so only a line that fails is a magic.
    for _ in range(_MOST_MAGICS):
        failing = _failing_line(lines)
        if failing is None:
            break
        # An odd quote or bracket in a magic makes Python blame a later line.
        index = next((i for i in range(failing, -1, -1) if _MAGIC.match(lines[i])), None)
        if index is None:
            break
        continues = lines[index].endswith("\\")
        lines[index] = re.sub(r"\S.*", "pass", lines[index], count=1)
        while continues and index + 1 < len(lines):
            index += 1
            continues, lines[index] = lines[index].endswith("\\"), ""
    return lines


def _failing_line(lines: list[str]) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        return min(error.lineno or 1, len(lines)) - 1
    except (ValueError, MemoryError, RecursionError):
        pass
    return None
