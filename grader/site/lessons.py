"""Turn a lesson or a hint into HTML for the site, with its pictures inside."""

from __future__ import annotations

import base64
import mimetypes
import re
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

from grader.model.course import Exercise

_OTHER_LESSON = re.compile(r"\.\./([^/]+)(?:/(?:README\.md)?)?")
_FOR_A_TERMINAL = re.compile(r"(?ms)^## In a terminal *$.*?(?=^## |\Z)")
_PARSER = MarkdownIt("js-default")  # HTML in the text stays text


def to_html(text: str, exercise: Exercise | None = None) -> str:
    """`exercise` is from the public copy of the course, so any file in its folder may be shown."""
    tokens = _PARSER.parse(_FOR_A_TERMINAL.sub("", text))
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "image" and exercise:
            _embed(token, exercise)
        elif token.type == "link_open":
            _relink(token)
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _embed(image: Token, exercise: Exercise) -> None:
    address = urlsplit(str(image.attrs["src"]))
    path = (exercise.folder / unquote(address.path)).resolve()
    is_public = path.is_relative_to(exercise.folder.parent.resolve())
    if not address.netloc and is_public and path.is_file():
        kind, data = mimetypes.guess_type(path)[0], base64.b64encode(path.read_bytes()).decode()
        image.attrs["src"] = f"data:{kind};base64,{data}"


def _relink(link: Token) -> None:
    address = str(link.attrs["href"])
    if lesson := _OTHER_LESSON.fullmatch(address):
        link.attrs["href"] = f"#{lesson[1]}"
    elif urlsplit(address).scheme:
        link.attrs |= {"target": "_blank", "rel": "noopener"}
    else:  # the site has no page for a file of the course
        del link.attrs["href"]
