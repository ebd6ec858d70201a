"""Have pytest collect some files of an exercise, with no outside settings."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Collection, Iterable, Sequence
from importlib import import_module
from pathlib import Path

import pytest
import pytest_timeout

from grader.explaining.words.course_lines import CourseLines
from grader.running.shared import pytest_internals
from grader.running.shared.text_checks import DOCTEST_ENCODING
from grader.running.shared.working_folder import code_around

_UNUSED_PLUGINS = (
    "cacheprovider debugging doctest faulthandler pastebin setuponly "
    "setupplan stepwise terminal terminalprogress threadexception unraisableexception"
)
_WITHOUT_UNUSED = [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]
_WITHOUT_LOGS = [*_WITHOUT_UNUSED, "-pno:logging"]


def run_pytest(folder: Path, files: Sequence[Path], temporary: str, plugins: list[object]) -> None:
    """Collect `files` of the exercise in `folder`. One of the `plugins` decides what runs."""
    # Capturing logs is slow, so it is off unless the checks use it.
    unused = _WITHOUT_UNUSED if b"caplog" in code_around(folder) else _WITHOUT_LOGS
    if any(file.suffix == ".txt" for file in files):
        unused = [option for option in unused if option != "-pno:doctest"]
        unused.append(f"-odoctest_encoding={DOCTEST_ENCODING}")
    arguments = [
        *("-c", os.devnull, "--rootdir", str(folder), "--confcutdir", str(folder.parent)),
        *("--import-mode=importlib", "--capture=no"),
        *unused,
        *map(str, files),
    ]
    # With `-p`, pytest would first search every installed package for that name.
    plugins = [import_module("grader.markers"), pytest_timeout, _Settings(temporary), *plugins]
    pytest_internals.list_only_hooks(_UNUSED_PLUGINS.split(), plugins)
    pytest.main(arguments, plugins=plugins)


def load_plugins() -> None:
    """Run pytest once on nothing, so that each fork finds its imports and its caches ready."""
    with tempfile.TemporaryDirectory(dir=os.getcwd()) as temporary:
        empty = Path(temporary, "empty")
        empty.mkdir()
        run_pytest(empty, [empty], temporary, [])
    pytest_internals.register_ahead(_WITHOUT_LOGS)


def helper_folders(folder: Path) -> list[Path]:
    """Return the folders from which an exercise's checks may import, besides `folder` itself."""
    shared = folder.parent / "_shared"
    return [folder / "hidden", shared, shared / "hidden"]


def explain_asserts_in(folders: Iterable[Path], but: Collection[str] = ()) -> None:
    """Have pytest rewrite the asserts of the helpers in these folders."""
    stems = {file.stem for folder in folders for file in folder.glob("*.py")}
    pytest.register_assert_rewrite(
        *(name for name in stems if name not in sys.modules and name not in but)
    )


def real_cause(error: BaseException) -> BaseException:
    """Return the exception behind pytest's own report that a file could not be collected."""
    is_wrapped = isinstance(error, pytest.Collector.CollectError)
    return (error.__cause__ if is_wrapped else None) or error


def collection_fault(file: Path, error: BaseException, course: CourseLines) -> str:
    error = real_cause(error)
    if isinstance(error, pytest.Collector.CollectError):  # a mistake in a dialogue
        return f"{file} could not be loaded.\n{error}"
    if isinstance(error, SyntaxError):
        place, text = f"{error.filename} line {error.lineno}", error.msg
    else:
        place, text = course.place_of(error) or str(file), str(error)
    return f"{file} could not be loaded.\n{place}: {type(error).__name__}: {text}"


class _Settings:
    def __init__(self, temporary: str) -> None:
        self._temporary = temporary

    @pytest.fixture(scope="session")
    def doctest_namespace(self) -> dict[str, object]:
        """Many a conftest.py asks for this. pytest's own plugin for it is slow to load."""
        return {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.basetemp = os.path.join(self._temporary, "pytest")
        pytest_internals.do_without_a_terminal(config)
