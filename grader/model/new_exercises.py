"""What `grade new` and `grade import` both need in order to add an exercise to a course."""

from __future__ import annotations

import re
from pathlib import Path

from grader.model.settings import FORMAT

# The names of a course's own folders, and the folder names that Windows forbids.
_RESERVED = r"(?i)hidden|exercises|solutions|right|wrong|con|prn|aux|nul|(com|lpt)\d"


def problem_with_name(name: str) -> str | None:
    if not re.fullmatch(r"[^\W_][\w-]{0,63}", name):
        return (
            f"{name!r} cannot be an exercise's name. Use up to 64 letters, digits, - and _, "
            "starting with a letter or digit, as in word-count."
        )
    if re.fullmatch(_RESERVED, name):
        return f"{name!r} cannot be an exercise's name, as it is reserved. Choose another name."
    return None


def first_settings(root: Path) -> dict[str, object]:
    """Return the keys of course.toml for a new course in this folder."""
    title = re.sub(r"[-_]", " ", root.name).strip().capitalize() or "My course"
    return {"format": FORMAT, "title": title}
