"""The warnings that come from reading an exercise's files."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress

from grader.authoring.verify.check_code import CodeFile, with_helpers
from grader.authoring.verify.findings import Finding, Level
from grader.model.course import Exercise
from grader.model.notebooks import is_notebook
from grader.model.notebooks.cells import read_cells
from grader.util.files import walk

_EVAL, _EXEC = "builtins.eval", "builtins.exec"
_READ_SOURCE = ("grader.read_source", "inspect.getsource")
_CELLS_NAMED = 6
_DIALOGUE_ENDINGS = (".dialogue", ".dialogue.txt", ".dialog")


def text_run_as_code(exercise: Exercise) -> Iterator[Finding]:
    """Warn where a guarded check, or a helper of one, runs text that could be a student's."""
    code = with_helpers(exercise, [exercise.folder / name for name in exercise.guarded_names()])
    if places := _places(code):
        yield Finding(
            "A guarded check uses `eval` or `exec`. Text that is built while the check runs is "
            "run in the student's process, where the student's code can read it and decide its "
            "value. Use ast.literal_eval for a value and grader.run_script for a program, or add "
            "the check's file to `direct` in exercise.toml.",
            places,
            Level.WARNING,
        )


def _places(code: list[CodeFile]) -> str:
    """Look at each call, and at each other mention such as the one in `map(eval, lines)`."""
    lines = []
    for file in code:
        calls = {node.func: node for node in ast.walk(file.tree) if isinstance(node, ast.Call)}
        names = [n for n in ast.walk(file.tree) if isinstance(n, ast.Name | ast.Attribute)]
        for name in sorted(names, key=lambda node: node.lineno):
            call = calls.get(name)
            if _is_unusual_eval(file, file.full_name(name), call.args if call else []):
                lines.append(f"{file.place(name)}: {ast.unparse(call or name)}")
    return "\n".join(lines)


def _is_unusual_eval(file: CodeFile, function: str, arguments: list[ast.expr]) -> bool:
    """The usual forms run a literal, an object's `repr`, or the student's own source."""
    if function not in (_EVAL, _EXEC):
        return False
    match arguments[:1]:
        case [ast.Constant()]:
            return False
        case [ast.JoinedStr(values=[ast.FormattedValue(conversion=conversion)])]:
            return (function, conversion) != (_EVAL, ord("r"))
        case [ast.Call(func=inner, args=inner_arguments)]:
            source = file.full_name(inner)
            if source == "builtins.compile":
                return _is_unusual_eval(file, function, inner_arguments)
            return source not in (_READ_SOURCE if function == _EXEC else ("builtins.repr",))
    return True


def uncollected_checks(exercise: Exercise) -> Iterator[Finding]:
    """Warn of files that define tests, but have names that pytest does not look for."""
    known = {file.path for file in with_helpers(exercise, exercise.check_files())}
    known |= {exercise.folder / file for file in (*exercise.files, *exercise.given)}
    others = [
        CodeFile(path, exercise.course_root)
        for name, path in walk(exercise.folder)
        if name.lower().endswith((".py", ".py.txt")) and path not in known
    ]
    names = [file.name for file in others if any(map(_is_test, file.tree.body))]
    known.update(exercise.check_files())
    names += [
        f"exercises/{exercise.name}/{name}"
        for name, path in walk(exercise.folder)
        if name.lower().endswith(_DIALOGUE_ENDINGS) and path not in known
    ]
    if names:
        yield Finding(
            "These files look like checks, but they never run. Give each a name that starts with "
            "`test_` and ends with `.py` or `.dialogue`, or remove it.",
            "\n".join(names),
            Level.WARNING,
        )


def _is_test(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(map(_is_test, node.body))
    return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test")


def stored_outputs(exercise: Exercise) -> Iterator[str]:
    """Yield a warning for each stub notebook with saved outputs, which may show the answers."""
    for file, data in exercise.read(list(filter(is_notebook, exercise.files))).items():
        numbers = []
        with suppress(ValueError):  # grading the stub reports a damaged notebook
            numbers = [str(cell.number) for cell in read_cells(data) if cell.has_outputs]
        if numbers:
            more = f" and {len(numbers) - _CELLS_NAMED} more" if numbers[_CELLS_NAMED:] else ""
            cells = f"cell{'s' if numbers[1:] else ''} {', '.join(numbers[:_CELLS_NAMED])}{more}"
            yield (
                f"The stub exercises/{exercise.name}/{file} has saved outputs ({cells}), which "
                "students will see. If they show an answer, clear them in Jupyter and save the "
                "notebook before you hand it out."
            )
