"""Read and write the cells of a notebook's file."""

from __future__ import annotations

import codecs
import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import msgspec

from grader.util.text import decode, with_plain_line_ends

_MOST_CELLS = 100_000


class Cell(NamedTuple):
    """One cell, without the content of its outputs."""

    kind: str  # "code", "markdown" or "raw"
    source: str
    number: int = 0  # among all the cells, from 1. In an export, it is the cell's first line.
    has_outputs: bool = False
    metadata: Mapping[str, Any] = {}


class _Cell(msgspec.Struct, gc=False):
    cell_type: str
    source: msgspec.Raw = msgspec.Raw(b'""')
    metadata: msgspec.Raw = msgspec.Raw(b"{}")
    input: msgspec.Raw = msgspec.Raw(b'""')  # before format 4


class _Sheet(msgspec.Struct):
    cells: list[_Cell] = []


class _Notebook(_Sheet):
    """The parts of a notebook that grading uses. msgspec skips the rest without building it."""

    worksheets: list[_Sheet] = []  # before format 4


def read_document(data: bytes) -> dict[str, Any]:
    """Return a notebook's JSON. In any format it has `cells`, each with its `source` as one text.

    The source of a damaged cell is None. Raises ValueError if the data is not a notebook. Like
    Jupyter, it needs no valid schema.
    """
    try:
        notebook: dict[str, Any] = json.loads(decode(data))
        sheets = notebook.get("worksheets", [notebook])  # there are none from format 4 on
        line_end = "\n" if notebook.get("nbformat") == 2 else ""  # later, each line has its own
        cells = [_joined(cell, line_end) for sheet in sheets for cell in sheet["cells"]]
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it has no list of cells") from error
    return notebook | {"cells": cells}


def _joined(cell: Any, line_end: str) -> dict[str, Any]:
    try:
        source = cell.get("source") or cell.get("input") or ""
        text = source if isinstance(source, str) else line_end.join(source)
    except (TypeError, AttributeError):
        return {"source": None}
    text = text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair
    return {**cell, "source": with_plain_line_ends(text).removeprefix("\ufeff")}


def read_cells(data: bytes) -> list[Cell]:
    """Raises ValueError if the data is not a notebook, or if a cell is damaged."""
    cells = read_document(data)["cells"]
    if any(cell["source"] is None for cell in cells):
        raise ValueError("a cell is damaged")
    return [
        Cell(
            str(cell.get("cell_type")),
            cell["source"],
            number,
            bool(cell.get("outputs")),
            cell["metadata"] if isinstance(cell.get("metadata"), dict) else {},
        )
        for number, cell in enumerate(cells, 1)
    ]


def code_only(data: bytes) -> bytes:
    """Empty all but the code of a notebook that is too large to read whole. Raises ValueError."""
    if data.count(b'"cell_type"') > _MOST_CELLS:
        raise ValueError("it has too many cells")
    try:
        notebook = msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8), type=_Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from error
    cells = [cell for sheet in (notebook, *notebook.worksheets) for cell in sheet.cells]
    return msgspec.json.encode(
        _Sheet([cell if cell.cell_type == "code" else _Cell("raw") for cell in cells])
    )


def write_cells(cells: Iterable[Cell]) -> bytes:
    """Return a new notebook that has never been run."""
    never_run: dict[str, object] = {"execution_count": None, "outputs": []}
    notebook = {
        "cells": [
            {"cell_type": cell.kind, "id": f"cell-{number}", "metadata": {}}
            | (never_run if cell.kind == "code" else {})
            | {"source": cell.source.strip("\n").splitlines(keepends=True)}
            for number, cell in enumerate(cells, 1)
        ],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def have_the_same_words(one: bytes, other: bytes) -> bool:
    """Tell whether two notebooks differ only in outputs, settings, empty cells and white space."""
    try:
        first, second = (
            [word for cell in read_cells(data) for word in cell.source.split()]
            for data in (one, other)
        )
    except ValueError:
        return False
    return first == second
