"""Let tests that start the student's program with `subprocess` run it confined."""

from __future__ import annotations

import ast
import re
from pathlib import PurePosixPath

from grader.importing.draft import Draft
from grader.importing.python_code import Editor

_HELPER = "python_process"


def with_confined_scripts(draft: Draft, code: str, place: object) -> str:
    names_a_script = any(PurePosixPath(name).name in code for name in draft.stubs)
    if not (names_a_script and re.search(r"""["'/]python|sys\.executable""", code)):
        return code
    editor = Editor(code, place)
    for node in ast.walk(editor.tree):
        if isinstance(node, ast.ImportFrom) and node.module == "subprocess":
            editor.replace(node, editor.text_of(node).replace("subprocess", _HELPER, 1))
        elif isinstance(node, ast.Import) and "subprocess" in (each.name for each in node.names):
            for alias in (each for each in node.names if each.name == "subprocess"):
                alias.name, alias.asname = _HELPER, alias.asname or alias.name
            editor.replace(node, ast.unparse(node))
    if (changed := editor.result()) != code:
        draft.add_helper(_HELPER)
        draft.note(
            f"Tests that start the student's program now use {_HELPER}.py. The program gets all "
            "its input at once, and a test cannot read its standard error."
        )
    return changed
