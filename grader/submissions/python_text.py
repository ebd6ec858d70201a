"""Turn what was saved as a Python file into UTF-8 code, or say what it is instead."""

from __future__ import annotations

import re

from grader.submissions.blame import Refused
from grader.util.text import decode

_NOT_CODE = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"PK\x03\x04": "a zip or a Word document",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "a rich text document",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
}
# `tokenize` reads a `# coding:` line, but cannot rewrite one.
_DECLARATION = r"(?a)\A((?:[ \t]*(?:#[^\n]*)?\n)??[ \t]*#[^\n]*?coding[:=][ \t]*)([-\w.]+)"


def require_python(path: str, data: bytes) -> str:
    """Return the file's code. Raises Refused if it is a document, a picture or other data."""
    start = data[:200].lstrip()
    kind = next((kind for magic, kind in _NOT_CODE.items() if start.startswith(magic)), None)
    text = python_text(data)
    if kind or "\0" in text:
        raise Refused(
            f"{path} is {kind or 'not text'}, not Python. Save your code as plain text, from a "
            "code editor."
        )
    return text


def python_text(data: bytes) -> str:
    """Decode a file, and make any `# coding:` line say UTF-8, which is how it is written out."""
    declared = re.match(_DECLARATION.encode(), data)
    text = decode(data, declared[2].decode() if declared else "").lstrip("\ufeff")
    return re.sub(_DECLARATION, r"\1utf-8", text, count=1)
