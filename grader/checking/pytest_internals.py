"""Every use of pytest's private parts. Each one has a test that fails if pytest changes."""

from __future__ import annotations

import ast
from collections.abc import Callable
from importlib import import_module
from typing import Any

import pytest
from _pytest.assertion import rewrite
from _pytest.config import ConftestImportFailure, default_plugins
from _pytest.fixtures import FixtureFunctionDefinition


def import_builtin_plugins(unused: list[str]) -> None:
    """Import them, and have each list only its hooks and fixtures.

    For every session, pytest looks closely at each name that `dir` gives for each plugin.
    """
    for name in default_plugins:
        if name not in unused:
            space = vars(import_module(f"_pytest.{name}"))
            if "__dir__" not in space:
                offered = [key for key, value in space.items() if _is_offered(key, value)]
                space["__dir__"] = offered.copy


def _is_offered(name: str, value: object) -> bool:
    return name.startswith("pytest_") or type(value) is FixtureFunctionDefinition


def do_without_a_terminal(config: pytest.Config) -> None:
    config.option.trace = config.option.usepdb = False  # its unittest support reads these
    # pytest's own comparison text is never shown, and can cost more than the check.
    for hook in config.hook.pytest_assertrepr_compare.get_hookimpls():
        if hook.plugin_name == "assertion":
            hook.function = lambda *args: None  # type: ignore[misc]


def after_rewriting(change: Callable[[ast.Module, bytes, str], None]) -> Callable[[], None]:
    """Call `change` with the tree, text and path of each file whose asserts pytest has rewritten.

    Return the function that undoes this.
    """
    original = rewrite.rewrite_asserts

    def rewrite_asserts(tree: ast.Module, source: bytes, path: Any = None, *rest: Any) -> None:
        original(tree, source, path, *rest)
        change(tree, source, str(path))

    setattr(rewrite, "rewrite_asserts", rewrite_asserts)  # noqa: B010
    return lambda: setattr(rewrite, "rewrite_asserts", original)


def behind_conftest_failure(error: BaseException) -> BaseException:
    """Return what a conftest.py raised, if `error` is pytest's report of that."""
    return error.cause if isinstance(error, ConftestImportFailure) else error
