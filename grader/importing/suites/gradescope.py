"""Let tests that were written for gradescope-utils run as they are, with a helper in its place."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.importing import python_code
from grader.importing.draft import Draft, helper, read_text
from grader.importing.python_code import Editor, Function
from grader.importing.suites import commands
from grader.importing.suites.commands import Selection
from grader.model.outcomes import Outcome
from grader.model.results import UNCOUNTED_POINTS

LIBRARY = "gradescope_utils"
_HELPER = "graded_tests"
_PROCESS_HELPER = "python_process"
_MODULES = re.compile(
    rf"\b{LIBRARY}(\.autograder_utils(\.(decorators|files|json_test_runner))?)?\b"
)
_FOLDER = re.compile(r"""(?<=["'\s])/autograder/(?:submission|source)\b(/(?=[\w{]))?""")
_LAST_LINES = f"""

from {_HELPER} import weigh_tests

weigh_tests(globals())  # This must come after the tests.
"""
_RUNNER_OPTIONS = (
    "stream descriptions verbosity failfast buffer visibility stdout_visibility post_processor "
    "failure_prefix"
)
_RUNNER_CALLS = r"JSONTestRunner|discover|TestLoader|open|run|close|print|main|makedirs"
_STEP = re.compile(
    rf"(cp|cd|mkdir|chmod|ls) [^|`]*|{commands.PYTHON} (\S*/)?(?P<script>\S+\.py)( >.*)?"
)


class Runner(NamedTuple):
    """What the scripts that start the tests say."""

    selection: Selection | None  # None if they do not say which tests run
    hides: bool  # is a test hidden if it has no visibility of its own?
    files: set[str]


def read_runner(draft: Draft, files: Mapping[str, Path]) -> Runner:
    """Name everything in those scripts that is not known to leave the scores alone."""
    codes = {name: read_text(path) for name, path in files.items() if name.endswith(".py")}
    runners = {name: code for name, code in codes.items() if re.search(r"JSONTestRunner\(", code)}
    scripts = {name for name in ("run_autograder", "setup.sh") if name in files}
    for name in sorted(scripts):
        for step in commands.steps_of(read_text(files[name])):
            found = _STEP.fullmatch(step)
            if not found or found["script"] not in (None, *(files[n].name for n in runners)):
                draft.lose(f"`{step}` in {name} is not run. Make sure that no score needs it.")
    selections, hides = [], False
    for name, code in runners.items():
        tree = python_code.parse(code, files[name])
        constants = python_code.assignments(tree)
        has_tests = any(tests_in(tree))
        scripts |= set() if has_tests else {name}
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            kind, place = _called(call), f"{name}, line {call.lineno}"
            if kind == "JSONTestRunner":
                options = _arguments(call, _RUNNER_OPTIONS.split(), constants)
                hides |= options.get("visibility") not in (None, "visible") or "**" in options
                used = [key for key in ("failfast", "post_processor", "**") if options.get(key)]
                draft.lose_settings(place, used, ())
            elif kind == "discover":
                match _arguments(call, ["start_dir", "pattern"], constants):
                    case {"start_dir": str(start), **rest} if isinstance(
                        pattern := rest.get("pattern", "test*.py"), str
                    ):
                        start = re.sub("^/autograder/source/?", "", start)
                        start = str(PurePosixPath(name).parent / start)
                        selections.append(commands.discovered(start, pattern, files))
                    case _:
                        draft.lose_settings(place, [ast.unparse(call)], ())
            elif not (has_tests or re.fullmatch(_RUNNER_CALLS, kind)):
                draft.lose_settings(place, [ast.unparse(call.func)], ())
    if selections[1:]:
        draft.lose(f"Tests are discovered more than once in {', '.join(runners)}. Each runs once.")
    paths = [path for each in selections for path in each.paths]
    return Runner(Selection(paths, patterns=()) if paths else None, hides, scripts)


def _called(node: ast.expr) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def _arguments(
    call: ast.Call, names: list[str], constants: Mapping[str, ast.expr]
) -> dict[str, object]:
    """Return the values by name. One that is known only when the code runs is `...`."""
    given = dict(zip(names, call.args, strict=False))
    given |= {keyword.arg or "**": keyword.value for keyword in call.keywords}
    return {name: _value(node, constants) for name, node in given.items()}


def _value(node: ast.expr, constants: Mapping[str, ast.expr]) -> object:
    try:
        return python_code.literal(node, constants)
    except ValueError:
        return ...


def tests_in(tree: ast.Module) -> Iterator[tuple[str, Function]]:
    for node in tree.body:
        owner, inside = (
            (f"{node.name}.", node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        )
        for each in inside:
            if isinstance(each, Function) and each.name.startswith("test"):
                yield owner + each.name, each


def visible_tests(code: str, *, by_default: bool) -> set[str]:
    """Return the names, such as "TestAdd.test_zero", of the tests that are known to be visible."""
    tree, visible = python_code.parse(code, ""), set()
    accounted = 0
    for name, test in tests_in(tree):
        calls = {_called(c): c for c in reversed(test.decorator_list) if isinstance(c, ast.Call)}
        accounted += len(calls.keys() & {"visibility", "hide_errors"})
        is_visible = by_default
        if "visibility" in calls:
            is_visible = _arguments(calls["visibility"], ["val"], {}) == {"val": "visible"}
        visible |= {name} if is_visible and "hide_errors" not in calls else set()
    # Another use, as in a loop or under another name, may hide any test.
    uses = r"\b(visibility|hide_errors)(\(| as )|__(visibility|hide_errors)__"
    return visible if len(re.findall(uses, ast.unparse(tree))) == accounted else set()


def hides_something(code: str) -> bool:
    return bool(re.search(r"""hide_errors(\(| as |__)|visibility(\((?!.visible)| as |__)""", code))


def convert(draft: Draft, code: str, path: Path) -> str:
    """Point the code at the helpers, and at the exercise's folder, to which `path` is relative."""
    # That folder is no package, so a relative import that reaches it becomes a plain one.
    to_the_top = rf"(?m)^([ \t]*)from \.{{{len(path.parts)},}}(?: *import |(?=\w))"
    code = re.sub(to_the_top, lambda m: m[1] + ("import " if m[0][-1] == " " else "from "), code)
    if _FOLDER.search(code):
        draft.note(f"{path.name} named a folder in /autograder. It now names the current folder.")
        code = _FOLDER.sub(lambda found: "" if found[1] else ".", code)
    draft.lose_settings(path.name, re.findall(r"/autograder/(?!results)[\w.]+", code), ())
    code = _with_confined_scripts(draft, code, path)
    if LIBRARY not in code:
        return code
    draft.add_helper(_HELPER)
    editor = Editor(_MODULES.sub(_HELPER, code), path)
    constants = python_code.assignments(editor.tree)
    for node in ast.walk(editor.tree):
        if isinstance(node, Function):
            for call in node.decorator_list:
                if isinstance(call, ast.Call) and _called(call) == "partial_credit":
                    _carry_scores(draft, editor, node, call)
        elif isinstance(node, ast.Call) and _called(node) == "leaderboard":
            options = _arguments(node, ["column_name", "sort_order"], constants)
            draft.note("A leaderboard's values became metrics, which must be numbers.")
            if options.get("sort_order") == "asc":
                draft.settings.setdefault("lower_is_better", []).append(str(options["column_name"]))
    draft.lose_settings(path.name, re.findall(r"\b(?:__score__|load_tests)\b", code), ())
    return editor.result()


def needs_direct(code: str) -> bool:
    """A guarded check fails after a missing name or `exit()`, whatever score it had set."""
    tests = (node for node in ast.walk(python_code.parse(code, "")) if isinstance(node, Function))
    return any(
        any(isinstance(node, ast.Try) for node in ast.walk(test))
        or any(re.search(r"\bpenalty=", ast.unparse(each)) for each in test.decorator_list)
        or not _scores_last(test.body)
        for test in tests
        if "partial_credit" in map(_called, test.decorator_list)
    )


def _scores_last(body: list[ast.stmt]) -> bool:
    earlier = body
    if body and isinstance(last := body[-1], ast.If | ast.Expr):
        earlier = body[:-1]
        if isinstance(last, ast.If) and not (_scores_last(last.body) and _scores_last(last.orelse)):
            return False
    return not any("set_score" in ast.unparse(node) for node in earlier)


def with_weights(draft: Draft, code: str) -> str:
    draft.add_helper(_HELPER)
    return code.rstrip() + "\n" + _LAST_LINES


def _carry_scores(draft: Draft, editor: Editor, test: Function, call: ast.Call) -> None:
    """Make a bonus or a penalty of a test with no weight. Name any other score out of range."""
    constants = python_code.assignments(editor.tree)
    weight = _arguments(call, ["weight"], constants).get("weight")
    calls = [n for n in ast.walk(test) if isinstance(n, ast.Call) and "set_score" in _called(n)]
    given = [branch for each in calls for value in each.args for branch in _branches(value)]
    scores = [_value(node, constants) for node in given]
    numbers = [0, *(score for score in scores if isinstance(score, int | float))]
    least, most, is_known = min(numbers), max(numbers), ... not in scores
    if weight == 0 and is_known and bool(least) != bool(most):
        extra = f"bonus={most}" if most else f"penalty={-least}"
        editor.replace(call, f"{ast.unparse(call.func)}(0, {extra})")
        return
    sums = [*given, *(n for n in ast.walk(test) if isinstance(n, ast.Assign | ast.AugAssign))]
    subtracts = any(map(_subtracts, sums))
    may_fall = subtracts and any(
        score is ... and not re.match(r"max\((0(\.0)?,|.*, 0(\.0)?\)$)", ast.unparse(node))
        for node, score in zip(given, scores, strict=True)
    )
    is_above = isinstance(weight, int | float) and most > weight
    if least < 0 or is_above or may_fall or (weight == 0 and not is_known):
        _lose_scores(draft, test.name)
    elif not is_known:
        draft.note("A score from set_score counts only from 0 up to its test's weight.")


def _subtracts(node: ast.AST) -> bool:
    """A minus sign in a test's data, as in `square(-2) == 4`, does not count."""
    if isinstance(node, ast.Compare):
        return False
    inside = (
        each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.comprehension)
    )
    return isinstance(node, ast.Sub | ast.USub) or any(map(_subtracts, inside))


def lose_uncounted(draft: Draft, outcomes: Mapping[str, Outcome]) -> None:
    """Name the tests that gave the reference answer a score out of range."""
    for outcome in outcomes.values():
        for name in outcome.metrics:
            if name.endswith(UNCOUNTED_POINTS):
                _lose_scores(draft, name.removesuffix(UNCOUNTED_POINTS))


def _lose_scores(draft: Draft, test: str) -> None:
    draft.lose(
        f"{test} may call set_score with less than 0, or with more than its weight. Only a score "
        "in that range counts. For the rest, add a check with @pytest.mark.bonus or "
        "@pytest.mark.penalty."
    )


def _branches(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.IfExp):
        return [*_branches(node.body), *_branches(node.orelse)]
    return [node]


def _with_confined_scripts(draft: Draft, code: str, place: object) -> str:
    """Let tests that start the student's program with `subprocess` run it confined."""
    if not re.search(r"""["'/]python|\bexecutable\b""", code):
        return code
    editor = Editor(code, place)
    for node in ast.walk(editor.tree):
        if isinstance(node, ast.ImportFrom) and node.module == "subprocess":
            editor.replace(node, editor.text_of(node).replace("subprocess", _PROCESS_HELPER, 1))
        elif isinstance(node, ast.Import) and "subprocess" in (each.name for each in node.names):
            for alias in (each for each in node.names if each.name == "subprocess"):
                alias.name, alias.asname = _PROCESS_HELPER, alias.asname or alias.name
            editor.replace(node, ast.unparse(node))
    if (changed := editor.result()) != code:
        programs = repr([name for name in draft.stubs if name.endswith(".py")]).encode()
        draft.files[f"{_PROCESS_HELPER}.py"] = helper(_PROCESS_HELPER).replace(b"FILES", programs)
        draft.note(
            f"Tests that start the student's program now use {_PROCESS_HELPER}.py. The program "
            "gets all its input at once, and a test cannot read its standard error."
        )
    return changed
