"""The [rules] of an exercise: what the student's source must not use, and what it must."""

from __future__ import annotations

import builtins
import keyword
import re
from enum import Enum, auto
from typing import NamedTuple

from grader.model import settings
from grader.util.errors import nearest

RULES_CHECK = "rules"  # the id of the check that reports them
ANY_MODULE = "*"
_RECURSION = "recursion"
_KEYWORDS = frozenset({*keyword.kwlist, "match"}) - {"as", "from", "import", "elif"}
_NAME = r"[^\W\d]\w*"


class Kind(Enum):
    """What a rule is about."""

    BUILT_IN = auto()  # sorted
    METHOD = auto()  # .sort
    MODULE = auto()  # import heapq
    MODULE_NAME = auto()  # math.sqrt
    KEYWORD = auto()  # while
    RECURSION = auto()


class Feature(NamedTuple):
    """Something that code may use."""

    kind: Kind
    name: str = ""

    def __str__(self) -> str:
        if self.kind is Kind.MODULE:
            return "an import" if self.name == ANY_MODULE else f"the module `{self.name}`"
        if self.kind is Kind.RECURSION:
            return "recursion (a function that calls itself)"
        return f"the method `.{self.name}`" if self.kind is Kind.METHOD else f"`{self.name}`"


def feature_of(entry: str) -> Feature | None:
    """Read one entry of `forbid` or `require`. Return None if it names nothing that is known."""
    text = " ".join(entry.split()).removesuffix("()")
    if text.lower() == _RECURSION:
        return Feature(Kind.RECURSION)
    if found := re.fullmatch(rf"import(?: (\*|{_NAME}(?:\.{_NAME})*))?", text):
        return Feature(Kind.MODULE, found[1] or ANY_MODULE)
    if text in _KEYWORDS:
        return Feature(Kind.KEYWORD, text)
    if re.fullmatch(rf"{_NAME}(\.{_NAME})+", text):
        owner, _, name = text.partition(".")
        is_method = isinstance(getattr(builtins, owner, None), type)  # such as list.sort
        return Feature(Kind.METHOD, name) if is_method else Feature(Kind.MODULE_NAME, text)
    if re.fullmatch(rf"\.{_NAME}", text):
        return Feature(Kind.METHOD, text[1:])
    return Feature(Kind.BUILT_IN, text) if hasattr(builtins, text) else None


class Rules(settings.Settings, frozen=True):
    """The [rules] table."""

    forbid: settings.Texts = ()
    require: settings.Texts = ()
    penalty: settings.Percent = 100  # of the score that the checks give

    @property
    def forbidden(self) -> list[Feature]:
        return list(filter(None, map(feature_of, self.forbid)))

    @property
    def required(self) -> list[Feature]:
        return list(filter(None, map(feature_of, self.require)))

    def problem(self) -> str | None:
        """Say what is wrong with these rules. A rule that is misspelt would never be broken."""
        for key, entries in (("forbid", self.forbid), ("require", self.require)):
            for entry in entries:
                if feature_of(entry) is None:
                    return f"`rules.{key}` has {entry!r}, which is not known. {_advice(entry)}"
        if both := [feature for feature in self.forbidden if feature in self.required]:
            return f"[rules] both forbids and requires {both[0]}. Keep one of the two."
        return None


def _advice(entry: str) -> str:
    import sys

    if entry in sys.stdlib_module_names:
        return f'Did you mean "import {entry}"?'
    if any(hasattr(kind, entry) for kind in (list, str, dict, set)):
        return f'Did you mean the method ".{entry}"?'
    if near := nearest(entry, [*vars(builtins), *_KEYWORDS, _RECURSION], 0.75):
        return f'Did you mean "{near}"?'
    return 'Write "sorted", ".sort", "import heapq", "math.sqrt", "while" or "recursion".'
