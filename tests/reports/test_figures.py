"""A failed check of a plot shows the figure, whether the check is guarded or direct."""

import base64
import io
import re

import pytest
from support import grade_json, make_course, write_files

pytestmark = pytest.mark.slow

CHECKS = """
    import work
    from work import early

    def test_right():
        assert work.chart("lime").get_title() == "Rain"

    def test_returned():
        assert work.chart("red").get_title() == "Snow"

    def test_not_returned():
        assert work.only_draws("blue") is not None

    def test_about_no_plot():
        assert work.total() == 3

    def test_without_pyplot():
        assert len(work.figure("red").axes) == 2

    def test_cannot_be_drawn():
        assert work.chart("red", r"$\\nonsense$").get_title() == "Snow"

    def test_drawn_on_import():
        assert len(early.patches) == 4

    def test_nothing_has_changed():
        assert work.current() == (4, 4)
"""
WORK = """
    import matplotlib.pyplot as plt
    from matplotlib.figure import Figure

    def chart(colour, title="Rain"):
        _, axes = plt.subplots()
        axes.set(title=title, facecolor=colour)
        return axes

    def only_draws(colour):
        chart(colour)

    def figure(colour):
        made = Figure()
        made.add_subplot(facecolor=colour)
        return made

    early = figure("blue").axes[0]

    def total():
        return 2

    def current():
        return plt.gcf().number, len(plt.get_fignums())
"""


def colours(check):
    """Return the colour in the middle of each of a check's figures."""
    from PIL import Image

    found = [re.search(r'base64,([^"]+)', picture["svg"])[1] for picture in check["pictures"]]
    images = [Image.open(io.BytesIO(base64.b64decode(data))) for data in found]
    return [image.getpixel((image.width // 2, image.height // 2))[:3] for image in images]


@pytest.mark.parametrize("settings", ["", "direct = true"])
def test_only_a_failed_check_of_a_plot_shows_its_figure(tmp_path, settings):
    make_course(tmp_path, {"test_it.py": CHECKS}, f"{settings}\n[limits]\ncpu_seconds = 20")
    write_files(tmp_path, {"work/task/work.py": WORK, "solutions/task/work.py": WORK})
    report = grade_json("--submission", "work", "--report", "html:page.html", cwd=tmp_path)
    checks = report["exercises"][0]["checks"]
    assert [check["status"] for check in checks] == ["passed", *["failed"] * 6, "passed"]
    red, blue = (255, 0, 0), (0, 0, 255)
    assert [colours(check) for check in checks] == [[], [red], [blue], [], [red], [], [blue], []]
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("<img") == 4
