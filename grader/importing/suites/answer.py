"""Take the reference answer from `--solution`, and find or make its stub."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from grader.importing import mentions, python_code, stubs
from grader.importing.draft import BadSource, Draft, files_in, read_bytes, read_text
from grader.importing.notebooks import solved


def is_test_file(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix == ".py" and (path.stem.startswith("test") or path.stem.endswith("_test"))


def add_answer(
    draft: Draft, solution: Path, tests: Collection[str], others: Mapping[str, Path]
) -> dict[str, Path]:
    """Fill in the stubs and the reference. Return the files that the tests may still need.

    `tests` holds the code of the tests, and `others` are the remaining files of the source.
    """
    own = _solution_files(solution, tests, others)
    apart = {n: p for n, p in others.items() if p not in own.values()}
    helpers = {n: p for n, p in apart.items() if p.name not in {Path(n).name for n in own}}
    code = [*tests, *(read_text(helpers[n]) for n in _python(mentions.needed_by(tests, helpers)))]
    named = {name for text in code for name in _mentioned(text, own)}
    of_answer = mentions.needed_by([read_text(own[n]) for n in _python(named)], own | helpers)
    for name in sorted(named | of_answer):
        content = read_bytes(path := (helpers | own)[name])
        is_supplied = name in apart and read_bytes(apart[name]) == content and "/" not in name
        is_secret = path.suffix == ".py" and mentions.looks_secret(name)
        if (name not in own and not is_secret) or (
            name in of_answer and (is_supplied or path.suffix != ".py")
        ):
            draft.given[name] = content
        else:
            draft.solution[name] = content
    used = stubs.words("\n".join(code))
    packages = {name.partition("/")[0] for name in named if "/" in name}
    for name in list(draft.solution):
        if name.endswith(".ipynb"):
            solved.add_answer(draft, name, own[name], used, apart)
        elif name in own and (name in named or name.partition("/")[0] in packages):
            stubs.add_stub(draft, name, own[name], used, apart)
    if not draft.stubs:
        raise BadSource(
            solution,
            "no test imports or names this solution. Give it the name that the tests import.",
        )
    return {name: path for name, path in helpers.items() if name not in draft.given}


def _python(names: Collection[str]) -> list[str]:
    return [name for name in names if name.endswith(".py")]


def _mentioned(code: str, own: Collection[str]) -> set[str]:
    as_modules = {name.replace(".ipynb", ".py"): name for name in own}
    found = {as_modules[name] for name in mentions.mentioned(code, as_modules)}
    return found | mentions.mentioned(code, own)


def _solution_files(
    solution: Path, tests: Collection[str], others: Mapping[str, Path]
) -> dict[str, Path]:
    """Return the solution's files, by the paths that a student's files will have."""
    if solution.is_dir():
        found = files_in(solution)
        is_imported = any(_mentioned(code, [f"{solution.name}/__init__.py"]) for code in tests)
        if is_imported and f"{solution.name}.py" not in found:
            found = {f"{solution.name}/{name}": path for name, path in found.items()}
        elif not any(_mentioned(code, ["src/__init__.py"]) for code in tests):
            found = {name.removeprefix("src/"): path for name, path in found.items()}
        return {
            name: path
            for name, path in found.items()
            if not (is_test_file(name) or path.name == "conftest.py")
            and {"test", "tests"}.isdisjoint(name.split("/"))
        }
    if any(_mentioned(code, [solution.name]) for code in tests):
        return {solution.name: solution}
    # A file such as solution.py stands for the one module that the tests cannot find.
    trees = filter(None, map(python_code.try_parse, tests))
    modules = {name.partition(".")[0] for t in trees for name in python_code.imported_modules(t)}
    finished = {
        part.removesuffix(".py")
        for name, path in others.items()
        if path.suffix == ".py" and not stubs.is_unfinished(read_text(path), read_text(solution))
        for part in name.split("/")
    }
    unknown = modules - finished - sys.stdlib_module_names - {"gradescope_utils"}
    wanted = [module for module in unknown if not find_spec(module)]
    return {wanted[0] + solution.suffix if len(wanted) == 1 else solution.name: solution}
