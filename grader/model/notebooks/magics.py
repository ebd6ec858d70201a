"""Rewrite what only IPython understands in a cell. Every line stays on its own line number.

A magic has one of three fates. One that only wraps Python, such as `%time`, gives way to that
Python. One that can change the notebook's variables is left to IPython itself. Any other is
skipped: it is for display, or it needs the shell or the network, which graded code does not have.
"""

from __future__ import annotations

import ast
import posixpath
import re
import shlex
import textwrap
import warnings
from collections.abc import Collection

from grader.model.notebooks import NOTHING

_WRAPPERS = ("time", "prun")
_WRITERS = ("writefile", "file")
_FOR_IPYTHON = ("run", "env", "set_env", "cd", "pushd", "popd", "xdel")
_GIVE_A_VALUE = ("pwd", "who_ls")
_PYLAB = "import numpy, matplotlib; from matplotlib import pylab, pyplot; from pylab import *"

_MAGIC = re.compile(r"\s*(?:[%!?,;/]|[\w.,\s\[\]]+=\s*[%!]|[\w.*%]+\?\??\s*$)")
_PARTS = re.compile(r"(\s*)([\w.,\s\[\]]+=\s*(?=[%!]))?(?:%(\w+)\s*)?(.*)", re.DOTALL)
_OPTIONS = re.compile(r"^(?:(?:-[lsTD]\s+\S+|-[qr]|--[a-z-]+)\s+)+")
# IPython takes these as magics even without the `%`, if the cell has no other line.
_AUTOMAGIC = re.compile(r"(pip|conda|cd|ls|cat|mkdir|matplotlib|load_ext|run|time|timeit) +[^ =(]")
_CALL = re.compile(r"(\s*(?:[\w.,\s\[\]]+=\s*)?)get_ipython\(\)\.(\w+)(\(.*\))\s*$")
_MOST_MAGICS = 200
_MOST_PARSED = 500_000  # characters of one cell, over all the tries: refusals must be quick


class PythonCell:
    """One code cell as plain Python.

    `file` is the name that the notebook's code runs under, and `own_magics` are those that the
    notebook defines.
    """

    def __init__(self, source: str, file: str = "", own_magics: Collection[str] = ()) -> None:
        is_indented = re.match(r"\n*[ \t]", source)
        self.lines = (textwrap.dedent(source) if is_indented else source).split("\n")
        self.skipped: dict[int, str] = {}  # the text of each skipped line, by its index
        self.for_ipython: list[int] = []  # the lines that need IPython
        self.written: tuple[int, str, str, bool] | None = None  # index, path, text, is appended
        self._file, self._own_magics = file, own_magics
        while (index := self._cell_magic()) is not None:
            self._replace_cell_magic(index)
        self._drop_prompts()
        self._replace_line_magics()

    def _cell_magic(self) -> int | None:
        # Colab allows comments above it.
        code = (i for i, line in enumerate(self.lines) if line.strip()[:1] not in ("", "#"))
        first = next(code, None)
        return first if first is not None and self.lines[first].startswith("%%") else None

    def _replace_cell_magic(self, index: int) -> None:
        lines, typed = self.lines, self.lines[index]
        name, _, rest = " ".join(typed[2:].split()).partition(" ")
        body, words = "\n".join(lines[index + 1 :]), _words(rest)
        values = [word for word in words if not word.startswith("-")]
        path = posixpath.normpath(values[0].replace("\\", "/")) if values else ""
        lines[index] = f"# {typed}"
        if name == "capture" and values and values[0].isidentifier():
            lines[index] = f"{values[0]} = _capture_()"
            self.for_ipython.append(index)
        elif name in (*_WRAPPERS, "capture"):
            pass
        elif name in _WRITERS and posixpath.basename(path) == posixpath.basename(self._file):
            pass  # the cell is the answer itself
        else:
            lines[index + 1 :] = [""] * len(lines[index + 1 :])
            if name in self._own_magics:
                lines[index] = f"get_ipython().run_cell_magic{(name, rest, body)!r}"
                self.for_ipython.append(index)
            elif name in _WRITERS and path:
                text = body.removesuffix("\n") + "\n"
                self.written = index, path, text, not {"-a", "--append"}.isdisjoint(words)
            else:
                self.skipped[index] = typed

    def _drop_prompts(self) -> None:
        if next(filter(str.strip, self.lines), "").startswith(">>> "):
            self.lines = [ln[4:] if ln.startswith((">>>", "...")) else "" for ln in self.lines]

    def _replace_line_magics(self) -> None:
        lines = self.lines = list(map(as_typed, self.lines))
        filled = [index for index, line in enumerate(lines) if line.strip()]
        if len(filled) == 1 and _AUTOMAGIC.match(lines[filled[0]]) and self._fails_at() is not None:
            lines[filled[0]] = "%" + lines[filled[0]]
        # `%` and `!=` may start a line of plain Python, so only a line that fails is a magic.
        suspects = sum(_MAGIC.match(line[:200]) is not None for line in lines)
        size = sum(map(len, lines)) + len(lines)
        for _ in range(min(2 * suspects, _MOST_MAGICS, _MOST_PARSED // size)):
            failing = self._fails_at()
            if failing is None:
                return
            # An odd quote or bracket in a magic makes Python blame a later line.
            index = next((i for i in range(failing, -1, -1) if _MAGIC.match(lines[i][:200])), None)
            if index is None:
                return
            typed, last = lines[index], index
            while typed.endswith("\\") and last + 1 < len(lines):
                last += 1
                typed, lines[last] = f"{typed[:-1]} {lines[last]}", ""
            lines[index] = self._python_for(typed, index)

    def _python_for(self, typed: str, index: int) -> str:
        parts = _PARTS.match(typed)
        assert parts
        indent, target, name, rest = parts.groups("")
        if name in _WRAPPERS and rest:
            return indent + target + _OPTIONS.sub("", rest)
        if name == "pylab" and not indent:
            return _PYLAB
        # A folder of the student's own computer, or of Google Drive, is not here.
        leaves = name in ("cd", "pushd") and re.search(r"(?i)^['\"]?([/~$]|\.\.|$)|:|drive", rest)
        wanted = (*_FOR_IPYTHON, *self._own_magics, *(_GIVE_A_VALUE if target else ()))
        if name in wanted and not leaves:
            self.for_ipython.append(index)
            return f"{indent}{target}get_ipython().run_line_magic{(name, rest)!r}"
        self.skipped[index] = typed.strip()
        return f"{indent}{target}{NOTHING if target else 'pass'}  # {typed.strip()}"

    def _fails_at(self) -> int | None:
        try:
            parse(self.lines)
        except SyntaxError as error:
            return min(error.lineno or 1, len(self.lines)) - 1
        return None


def parse(lines: list[str]) -> ast.Module:
    """Raises SyntaxError. Code that is too odd to parse counts as empty, and fails when it runs."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n".join(lines))
    except (ValueError, MemoryError, RecursionError):
        return ast.Module([], [])


def as_typed(line: str) -> str:
    """Turn a call that Jupyter's export made of a line magic back into that magic."""
    match ipython_call(line):
        case (start, "system" | "getoutput", [command]):
            typed = f"{start}!{command}"
        case (start, "run_line_magic" | "magic", [*words]):
            typed = f"{start}%{' '.join(words).lstrip('%')}"
        case _:
            return line
    return typed.replace("\n", " ")


def ipython_call(line: str) -> tuple[str, str, list[str]] | None:
    """Split `x = get_ipython().method("text")` into its start, its method and its arguments."""
    if "get_ipython()" not in line[:200] or not (found := _CALL.match(line)):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            arguments = ast.literal_eval(f"[{found[3][1:-1]}]")
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None
    is_text = type(arguments) is list and all(type(each) is str for each in arguments)
    return (found[1], found[2], arguments) if is_text else None


def _words(text: str) -> list[str]:
    try:
        return [word.strip("'\"") for word in shlex.split(text[:1000], posix=False)]
    except ValueError:
        return text.split()
