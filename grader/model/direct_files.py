"""Choose the course's files that a process for direct checks gets. The student can read them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping

from grader.model import visibility
from grader.model.course import Exercise, is_hidden
from grader.model.visibility import Audience

_IMPORT = r"\b(import|from)(\s[^\n#]*|\s*\([^)]*)"  # up to a name, which may be in brackets
_LISTS_A_FOLDER = re.compile(rb"\b(iterdir|listdir|scandir|walk)\(|glob\(.{0,40}\*['\"]")


def files_for(exercise: Exercise, check_files: Collection[str]) -> dict[str, bytes]:
    """Return what these files of checks may use, by path within `exercises/`.

    They get the public files, but no guarded check. Hidden checks also get each hidden helper or
    data file that they name, or that such a helper names.
    """
    top = f"{exercise.name}/"
    wanted = {top + name for name in check_files}
    guarded = {top + name for name in exercise.guarded_names()}

    def files_of(audience: Audience) -> dict[str, bytes]:
        return {n: content for n, content in _files(exercise, audience).items() if n not in guarded}

    chosen = files_of(Audience.WORKSPACE)
    if wanted <= chosen.keys():
        return chosen
    hidden = {n: content for n, content in files_of(Audience.CHECKS).items() if n not in chosen}
    added = wanted | {name for name in hidden if _is_loaded_by_pytest(name, wanted)}
    if any(map(is_hidden, wanted)):
        added |= {name for name in chosen if _is_loaded_by_pytest(name, wanted)}
        added = _with_what_they_name(added, chosen | hidden)
    return chosen | {name: hidden[name] for name in added if name in hidden}


def second_run_files(exercise: Exercise, hidden: bool) -> dict[str, bytes]:
    """Hidden checks get all that they have when guarded, as only a status leaves their process."""
    return _files(exercise, Audience.WORKSPACE) | (
        _files(exercise, Audience.CHECKS) if hidden else {}
    )


def _files(exercise: Exercise, audience: Audience) -> dict[str, bytes]:
    own = visibility.exercise_files(exercise, audience)
    found = {f"{exercise.name}/{n}": data for n, data in own.items() if n not in exercise.files}
    return found | visibility.shared_files(exercise.course_root, audience)


def _is_loaded_by_pytest(name: str, check_files: Collection[str]) -> bool:
    folder, file = posixpath.split(name)
    is_above = any(check.startswith(posixpath.join(folder, "")) for check in check_files)
    return is_above and file in ("conftest.py", "__init__.py")


def _with_what_they_name(start: set[str], files: Mapping[str, bytes]) -> set[str]:
    found, unread = set(start), list(start)
    while unread:
        reader = unread.pop()
        is_a_doctest = reader in start and reader.endswith(".txt")
        if is_a_doctest or reader.endswith(".py"):
            named = [n for n in files if n not in found and _is_named(n, files.get(reader, b""))]
            found.update(named)
            unread += named
    return found


def _is_named(name: str, code: bytes) -> bool:
    path, suffix = posixpath.splitext(name)
    *folders, stem = path.split("/")[1:] or [path]
    if suffix == ".py":
        word = folders[-1] if stem == "__init__" and folders else stem
        quoted = re.escape(word)
        patterns = [rf"{_IMPORT}\b{quoted}\b", rf"['\"./]{quoted}(\.py)?['\"]"]
    else:
        if _LISTS_A_FOLDER.search(code):
            return True
        words = [stem, *(folder for folder in folders if folder != "hidden")]
        patterns = [rf"['\"/]{re.escape(word)}['\"/.]" for word in words]
        patterns += [rf"[*}}'\"]{re.escape(suffix)}['\"]"] if suffix else []  # as in "*.csv"
    return bool(re.search("|".join(patterns).encode(errors="replace"), code))
