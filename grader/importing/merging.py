"""Update exercise.toml key by key, since the author and `verify --fix` change that file too."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from grader.model.settings import read_toml
from grader.util.errors import CourseError, UsageError
from grader.util.text import decode

_LONGEST_LINE = 100


def new_settings(settings: Mapping[str, Any]) -> str:
    return tomlkit.dumps({key: _readable(value) for key, value in settings.items()})


def merge_settings(
    path: Path, last: Mapping[str, Any], wanted: Mapping[str, Any]
) -> tuple[str | None, list[str]]:
    """Apply what the source has changed since `last`, unless the author has changed it too.

    Return the new text (None if nothing changes), and a sentence for each conflict.
    """
    try:
        found: dict[str, Any] = read_toml(path)
    except CourseError as error:
        raise UsageError(f"{error}\nNothing was imported.") from None
    document, conflicts = tomlkit.parse(decode(path.read_bytes())), []
    for key in dict.fromkeys([*wanted, *last]):
        new, old, now = wanted.get(key), last.get(key), found.get(key)
        if key == "direct" or new in (old, now):
            continue
        if now == old:
            _set(document, key, new)
        else:
            change = "no longer sets it" if new is None else f"now has {new!r}"
            conflicts.append(
                f"You have changed `{key}` in exercises/{path.parent.name}/exercise.toml, and the "
                f"source {change}. Your value stays."
            )
    direct = found.get("direct", [])
    if isinstance(direct, list):
        added = [name for name in wanted.get("direct", []) if name not in last.get("direct", [])]
        existing = [n for n in dict.fromkeys(direct + added) if (path.parent / str(n)).exists()]
        if existing != direct:
            _set(document, "direct", existing or None)
    return (None if document.unwrap() == found else document.as_string()), conflicts


def _set(document: MutableMapping[str, Any], key: str, value: object) -> None:
    if value is None:
        del document[key]
    else:
        document[key] = _readable(value)


def _readable(value: Any) -> Any:
    """Give each item of a long list its own line."""
    is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if not is_texts or len(repr(value)) < _LONGEST_LINE:
        return value
    items = tomlkit.array()
    items.extend(tomlkit.string(item, multiline="\n" in item) for item in value)
    return items.multiline(True)
