"""Read the settings of nbgrader_config.py that decide what students may see, without running it."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from grader.importing import python_code
from grader.importing.draft import BadSource, read_text
from grader.importing.regions import Region

_LEVELS = 3  # the file is in the course's folder, above source/ASSIGNMENT/


class Config(NamedTuple):
    """How one nbgrader course marks its secrets, and what it puts in their place."""

    solution: Region
    hidden_tests: Region
    mark_scheme: Region
    code_stub: str
    text_stub: str
    header: list[Path]  # one notebook or none
    footer: list[Path]


def beside(folder: Path, name: str) -> Path | None:
    places = (each / name for each in [folder, *folder.parents][:_LEVELS])
    return next((path for path in places if path.is_file()), None)


def read_config(folder: Path) -> Config:
    path = beside(folder, "nbgrader_config.py")
    values = python_code.assignments(python_code.parse(read_text(path), path)) if path else {}

    def setting(key: str, default: str) -> str:
        if (node := values.get(f"c.{key}")) is None:
            return default
        try:
            value = python_code.literal(node, values)
        except ValueError:
            problem = f"c.{key} is not known until this file runs. Write the text itself."
            raise BadSource(f"{path}, line {node.lineno}", problem) from None
        return str(value.get("python", default) if isinstance(value, dict) else value)

    def region(key: str, name: str) -> Region:
        ends = ("begin", "end")
        return Region(*(setting(key.format(end), f"{end.upper()} {name}") for end in ends))

    def extra(name: str) -> list[Path]:
        found = setting(f"IncludeHeaderFooter.{name}", "")
        return [path.parent / found] if path and found else []

    return Config(
        region("ClearSolutions.{}_solution_delimeter", "SOLUTION"),
        region("ClearHiddenTests.{}_test_delimeter", "HIDDEN TESTS"),
        region("ClearMarkScheme.{}_mark_scheme_delimeter", "MARK SCHEME"),
        setting("ClearSolutions.code_stub", "# YOUR CODE HERE\nraise NotImplementedError()"),
        setting("ClearSolutions.text_stub", "YOUR ANSWER HERE"),
        extra("header"),
        extra("footer"),
    )
