"""Write the site. It is made from the public copy of a course, so it cannot hold a secret."""

from __future__ import annotations

import base64
import mimetypes
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
from markdown_it import MarkdownIt
from markdown_it.token import Token

from grader.grading.engine import Engine
from grader.model import visibility
from grader.model.course import Course, Exercise
from grader.model.notebooks import is_notebook
from grader.model.outcomes import Check
from grader.model.sources import Sources
from grader.reports import pages
from grader.site import runtime
from grader.util.archives import public_code, zipped
from grader.util.digests import digest
from grader.util.errors import CourseError, UsageError
from grader.util.files import cannot_write, contents
from grader.util.stored import STATE_FOLDER, StateFile
from grader.util.text import decode
from grader.util.updating import IfEdited, Updater

_HERE = Path(__file__).parent
_NOT_FOR_THE_BROWSER = "cli arena authoring classroom importing similarity site/page site/vendor"
_SHARED_TEMPLATES = ("base.css", "parts.css", "stepper.css", "stepper.js")
_OTHER_LESSON = re.compile(r"\.\./([^/]+)(?:/(?:README\.md)?)?")
_FOR_A_TERMINAL = re.compile(r"(?ms)^## In a terminal *$.*?(?=^## |\Z)")
_PARSER = MarkdownIt("js-default")  # HTML in the text stays text


def editable(exercises: Sequence[Exercise]) -> tuple[list[Exercise], list[str]]:
    """Return the exercises whose files a text editor can show, and a note about each other one."""
    fitting, notes = [], []
    for exercise in exercises:
        stubs = {} if exercise.fault else exercise.read(exercise.files)
        if other := [file for file, data in stubs.items() if is_notebook(file) or b"\0" in data]:
            notes.append(f"{exercise.name} is left out, as the site cannot edit {other[0]}.")
        else:
            fitting.append(exercise)
    if not fitting:
        raise UsageError(f"{notes[0]} Use `grade release` for such exercises.")
    return fitting, notes


def write_site(course: Course, target: Path, python: runtime.Runtime) -> list[str]:
    """Return notes for the instructor."""
    assert course.scope == "visible"
    course_files = {f"exercises/{n}": data for n, data in contents(course.root / "exercises")}
    course_files["plans.json"] = msgspec.json.encode(_plans(course))
    skipped = tuple(f"grader/{folder}/" for folder in _NOT_FOR_THE_BROWSER.split())
    code = {name: data for name, data in public_code().items() if not name.startswith(skipped)}
    settings = {
        "format": 1,
        "title": course.title,
        "hand_in": to_html(course.hand_in or ""),
        "exercises": [_described(exercise) for exercise in course.exercises],
        "python": {"address": python.address, "suffix": python.suffix, "packages": python.packages},
    }
    assets = {
        **dict(contents(_HERE / "page")),
        **{name: pages.source(name).encode() for name in _SHARED_TEMPLATES},
        "codemirror.js": (_HERE / "vendor/codemirror.js").read_bytes(),
        "codemirror-licences.txt": (_HERE / "vendor/LICENSES.txt").read_bytes(),
        "course.json": msgspec.json.encode(settings),
        "course.zip": zipped(course_files),
        "python.zip": zipped(code | runtime.pure_libraries()),
    }
    # A new version gets a new folder, so a browser's cache never mixes two versions.
    folder = f"assets-{digest(assets)[:10]}"
    files = {f"{folder}/{name}": data for name, data in assets.items()} | python.files
    page = pages.render("site.html", title=course.title, assets=folder)
    return _bring_up_to_date(target, files | {".nojekyll": b"", "index.html": page.encode()})


def exercises_in(site: Path) -> list[str]:
    """Name the exercises of a site that was written earlier."""
    names = []
    for file in site.glob("assets-*/course.json"):
        try:
            names += [each["name"] for each in msgspec.json.decode(file.read_bytes())["exercises"]]
        except (OSError, ValueError, LookupError, msgspec.DecodeError):
            raise UsageError(f"{file} cannot be read. Name the site's exercises.") from None
    return names


def require_free(target: Path) -> None:
    """Refuse a folder whose other files would be published along with the site."""
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file. Name a folder for the site.")
    names = sorted(os.listdir(target)) if target.exists() else []
    others = [name for name in names if not name.startswith((".", "CNAME", "README", "LICENSE"))]
    if others and not (target / STATE_FOLDER / "site.json").exists():
        raise UsageError(
            f"{target} is not a site, and holds {others[0]}, which would be published too. Name a "
            "new or empty folder."
        )


def _plans(course: Course) -> dict[str, list[Check]]:
    """The checks and their points come from the course alone, never from a student's code."""
    plans = {}
    with Engine(course, jobs=1, secret="") as engine:
        for exercise in course.exercises:
            grading = engine.grade(msgspec.structs.replace(exercise, rules=None), Sources())
            if grading.fault:
                raise CourseError(grading.fault)
            plans[exercise.name] = grading.checks
    return plans


def _described(exercise: Exercise) -> dict[str, object]:
    def texts(files: Sequence[str]) -> dict[str, str]:
        return {f: decode(data) for f, data in exercise.read(files).items() if b"\0" not in data}

    lesson = exercise.folder / "README.md"
    stubs = texts(exercise.files)
    to_read = texts(
        [*(file for file in exercise.given if file.endswith(".py")), *exercise.check_names()]
    )
    return {
        "name": exercise.name,
        "title": exercise.title,
        "part": exercise.part,
        "difficulty": exercise.difficulty,
        "lesson": to_html(decode(lesson.read_bytes()), exercise) if lesson.is_file() else "",
        "hints": [to_html(hint, exercise) for hint in exercise.hints],
        "stubs": stubs,
        "to_read": to_read,
        "has_demo": "demo.py" not in stubs and (exercise.folder / "demo.py").is_file(),
        "has_hidden": visibility.hidden_share(exercise) is not None,
        "version": digest(to_read)[:10],
    }


def _bring_up_to_date(target: Path, files: Mapping[str, bytes]) -> list[str]:
    record = StateFile(target / STATE_FOLDER, "site")
    digests = record.read(str)
    updater = Updater(target, digests)
    try:
        record.write(digests)  # so that an interrupted run can be repeated
        for name in [*files, *(digests.keys() - files.keys())]:
            if (target / name).resolve().is_relative_to(target.resolve()):
                updater.update(name, files.get(name), IfEdited.COPY_AND_REPLACE)
    except OSError as error:
        raise cannot_write(target, error, "Fix that, and run this again.") from None
    record.write(digests)
    return [f"{name} had been edited, and is kept as {c}." for name, c in updater.copies.items()]


def to_html(text: str, exercise: Exercise | None = None) -> str:
    """Turn a lesson or a hint into HTML, with its pictures inside.

    `exercise` is from the public copy of the course, so any file in its folder may be shown.
    """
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
