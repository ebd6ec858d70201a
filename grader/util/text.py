"""Read text as people save it, and show any text harmlessly."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

# A short file gives too little evidence to choose between older encodings, so there is only one.
LEGACY_ENCODING = "cp1252"
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Control characters (except tab and newline), characters that reorder a line, and what XML forbids.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_CI_COMMAND = r"(?m)(##(?:vso)?(?=\[)|^[^\S\n]*(?=::))(.)"


def decode(data: bytes, declared: str = "") -> str:
    """Decode Unicode or Windows-1252, with or without a BOM; lines end in "\\n"."""
    return with_plain_line_ends(data.decode(encoding_of(data, declared), "replace"))


@lru_cache(maxsize=8)  # several steps read the same student's file
def encoding_of(data: bytes, declared: str = "") -> str:
    """Name the encoding that `decode` uses. `declared` is one that the file itself names."""
    from chardet import detect, registry

    known = filter(None, map(registry.lookup_encoding, (*_UNICODE, LEGACY_ENCODING, declared)))
    found = detect(data, max_bytes=len(data) + 1, include_encodings=known, compat_names=False)
    return found["encoding"] or LEGACY_ENCODING  # chardet gives None for data that is not text


def from_utf8(data: bytes) -> str:
    """Read bytes that need no detection, such as an answer's Python files in `Sources`."""
    return with_plain_line_ends(data.decode("utf-8-sig", "replace"))


def load_the_decoder() -> None:
    """The first call of `decode` is slow. Make it once now, and not again in each fork."""
    decode(b"a")


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Spell out every character that a terminal, a log or an XML reader might act on."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text)


def defuse(text: str, spell: Callable[[str], str] = {"[": " [", ":": "| :"}.__getitem__) -> str:
    """Break up whatever a CI runner would obey as a command, in case the text reaches its log.

    `spell` gives another way to write the character that completes a command.
    """
    if "##" not in text and not re.search(r"\n[^\S\n]*::", f"\n{text}"):  # a quicker search
        return text
    return re.sub(_CI_COMMAND, lambda found: found[1] + spell(found[2]), text)


def shorten(text: str, most: int) -> str:
    """Cut the middle out of a text that has more than `most` characters."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]} ...[{len(text) - 2 * half:,} characters left out]... {text[-half:]}"


def labelled(label: str, text: str) -> str:
    """Write one row of an explanation, such as "expected: 4". All rows have the same margin."""
    return f"{label and f'{label}:':<10}" + text.replace("\n", "\n" + " " * 10)


def first_few(names: Sequence[str], most: int = 10) -> str:
    """List people's names, which may hold commas."""
    return "; ".join([*names[:most], *(["..."] if names[most:] else [])])


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def text_of(error: BaseException) -> str:
    """Return an exception's message, or "" if its own `__str__` fails."""
    try:
        return str.__str__(str(error))
    except Exception:
        return ""
