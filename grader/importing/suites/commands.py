"""Read what chooses and runs tests: a shell's command, and pytest's settings."""

from __future__ import annotations

import ast
import configparser
import posixpath
import re
import shlex
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import msgspec

from grader.importing.draft import BadSource, Draft, read_text

PYTHON = r"(\S*/)?python[\d.]*"
PYTEST_FILES = ("test_*.py", "*_test.py")
# Where pytest looks for its settings, in its own order.
SETTINGS_FILES = {
    "pytest.ini": "pytest",
    "pyproject.toml": "",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
_HARMLESS_KEYS = r"markers|minversion|required_plugins|cache_dir|(log|junit|console)_\w+"
_HARMLESS_OPTION = re.compile(
    r"-[vqsxlbf]+|-r\w+|--(verbose|quiet|no-header|no-summary|disable-warnings|exitfirst|buffer"
    r"|strict-markers|(tb|color|capture|maxfail|durations|junit-?xml|import-mode)=\S+)"
)
_INSTALLS = re.compile(
    rf"(sudo( -\w)? )?(\w+=\S* )*(({PYTHON} -m )?pip[\d.]* install|apt(-get)?) .*"
    r"|(add-apt-repository|set|echo) [^<>|`]*|"
)


@dataclass
class Selection:
    """The tests that one run of pytest or unittest chooses."""

    paths: list[str] = field(default_factory=list)  # folders, files or ids such as "a.py::test_b"
    patterns: Sequence[str] = PYTEST_FILES  # for the files in a folder
    keyword: str = ""  # pytest's -k
    only_classes: bool = False

    def has_file(self, file: str) -> bool:
        fits = any(fnmatchcase(posixpath.basename(file), each) for each in self.patterns)
        return any(
            fnmatchcase(file, path.partition("::")[0])
            or (fits and (path == "." or file.startswith(f"{path}/")))
            for path in self.paths or ["."]
        )

    def has(self, id: str) -> bool:
        file, _, rest = id.partition("::")
        is_chosen = any(
            Selection([path], self.patterns).has_file(file)
            and ("::" not in path or re.match(rf"{re.escape(path)}($|::|\[)", id))
            for path in self.paths or ["."]
        )
        return is_chosen and ("::" in rest or not self.only_classes) and self._has_keyword(id)

    def _has_keyword(self, id: str) -> bool:
        def truth(word: re.Match[str]) -> str:
            is_operator = word[0] in ("and", "or", "not")
            return word[0] if is_operator else str(word[0].lower() in id.lower())

        def value(node: ast.expr) -> bool:
            if isinstance(node, ast.BoolOp):
                return (all if isinstance(node.op, ast.And) else any)(map(value, node.values))
            if isinstance(node, ast.UnaryOp):
                return not value(node.operand)
            return ast.literal_eval(node) is True

        text = re.sub(r"[^\s()]+", truth, self.keyword.strip()) or "True"
        try:
            return value(ast.parse(text, mode="eval").body)
        except (SyntaxError, ValueError):
            return False  # pytest runs no test either


def steps_of(script: str) -> list[str]:
    """Return the commands of a shell's script, apart from those that install or print."""
    lines = re.split(r"\n|&&|;", re.sub(r"(?m)(^|\s)#.*|\\\n", " ", script))
    return [line for each in lines if not _INSTALLS.fullmatch(line := " ".join(each.split()))]


def pytest_selection(words: Sequence[str], default: Selection) -> Selection | None:
    """Read pytest's arguments. Return None if one of them is not known."""
    chosen, rest = Selection([], default.patterns, default.keyword), list(words)
    while rest:
        word = rest.pop(0)
        if word == "-k" and rest:
            chosen.keyword = rest.pop(0)
        elif word.startswith("-k"):
            chosen.keyword = word[2:].removeprefix("=")
        elif word in ("--tb", "--color", "--maxfail") and rest:
            del rest[0]
        elif not word.startswith("-"):
            chosen.paths.append(posixpath.normpath(word))
        elif not _HARMLESS_OPTION.fullmatch(word):
            return None
    chosen.paths = chosen.paths or default.paths
    return chosen


def unittest_selection(words: Sequence[str], files: Mapping[str, Path]) -> Selection | None:
    """Read the arguments of `python -m unittest`. Return None if one of them is not known."""
    words = [word for word in words if not _HARMLESS_OPTION.fullmatch(word)]
    if words[:1] in ([], ["discover"]):
        found = re.fullmatch(r"(?: (?:-s )?([^-\s]\S*))?(?: (?:-p )?([^-\s]\S*))?", _spaced(words))
        return discovered(found[1] or ".", found[2] or "test*.py", files) if found else None
    paths = []
    for word in words:
        parts = posixpath.normpath(word).removesuffix(".py").replace("/", ".").split(".")
        ends = [end for end in range(1, len(parts) + 1) if f"{'/'.join(parts[:end])}.py" in files]
        if not ends:
            return None
        paths.append("::".join([f"{'/'.join(parts[: ends[0]])}.py", *parts[ends[0] :]]))
    return Selection(paths, only_classes=True)


def _spaced(words: Sequence[str]) -> str:
    return "".join(f" {word}" for word in words[1:])


def discovered(start: str, pattern: str, files: Mapping[str, Path]) -> Selection:
    """Find files as unittest does, which enters a folder only if it is a package."""
    start = posixpath.normpath(start)

    def is_entered(folder: str) -> bool:
        is_package = f"{folder}/__init__.py" in files
        return (folder or ".") == start or (is_package and is_entered(posixpath.dirname(folder)))

    found = filter(Selection([start], [pattern]).has_file, files)
    paths = [name for name in found if is_entered(posixpath.dirname(name))]
    return Selection(paths or [start], patterns=(), only_classes=True)


def pytest_settings(draft: Draft, files: Mapping[str, Path]) -> Selection | None:
    """Carry `pythonpath` over. Return what a bare `pytest` chooses, if the settings say."""
    tables = ((name, _table(files[name])) for name in SETTINGS_FILES if name in files)
    name, table = next(((name, table) for name, table in tables if table), ("", {}))
    words = {key: _words(files[name], key, value) for key, value in table.items() if _is_read(key)}
    draft.lose_settings(
        name, [key for key in table if not re.fullmatch(_HARMLESS_KEYS, key)], words
    )
    if folders := words.pop("pythonpath", None):
        draft.settings["pythonpath"] = folders
    paths = list(map(posixpath.normpath, words.get("testpaths", ())))
    default = Selection(paths, words.get("python_files", PYTEST_FILES))
    chosen = pytest_selection(words.get("addopts", ()), default)
    if chosen is None:
        draft.lose_settings(name, ["addopts"], ())
    return (chosen or default) if words else None


def _is_read(key: str) -> bool:
    return key in ("pythonpath", "testpaths", "python_files", "addopts")


def _words(path: Path, key: str, value: object) -> list[str]:
    try:
        return shlex.split(value) if isinstance(value, str) else msgspec.convert(value, list[str])
    except (ValueError, msgspec.ValidationError) as error:
        raise BadSource(path, f"`{key}` cannot be read ({error}). Fix it.") from None


def _table(path: Path) -> dict[str, Any]:
    try:
        if not (section := SETTINGS_FILES[path.name]):
            table = tomllib.loads(read_text(path)).get("tool", {}).get("pytest", {})
            return dict(table.get("ini_options", table))
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(read_text(path))
        return dict(parser[section]) if section in parser else {}
    except (ValueError, configparser.Error) as error:
        raise BadSource(path, f"these settings cannot be read ({error}). Fix them.") from None
