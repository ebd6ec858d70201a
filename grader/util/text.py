"""Read text as people save it, and show any text harmlessly."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Control characters (except tab and newline), characters that reorder a line, and what XML forbids.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_CI_COMMAND = r"(?m)(##(?:vso)?(?=\[)|^[^\S\n]*(?=::))(.)"


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, with or without a BOM; lines end in "\\n"."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    start = data[:200]
    if encoding is None and start.count(0) > len(start) // 3:
        encoding = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = data.decode(encoding or "cp1252", "replace")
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
    if "##" not in text and "::" not in text:
        return text
    return re.sub(_CI_COMMAND, lambda found: found[1] + spell(found[2]), text)


def shorten(text: str, most: int) -> str:
    """Cut the middle out of a text that has more than `most` characters."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]} ...[{len(text) - 2 * half:,} characters left out]... {text[-half:]}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
