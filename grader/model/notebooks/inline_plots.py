"""Close Matplotlib's figures when Jupyter does: at `plt.show()`, and at the end of each cell.

Otherwise the next plot would be drawn over the last one. A closed figure keeps its content.
"""

from __future__ import annotations

import sys
from typing import Any


class InlinePlots:
    """Replaces `plt.show` only while a cell runs, so a check can still look at what a call drew."""

    def __init__(self) -> None:
        self._usual_show: Any = None

    def before_statement(self) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and not self._usual_show:
            self._usual_show = pyplot.show
            vars(pyplot)["show"] = _close_all

    def after_cell(self) -> None:
        _close_all()
        if self._usual_show:
            vars(sys.modules["matplotlib.pyplot"])["show"] = self._usual_show
            self._usual_show = None


def _close_all(*args: object, **options: object) -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
