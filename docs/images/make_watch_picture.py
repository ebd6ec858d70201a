"""Draw watch.svg from a real `grade watch`: a typical mistake, then the fixed file.

python docs/images/make_watch_picture.py    # on Linux or macOS, with the `test` extra installed
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from html import escape
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))

from support import grade  # noqa: E402
from support.pseudo_terminal import CLEAR, in_terminal  # noqa: E402

COLUMNS, CELL, ROW, MARGIN, BAR = 88, 8.4, 19, 16, 30
PALETTE = ("16181d", "ff7b72", "7ee787", "e3b341", "79c0ff", "d2a8ff", "76e3ea", "e6edf3")
COLOURS = [tuple(bytes.fromhex(colour)) for colour in PALETTE]
THEME = TerminalTheme(COLOURS[0], COLOURS[-1], COLOURS)
CONSOLE = Console(width=COLUMNS)


def record() -> dict[str, str]:
    """Return the screen after each save, by caption."""
    answers = ROOT / "solutions/rps-play"
    saves = {
        "grade watch: after a save": (answers / "wrong/tie_first.py", "Advice:"),
        "grade watch: after the next save": (answers / "play.py", "Solved!"),
    }
    screens = {}
    with tempfile.TemporaryDirectory() as workspace:
        grade("start", workspace)
        with in_terminal("watch", "rps-play", cwd=workspace, size=(40, COLUMNS)) as terminal:
            terminal.expect("Not started yet")
            for caption, (answer, last_news) in saves.items():
                shutil.copy(answer, Path(workspace, "rps-play/play.py"))
                terminal.expect(last_news, "q quit")
                screens[caption] = terminal.raw.rpartition(CLEAR)[2].strip()
            terminal.type("q")
            terminal.finish()
    return screens


def rows_of(screen: str) -> list[Text]:
    """Break long lines where the terminal did."""
    lines = Text.from_ansi(screen).split(allow_blank=True)
    return [row for line in lines for row in line.divide(range(COLUMNS, len(line), COLUMNS))]


def draw_row(row: Text, y: int) -> Iterator[str]:
    column = 0
    for text, style, _ in row.render(CONSOLE):
        for found in re.finditer(r"\S+( \S+)*", text):  # SVG would close up a wider gap
            words, x = escape(found[0]), MARGIN + CELL * (column + found.start())
            colour = style.color.get_truecolor(THEME) if style and style.color else None
            looks = f' fill="{colour.hex}"' if colour else ""
            looks += ' font-weight="bold"' if style and style.bold else ""
            looks += ' opacity=".7"' if style and style.dim else ""
            width = CELL * len(found[0])  # so that the columns line up in any font
            yield f'<text x="{x:.1f}" y="{y}" textLength="{width:.1f}"{looks}>{words}</text>'
        column += len(text)


def draw(screens: dict[str, str]) -> str:
    width, top, parts = round(COLUMNS * CELL) + 2 * MARGIN, 0, []
    for caption, screen in screens.items():
        rows = rows_of(screen)
        height = BAR + len(rows) * ROW + MARGIN
        parts += [
            f'<rect y="{top}" width="{width}" height="{height}" rx="8" fill="#{PALETTE[0]}"/>',
            f'<rect y="{top}" width="{width}" height="{BAR}" rx="8" fill="#30363d"/>',
            f'<text x="{width // 2}" y="{top + 20}" text-anchor="middle">{caption}</text>',
        ]
        for number, row in enumerate(rows, 1):
            parts += draw_row(row, top + BAR + number * ROW + 2)
        top += height + MARGIN
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" viewBox="0 0 {width} '
        f'{top - MARGIN}" fill="#{PALETTE[-1]}" font-size="14" '
        "font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\">"
    )
    return "\n".join([opening, *parts, "</svg>\n"])


if __name__ == "__main__":
    Path(__file__).with_name("watch.svg").write_text(draw(record()), encoding="utf-8")
