"""Read and write TOML files of settings. Every error names the file, the key and what it must be.

A file is described by a subclass of `Settings`, with one field for each key, and msgspec does the
validation. The field for a [table] has another such class as its type. The field for a [[list]] of
tables is a list of that class. A field with no default is required.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Meta
from msgspec.structs import fields

from grader.util.errors import CourseError, nearest
from grader.util.text import decode, shorten

FORMAT = 1
PATHS_INSIDE = 'a list of paths inside the exercise\'s folder, such as ["board.py"]'
_TOO_LARGE = 10**9

# Each description completes the sentence "`key` must be ...".
Text = Annotated[str, Meta(pattern=r"\S", description="text in quotes")]
Texts = Annotated[tuple[Text, ...], Meta(description='a list of texts, such as ["one", "two"]')]
Paths = Annotated[tuple[Text, ...], Meta(description=PATHS_INSIDE)]
Count = Annotated[int, Meta(gt=0, lt=_TOO_LARGE, description="a whole number above 0")]
Format = Annotated[int, Meta(ge=1, le=FORMAT, description=f"the number {FORMAT}")]
# With `float` alone, msgspec would turn 10 into 10.0.
Number = Annotated[
    Annotated[int, Meta(ge=0, lt=_TOO_LARGE)] | Annotated[float, Meta(ge=0, lt=_TOO_LARGE)],
    Meta(description="a number, 0 or more"),
]
Percent = Annotated[
    Annotated[int, Meta(ge=0, le=100)] | Annotated[float, Meta(ge=0, le=100)],
    Meta(description="a number from 0 to 100"),
]
Positive = Annotated[
    Count | Annotated[float, Meta(gt=0, lt=_TOO_LARGE)], Meta(description="a number above 0")
]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The base class of a file of settings, and of each table in such a file."""


S = TypeVar("S", bound=Settings)


def read_settings(path: Path, kind: type[S]) -> S:
    """Read and validate a file. Raises CourseError."""
    return validate(path, read_toml(path), kind)


def read_toml(path: Path) -> dict[str, object]:
    try:
        text = decode(path.read_bytes())
        return tomllib.loads(text)
    except FileNotFoundError:
        raise CourseError(f"{path} is missing. Create it: see docs/authoring.md.") from None
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise CourseError(f"{path} is not valid TOML: {error}.{_quote(text, error)}") from None


def validate(path: Path, table: Mapping[str, object], kind: type[S]) -> S:
    """Turn what was read from `path` into settings. Raises CourseError."""
    # The format comes first, because a newer one may have keys that this version does not know.
    found = table.get("format")
    if "format" in kind.__struct_fields__ and type(found) is int and found > FORMAT:
        raise CourseError(
            f"{path}: `format` is {found}, but this version reads only format {FORMAT}. "
            "Upgrade kata-grader."
        )
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise CourseError(f"{path}: {_explain(table, kind) or error}") from None


def to_toml(settings: Mapping[str, object]) -> str:
    import tomlkit

    return tomlkit.dumps(settings)


def _quote(text: str, error: Exception) -> str:
    """Show the line that the TOML reader stopped at, because its own message names no key."""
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


def _explain(table: Mapping[str, object], kind: type[Settings], prefix: str = "") -> str | None:
    """Find the first key that msgspec refuses, and say what is wrong with it."""
    types = {field.encode_name: field.type for field in fields(kind)}
    for name, value in table.items():
        if name not in types:
            return f"unknown key `{prefix}{name}`. {_suggest(name, types)}"
        try:
            msgspec.convert(value, types[name])
        except msgspec.ValidationError:
            return _explain_value(prefix + name, value, types[name])
    for field in fields(kind):
        if field.required and field.encode_name not in table:
            key = prefix + field.encode_name
            return f"`{key}` is missing. It must be {_describe(field.type, key)}."
    return None


def _explain_value(key: str, value: object, wanted: object) -> str:
    if kind := _table_in(wanted):
        items = enumerate(value, 1) if isinstance(value, list) else [(0, value)]
        for number, item in items:
            if isinstance(item, dict) and (problem := _explain(item, kind, f"{key}.")):
                return f"in [[{key}]] number {number}, {problem}" if number else problem
    return f"`{key}` must be {_describe(wanted, key)}, not {value!r}."


def _describe(wanted: object, key: str) -> str:
    """Put a field's type into words that complete the sentence "`key` must be ..."."""
    origin, parts = get_origin(wanted), get_args(wanted)
    if origin is Annotated:
        return parts[-1].description or _describe(parts[0], key)
    if origin is Literal:
        return " or ".join(f'"{choice}"' for choice in parts)
    if origin in (Union, UnionType):
        return " or ".join(_describe(part, key) for part in parts if part is not NoneType)
    if _table_in(wanted):
        return f"a list of tables, written [[{key}]]" if parts else f"a table, written [{key}]"
    return "true or false" if wanted is bool else f"of the type {getattr(wanted, '__name__', '')}"


def _table_in(wanted: object) -> type[Settings] | None:
    """Return the class of the table, if the type is a table or a list of tables."""
    if isinstance(wanted, type) and issubclass(wanted, Settings):
        return wanted
    return next(filter(None, map(_table_in, get_args(wanted))), None)


def _suggest(name: str, types: Mapping[str, object]) -> str:
    if near := nearest(name, types, 0.8):
        return f"Did you mean `{near}`?"
    for key, wanted in types.items():
        kind = _table_in(wanted)
        if kind and (near := nearest(name, kind.__struct_encode_fields__, 0.8)):
            heading = f"[[{key}]]" if get_origin(wanted) in (list, tuple) else f"[{key}]"
            return f"Did you mean `{near}`, under {heading}?"
    if near := nearest(name, types, 0.5):
        return f"Did you mean `{near}`?"
    return f"The keys here are {', '.join(types)}. Other keys go above the first [table]."
