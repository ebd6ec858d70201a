"""Self-contained HTML pages, from the templates beside this file.

A template extends `base.html`, whose Content-Security-Policy lets a page load nothing and run only
its own `style` and `script` blocks: `style=` and `onclick=` attributes have no effect.
"""

from __future__ import annotations

import base64
import hashlib
import re
import threading
from functools import cache
from importlib import resources

import jinja2
from jinja2.runtime import Macro
from markupsafe import Markup, escape
from msgspec import json

from grader.model.results import show_score
from grader.util.text import plural, printable

_ONE_AT_A_TIME = threading.RLock()  # or each of a class's threads would compile every template
_SHORT_BYTES, _MOST_RENDERED = 2000, 500
_rendered: dict[bytes, str] = {}
_CARET = re.compile(r"(?m)^(.*\n[ \t]*[~^]+)$\n?")
_TICKS = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


def render(template: str, **values: object) -> str:
    with _ONE_AT_A_TIME:
        return _environment().get_template(template).render(values)


def source(name: str) -> str:
    """Return a style sheet or a script as it is written."""
    return (resources.files(__name__) / "templates" / name).read_text("utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_harmless,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters |= {
        "out_of": show_score,
        "plural": plural,
        "markdown": _markdown,
        "words": _words,
        "svg_uri": _svg_uri,
        "csp_source": _csp_source,
    }
    environment.globals["once"] = _once
    return environment


def _once(macro: Macro, *arguments: object) -> str:
    """Call a macro that depends only on its arguments. A class's pages share most of their rows."""
    key = json.encode((macro.name, arguments))
    if key not in _rendered:
        if len(key) > _SHORT_BYTES:
            return macro(*arguments)
        if len(_rendered) == _MOST_RENDERED:
            _rendered.clear()
        _rendered[key] = macro(*arguments)
    return _rendered[key]


def _harmless(value: object) -> object:
    """Spell out control characters and text direction characters, which HTML escaping leaves in."""
    return printable(value) if type(value) is str else value


def _words(text: str, ticks: bool = True) -> Markup:
    """Show `this` as code, and keep a caret under the character that it points at."""
    pieces = _CARET.split(escape(printable(text)))
    pieces[::2] = [_TICKS.sub(r"<code>\1</code>", each) if ticks else each for each in pieces[::2]]
    pieces[1::2] = [f'<code class="caret" tabindex="0">{each}</code>' for each in pieces[1::2]]
    return Markup("".join(pieces))


def _markdown(text: str) -> Markup:
    from grader.reports.pages.markdown import harmless_html

    return harmless_html(text)


def _svg_uri(svg: str) -> Markup:
    """As an image's source, SVG can run no script, load nothing and restyle nothing."""
    if not re.search(r"<svg[^>]*\sxmlns\s*=", svg):  # needed in an image, though not inline
        svg = svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
    data = base64.b64encode(svg.strip().encode(errors="replace")).decode()
    return Markup(f"data:image/svg+xml;base64,{data}")


def _csp_source(code: str) -> Markup:
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return Markup(f"'sha256-{digest}'" if code else "'none'")
