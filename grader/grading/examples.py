"""Tell when a second run could show nothing new, so that it can be left out.

An *example* is a check that only compares a call on literals with a literal. It sees nothing but
the value that comes back, and the student's code sees nothing but equal copies of the literals. So
the two runs agree if that value is plain, and if the code has no recursion and looks neither at
identity nor at its process. Each list here says what is allowed. Anything else runs both ways.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain

from grader.markers import MARKERS
from grader.model.course import Exercise
from grader.model.outcomes import Outcome
from grader.model.sources import Sources, modules_of
from grader.submissions.imports import nodes_of

_LIBRARIES = "__future__ bisect collections copy functools itertools math random re string typing"
_CONVERSIONS = ("tuple", "list")
_MARKERS = {f"pytest.mark.{name}" for name in (*MARKERS, "parametrize")}


class Examples:
    """Judges the gradings of one exercise."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise

    @cached_property
    def are_all(self) -> bool:
        """Is every guarded check an example?"""
        exercise = self._exercise
        modules = modules_of(exercise.python_files, exercise.pythonpath)
        with suppress(OSError):
            files = [file for file in exercise.check_files() if not exercise.is_direct(file)]
            folders = {folder for file in files for folder in file.parents}
            return not any(
                (folder / name).exists()
                for folder in folders
                for name in ("conftest.py", "__init__.py")
                if folder.is_relative_to(exercise.folder.parent)
            ) and all(
                file.suffix == ".py" and holds_only_examples(file.read_bytes(), modules)
                for file in files
            )
        return False

    def cannot_differ(self, sources: Sources, guarded: Mapping[str, Outcome]) -> bool:
        """Tell whether plain pytest would give these sources the same outcomes."""
        if not self.are_all or any(each.got_objects for each in guarded.values()):
            return False
        files = sources.answer | self._given
        own = {*modules_of(files, self._exercise.pythonpath), *_LIBRARIES.split()}
        programs = [nodes_of(code) for file, code in files.items() if file.endswith(".py")]
        if not all(_is_blind(nodes, own) for nodes in programs):
            return False
        if not _names_a_function(list(chain(*programs))):
            return True
        from grader.grading.features import Program

        # pytest's own frames leave less room for recursion.
        return not any(Program(Sources(files, pythonpath=sources.pythonpath)).recursion())

    @cached_property
    def _given(self) -> dict[str, bytes]:
        return self._exercise.read([file for file in self._exercise.given if file.endswith(".py")])


def holds_only_examples(code: bytes, answer_modules: Collection[str]) -> bool:
    nodes, functions = nodes_of(code), set[str]()
    if not nodes or not isinstance(module := nodes[0], ast.Module):
        return False
    for statement in module.body:
        match statement:
            case ast.Expr(ast.Constant()) | ast.Import([ast.alias("pytest", None)]):
                pass
            case ast.ImportFrom(name, aliases, 0) if name in answer_modules:
                functions.update(each.asname or each.name for each in aliases)
            case ast.FunctionDef() if _is_an_example(statement, functions):
                pass
            case _:
                return False
    return functions.isdisjoint(("*", "pytest", *_CONVERSIONS))


def _is_an_example(test: ast.FunctionDef, functions: set[str]) -> bool:
    cases: set[str] = set()  # the names that `parametrize` gives to literals
    for marker in test.decorator_list:
        if not (isinstance(marker, ast.Call) and ast.unparse(marker.func) in _MARKERS):
            return False
        if not _takes_literals(marker, ()) or any(k.arg != "ids" for k in marker.keywords):
            return False
        match ast.unparse(marker.func), marker.args:
            case "pytest.mark.parametrize", [ast.Constant(str(names)), _]:
                cases.update(names.replace(",", " ").split())
            case "pytest.mark.parametrize", [ast.Tuple(names) | ast.List(names), _]:
                cases.update(str(each.value) for each in names if isinstance(each, ast.Constant))
    parameters = set(filter(None, ast.unparse(test.args).split(", ")))
    return (
        test.name.startswith("test")
        and parameters == cases
        and cases.isdisjoint(("pytest", *functions, *_CONVERSIONS))
        and all(_is_a_comparison(statement, functions, cases) for statement in test.body)
    )


def _is_a_comparison(statement: ast.stmt, functions: set[str], cases: set[str]) -> bool:
    match statement:
        case ast.Expr(ast.Constant()):
            return True
        case ast.Assert(claim, None | ast.Constant()):
            pass
        case _:
            return False
    match claim:
        case ast.Compare(call, [ast.Eq()], [wanted]) if _is_literal_or_approx(wanted, cases):
            pass
        case ast.Compare(call, [ast.Is()], [wanted]) if _is_unique(wanted):
            pass
        case ast.UnaryOp(ast.Not(), call) | call:
            pass
    return (
        isinstance(call, ast.Call)
        and ast.unparse(call.func) in functions
        and _takes_literals(call, cases)
    )


def _is_literal_or_approx(node: ast.expr, cases: Collection[str]) -> bool:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "pytest.approx":
        return _takes_literals(node, cases)
    return _is_literal(node, cases)


def _takes_literals(call: ast.Call, cases: Collection[str]) -> bool:
    values = (*call.args, *(keyword.value for keyword in call.keywords))
    return all(_is_literal(value, cases) for value in values)


def _is_literal(node: ast.expr | None, cases: Collection[str]) -> bool:
    """A set does not count, because its copy can have another order."""
    match node:
        case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):
            return True
        case ast.Name(name):
            return name in cases
        case ast.Tuple(items) | ast.List(items):
            return all(_is_literal(item, cases) for item in items)
        case ast.Dict(keys, values):
            return all(_is_literal(item, cases) for item in (*keys, *values))
        case ast.Call(ast.Name(name), [value], []):
            return name in _CONVERSIONS and _is_literal(value, cases)
    return False


def _is_unique(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and (node.value is None or type(node.value) is bool)


def _names_a_function(nodes: list[ast.AST]) -> bool:
    """A quick first test. Code that never names one of its own functions has no recursion."""
    defined, named = set(), set()
    for node in nodes:
        match node:
            case ast.Name(name) | ast.Attribute(_, name):
                named.add(name)
            case ast.FunctionDef(name):
                defined.add(name)
            case ast.Lambda() | ast.ClassDef() | ast.AsyncFunctionDef() | ast.ImportFrom():
                return True
    return bool(defined & named)


def _is_blind(nodes: list[ast.AST], modules: Collection[str]) -> bool:
    """Return False if the code could notice that it got a copy, or how it is being run."""
    for node in nodes:
        match node:
            case ast.Name("id" | "input" | "open" | "eval" | "exec" | "__import__"):
                return False
            case ast.Import(aliases) if any(each.name not in modules for each in aliases):
                return False
            case ast.ImportFrom(name, _, level) if level or name not in modules:
                return False
            case ast.Compare(_, operators, values):
                for operator, value in zip(operators, values, strict=True):
                    if isinstance(operator, ast.Is | ast.IsNot) and not _is_unique(value):
                        return False
    return bool(nodes)
