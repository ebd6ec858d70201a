"""Turn a Jupyter notebook's code cells into one Python file."""

from __future__ import annotations

import ast
import codecs
import json
import re
import textwrap
import threading
import warnings
from collections.abc import Callable

import msgspec

from grader.model.limits import MIB, SOURCE_BYTES
from grader.submissions.blame import Refused, require_size
from grader.util.text import decode

# The body of any other cell magic (%%bash, %%writefile of another file) is not run as Python.
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")
_MAGIC = re.compile(r"(\s*)(?:[%!?,;/]|[\w.,\s\[\]]+=\s*[%!]|[\w.*]+\?\??\s*$)")
_MOST_MAGICS = 200
_MOST_PARSED = 500_000  # characters of one cell, over all the tries: refusals must be quick
_MOST_CELLS = 100_000
_PARSED_WHOLE_BYTES = 20 * MIB
_ONE_AT_A_TIME = threading.Lock()


class _Cell(msgspec.Struct, gc=False):
    cell_type: str
    source: msgspec.Raw = msgspec.Raw(b'""')


class _Notebook(msgspec.Struct):
    """The parts of a notebook that grading uses. msgspec skips the rest without building it."""

    cells: list[_Cell]


def read_notebook(name: str, size: int, read: Callable[[], bytes]) -> bytes:
    """Read a notebook. A large one loses its outputs and its text, so it is held only briefly."""
    if size <= _PARSED_WHOLE_BYTES:
        return read()
    with _ONE_AT_A_TIME:
        return _code_only(name, read())


def _code_only(name: str, data: bytes) -> bytes:
    refusal = Refused(f"{name} is not a notebook that can be read. Clear its outputs, and save it.")
    if data.count(b'"cell_type"') > _MOST_CELLS:
        raise refusal
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    try:
        cells = msgspec.json.decode(memoryview(data)[start:], type=_Notebook).cells
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise refusal from None
    cells = [cell if cell.cell_type == "code" else _Cell("raw") for cell in cells]
    size = sum(len(cell.source) for cell in cells)
    require_size(f"The code in {name}", size, _PARSED_WHOLE_BYTES, "a notebook's code")
    return msgspec.json.encode(_Notebook(cells))


def looks_like_notebook(data: bytes) -> bool:
    """Recognise a notebook that was renamed to .py, and not exported."""
    return re.match(rb'\s*\{\s*"(cells|nbformat|metadata)"', data) is not None and (
        b'"cell_type"' in data
    )


def notebook_code(name: str, data: bytes, file: str) -> tuple[str, list[tuple[int, int]]]:
    """Return the code, and for each code cell its first line and its number among all the cells.

    `file` is the name that the code will have.
    """
    try:
        sources = {
            number: decode("".join(cell.get("source", "")).encode())
            for number, cell in enumerate(json.loads(decode(data))["cells"], 1)
            if cell.get("cell_type") == "code"
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Refused(f"{name} is not a notebook that can be read. Save it again.") from None
    size = sum(len(source) + 1 for source in sources.values())
    require_size(f"The code in {name}", size, SOURCE_BYTES, "a source file")
    lines: list[str] = []
    cells = []
    for number, source in sources.items():
        cells.append((len(lines) + 1, number))
        lines += _python_lines(source, file)
    return "\n".join(lines) + "\n", cells


def _python_lines(source: str, file: str) -> list[str]:
    """Replace what only IPython understands with `pass`, and keep the number of lines."""
    lines = textwrap.dedent(source).split("\n")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines[first].startswith("%%"):
        magic, *words = lines[first].split()
        if magic not in _PYTHON_CELL_MAGICS and not (magic == "%%writefile" and file in words):
            return [""] * len(lines)
        lines[first] = ""
    elif lines[first].startswith(">>> "):
        lines = [line[4:] if line.startswith((">>>", "...")) else "" for line in lines]
    # `%` and `!=` may start a line of plain Python, so only a line that fails is a magic.
    suspects = sum(_MAGIC.match(line[:200]) is not None for line in lines)
    for _ in range(min(suspects, _MOST_MAGICS, _MOST_PARSED // (len(source) + 1))):
        failing = _failing_line(lines)
        if failing is None:
            break
        # An odd quote or bracket in a magic makes Python blame a later line.
        index = next((i for i in range(failing, -1, -1) if _MAGIC.match(lines[i][:200])), None)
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
