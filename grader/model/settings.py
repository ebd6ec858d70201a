"""Read a TOML file of settings against a table of its keys, naming the file and key of a fault."""

from __future__ import annotations

import json
import math
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from grader.util.errors import CourseError, nearest
from grader.util.text import decode, shorten


class Key(NamedTuple):
    wanted: str  # completes "must be ..."
    accepts: Callable[[Any], bool]
    required: bool = False


Schema = Mapping[str, "Key | Schema"]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9 and math.isfinite(value)


def _is_texts(value: Any) -> bool:
    return type(value) is list and all(type(item) is str and item.strip() for item in value)


def _stays_inside(path: str) -> bool:
    parsed = PureWindowsPath(path)  # the stricter reading: it knows both kinds of slash
    return bool(parsed.parts) and not parsed.anchor and ".." not in parsed.parts


TEXT = Key("text in quotes", lambda value: type(value) is str and bool(value.strip()))
TEXTS = Key('a list of texts, such as ["one", "two"]', _is_texts)
PATHS = Key(
    'a list of paths inside the exercise\'s folder, such as ["board.py"]',
    lambda value: _is_texts(value) and all(map(_stays_inside, value)),
)
FLAG = Key("true or false", lambda value: type(value) is bool)
NUMBER = Key("a number, 0 or more", lambda value: _is_number(value) and value >= 0)
POSITIVE = Key("a number above 0", lambda value: _is_number(value) and value > 0)
COUNT = Key("a whole number above 0", lambda value: type(value) is int and 0 < value < 10**9)
FORMAT = COUNT._replace(wanted="the number 1", required=True)


def required(key: Key) -> Key:
    return key._replace(required=True)


def one_of(*choices: str) -> Key:
    return Key(" or ".join(f'"{choice}"' for choice in choices), lambda value: value in choices)


def read_settings(path: Path, schema: Schema, newest_format: int = 1) -> dict[str, Any]:
    try:
        text = decode(path.read_bytes())
        settings = tomllib.loads(text)
    except FileNotFoundError:
        raise CourseError(f"{path} is missing. Create it: see docs/authoring.md.") from None
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise CourseError(f"{path} is not valid TOML: {error}.{_quote(text, error)}") from None
    # First, because a newer format may have keys that this version does not know.
    found = settings.get("format")
    if "format" in schema and type(found) is int and found > newest_format:
        raise CourseError(
            f"{path}: `format` is {found}, but this version reads only format {newest_format}. "
            "Upgrade kata-grader."
        )
    _validate(path, settings, schema, "")
    return settings


def to_toml(settings: Mapping[str, Any]) -> str:
    """Write settings that `read_settings` could have returned."""
    lines = []
    for name, value in sorted(settings.items(), key=lambda item: type(item[1]) is dict):
        if type(value) is dict:
            lines.append(f"\n[{name}]\n{to_toml(value)}")
        else:  # as JSON, such values are TOML too, but for one character
            written = json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
            lines.append(f"{name} = {written}\n")
    return "".join(lines)


def _quote(text: str, error: Exception) -> str:
    """Show the line that the TOML reader stopped at, since its message names no key."""
    lines = text.rstrip().split("\n")
    found = re.search(r"at line (\d+)", str(error))
    line = lines[min(int(found[1]), len(lines)) - 1 if found else -1].strip(" \t")
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        advice = 'Use straight quotes, "like these".'
    elif re.search("[\u00a0\u2000-\u200b\u202f\u3000\ufeff]", line):
        advice = "That line has an invisible character, such as a no-break space. Type it again."
    else:
        advice = 'Write key = value, each key once, with values like "text", 2.5, true or ["a"].'
    return f"\n  {shorten(line, 200)}\n{advice}"


def _validate(path: Path, table: dict[str, Any], schema: Schema, prefix: str) -> None:
    for name, value in table.items():
        key = schema.get(name)
        if key is None:
            raise CourseError(f"{path}: unknown key `{prefix}{name}`. {_suggest(name, schema)}")
        if not isinstance(key, Key):
            if type(value) is not dict:
                raise CourseError(f"{path}: `{name}` must be a table, written [{name}].")
            _validate(path, value, key, f"{name}.")
        elif not key.accepts(value):
            raise CourseError(f"{path}: `{prefix}{name}` must be {key.wanted}, not {value!r}.")
    for name, key in schema.items():
        if isinstance(key, Key) and key.required and name not in table:
            raise CourseError(f"{path}: `{name}` is missing. It must be {key.wanted}.")


def _suggest(name: str, schema: Schema) -> str:
    for table, keys in schema.items():
        if not isinstance(keys, Key) and (near := nearest(name, keys, 0.8)):
            return f"Did you mean `{near}`, under [{table}]?"
    if near := nearest(name, schema, 0.5):
        return f"Did you mean `{near}`?"
    return f"The keys here are {', '.join(schema)}. Others go above the first [table]."
