"""Read and write the cells of a notebook's file."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from grader.util.text import decode


class Cell(NamedTuple):
    """One cell, without the content of its outputs."""

    kind: str  # "code", "markdown" or "raw"
    source: str
    number: int = 0  # among all the cells, from 1. In an export, it is the cell's first line.
    has_outputs: bool = False


def read_cells(data: bytes) -> list[Cell]:
    """Raises ValueError if the data is not a notebook. Like Jupyter, it needs no valid schema."""
    try:
        notebook = json.loads(decode(data))
        if "worksheets" in notebook:  # before format 4
            found = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
        else:
            found = notebook["cells"]
        line_end = "\n" if notebook.get("nbformat") == 2 else ""  # later, each line has its own
        return [
            Cell(
                str(cell.get("cell_type")),
                _source(cell, line_end),
                number,
                bool(cell.get("outputs")),
            )
            for number, cell in enumerate(found, 1)
        ]
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not a notebook") from error


def _source(cell: dict[str, Any], line_end: str) -> str:
    source = cell.get("source") or cell.get("input") or ""
    text = source if isinstance(source, str) else line_end.join(source)
    return decode(text.encode(errors="replace"))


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
