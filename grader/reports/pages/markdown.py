"""Show a student's Markdown. It gets no HTML, link or image of its own: those stay as typed."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

from grader.util.text import printable

_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$[^$\s](?:[^$]*[^$\s])?\$")


def harmless_html(text: str) -> Markup:
    tokens = _PARSER.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # a table's alignment, which a page's policy refuses
    return Markup(printable(_PARSER.renderer.render(tokens, _PARSER.options, {})))


def _formula(state: StateInline, silent: bool) -> bool:
    """Keep a formula as it was typed, or Markdown would take its `*` and `\\` away."""
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("code_inline", "code", 0).content = found[0]
        state.pos = found.end()
    return bool(found)


_PARSER = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
_PARSER.inline.ruler.before("escape", "formula", _formula)
