"""Turn a folder of tests into one exercise. The files keep their places within the folder."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from grader.importing import mentions, python_code
from grader.importing.draft import Draft, exercise_name, in_hidden, read_bytes, read_text, tidy
from grader.importing.suites import gradescope
from grader.importing.suites.answer import add_answer, is_test_file
from grader.importing.suites.splitting import without_tests
from grader.model.course import is_hidden
from grader.util.text import decode

_PRIVATE = re.compile(r"(?i)(?<![a-z])(hidden|private|secret)")
_OF_THE_OLD_TOOL = re.compile(r"run_autograder|run_tests\.py|setup\.sh|__init__\.py|README.*")
_LESSONS = ("instructions.md", "assignment.md", "task.md")
_SECONDS = 10
_MOST_LISTED = 12


def find_tests(files: Mapping[str, Path]) -> dict[str, str]:
    """Return the code of each file of tests."""
    codes = {name: read_text(path) for name, path in files.items() if is_test_file(name)}
    return {
        name: code
        for name, code in codes.items()
        if re.search(r"(?m)^\s*(async )?def test|^class .*TestCase", code)
    }


def read_folder(source: Path, files: Mapping[str, Path], solution: Path) -> Draft:
    """`files` are those of `source`, or of its folder if it is one file of tests."""
    all_tests = find_tests(files)
    tests = {n: code for n, code in all_tests.items() if source.is_dir() or files[n] == source}
    others = {name: path for name, path in files.items() if name not in all_tests}
    for name, code in tests.items():
        python_code.parse(code, files[name])  # a later step would only miss the file's imports
    is_gradescope = any(gradescope.LIBRARY in code for code in tests.values())
    name = source.parent.name if source.name in ("tests", "test", "src") else source.stem
    tool = "gradescope-utils" if is_gradescope else "a folder of tests"
    title = re.sub(r"[-_]", " ", name).capitalize()
    draft = Draft(exercise_name(name), source, tool, title, weights_are_points=is_gradescope)
    conftests = {n: read_text(p) for n, p in others.items() if p.name == "conftest.py"}
    others = add_answer(draft, solution, [*tests.values(), *conftests.values()], others)
    secret = {n: p for n, p in others.items() if mentions.looks_secret(n)}

    points, hidden_by_default = 0.0, _is_hidden_by_default(others)
    for name, code in tests.items():
        is_private = hidden_by_default or bool(_PRIVATE.search(name))
        converted = gradescope.convert(draft, code, files[name], is_hidden=is_private)
        points += converted.points
        _add_tests(draft, _as_check_file(name), converted, others, secret)
    if is_gradescope:
        _settle_gradescope(draft, points)
    for name, code in conftests.items():
        if not _PRIVATE.search(name):
            draft.files[name] = code.encode()
        if "/" in name and any(
            n.startswith(in_hidden(name)[: -len("conftest.py")]) for n in draft.files
        ):
            draft.files[in_hidden(name)] = code.encode()
    _add_what_they_use(draft, others, secret)
    _add_lesson(draft, others)
    draft.settings["limits"] = {"cpu_seconds": _SECONDS}
    return draft


def _settle_gradescope(draft: Draft, points: float) -> None:
    draft.settings["points"] = tidy(points)
    if any(map(is_hidden, draft.files)):
        draft.settings["feedback"] = "verdict"
    if any(not is_hidden(name) and is_test_file(name) for name in draft.files):
        draft.note(
            "Gradescope shows only the results of a visible test. Here, students can also read "
            'its code. Give @visibility("hidden") to a test that they must not read.'
        )


def _is_hidden_by_default(files: Mapping[str, Path]) -> bool:
    runners = (read_text(path) for name, path in files.items() if name.endswith(".py"))
    pattern = r"JSONTestRunner\((?:[^()]|\([^()]*\))*\bvisibility\s*=\s*['\"](?!visible)"
    return any(re.search(pattern, code) for code in runners)


def _as_check_file(name: str) -> str:
    """unittest also finds tests.py and testAdd.py, but pytest does not."""
    path = PurePosixPath(name)
    if path.stem.startswith("test_") or path.stem.endswith("_test"):
        return name
    return str(path.with_name(f"test_{re.sub('^tests?_?', '', path.stem) or 'all'}.py"))


def _add_tests(
    draft: Draft,
    name: str,
    converted: gradescope.Converted,
    others: Mapping[str, Path],
    secret: Mapping[str, Path],
) -> None:
    code, hidden = converted.code, converted.hidden
    every = {test for test, _ in gradescope.tests_in(python_code.parse(code, name))}
    visible = without_tests(code, hidden, name) if hidden else code
    is_all_hidden = bool(_PRIVATE.search(name)) or (bool(every) and hidden == every)
    if not is_all_hidden and (used := mentions.needed_by([visible], others) & secret.keys()):
        draft.note(f"{name} is hidden, because it uses {min(used)}, which looks like a secret.")
        is_all_hidden = True
    if is_all_hidden:
        draft.files[in_hidden(name)] = code.encode()
        return
    draft.files[name] = visible.encode()
    if hidden:
        draft.files[in_hidden(name)] = without_tests(code, every - hidden, name).encode()


def _add_what_they_use(
    draft: Draft, others: Mapping[str, Path], secret: Mapping[str, Path]
) -> None:
    """A file is public only if a visible check uses it. Data must be in the check's own folder."""
    codes = {name: decode(content) for name, content in draft.files.items()}
    not_secret = {name: path for name, path in others.items() if name not in secret}
    public = mentions.needed_by([c for n, c in codes.items() if not is_hidden(n)], not_secret)
    private = mentions.needed_by([c for n, c in codes.items() if is_hidden(n)], others)
    hidden = {}
    for name in sorted(public | private):
        content = read_bytes(others[name])
        if name.endswith(".py"):
            converted = gradescope.convert(draft, decode(content), others[name], is_hidden=False)
            content = converted.code.encode()
        if name.endswith("__init__.py") and not content.strip():
            continue  # without it, a package may have files both outside and inside hidden/
        if name in public:
            (draft.files if name.endswith(".py") else draft.given)[name] = content
        if name not in public:
            hidden[name] = content
        elif name in private and ("/" in name or not name.endswith(".py")):
            draft.files[in_hidden(name)] = content  # a check may look beside its own file
    draft.add_hidden_files(hidden)
    if supplied := sorted({*draft.given, *(name for name in public if name in draft.files)}):
        draft.note(f"Students also get these files: {_some(supplied)}.")
    unused = [
        name
        for name, path in others.items()
        if name not in {*public, *private, *codes, *_LESSONS}
        and not _OF_THE_OLD_TOOL.fullmatch(path.name)
    ]
    if unused and draft.source.is_dir():
        draft.note(f"These files were left out, as no test uses them: {_some(unused)}.")


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def _add_lesson(draft: Draft, others: Mapping[str, Path]) -> None:
    found = next((others[name] for name in _LESSONS if name in others), None)
    names = " and ".join(f"`{name}`" for name in draft.stubs)
    text = read_text(found) if found else f"# {draft.title}\n\nComplete {names}.\n"
    draft.files["README.md"] = text.encode()
    if not found:
        draft.note(
            "Write the task in the exercise's README.md. A README beside the tests is not copied, "
            "since it may be meant for instructors."
        )
