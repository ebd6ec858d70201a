"""A terminal shows the text version of a lesson's picture."""

import pytest
from support import make_course

from grader.model.course import load_course
from grader.workspace.reading import render_lesson


def shown(folder, lesson, files):
    make_course(folder, {"README.md": lesson, **files})
    return render_lesson(load_course(folder).exercises[0])


@pytest.mark.parametrize("link", ["a%20tree.svg", "./a%20tree.png", "<a tree.svg>"])
def test_the_text_version_follows_the_caption(tmp_path, link):
    drawing = "\ufeff *\r\n/ \\ `x`\r\n".encode()
    text = shown(tmp_path, f"Before\n\n![A *small* tree]({link})\n\nAfter", {"a tree.txt": drawing})
    lines = [line for line in text.splitlines() if line]
    assert lines == ["Before", "Picture: A small tree", "   *", "  / \\ `x`", "After"]


@pytest.mark.parametrize("link", ["none.svg", "hidden/key.svg", "../task/hidden/key.svg"])
def test_without_a_public_text_version_only_the_caption_is_shown(tmp_path, link):
    assert shown(tmp_path, f"![A tree]({link})", {"hidden/key.txt": "key"}) == "Picture: A tree"


def test_a_picture_cannot_control_the_terminal(tmp_path):
    text = shown(tmp_path, "- ![](tree.svg)", {"tree.txt": "top\x1b[2J"})
    assert "Picture: tree.svg" in text and "top" in text and "\x1b" not in text
