"""Run text that may have come from the student in the student's process, and never in this one.

A string does not show where it came from. So `eval` and `exec` in a check run here only text that
is certainly harmless: a literal of the check's own file, or plain arithmetic. All other text goes
to the student's process, with only those of the check's names that are no secret.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import functools
import marshal
import os
import sys
from collections.abc import Mapping
from inspect import CO_OPTIMIZED
from itertools import groupby, islice
from types import CodeType, FrameType, ModuleType
from typing import Any

from grader.explaining.words.abort import Abort
from grader.guarded.trusted.callers import names_in, nodes_of, outwards, package_of
from grader.guarded.trusted.connection import policy
from grader.guarded.trusted.names import StudentNames
from grader.guarded.trusted.placeholders import Placeholder
from grader.guarded.trusted.student_module import Globals, StudentModule
from grader.guarded.wire.plain import CannotCross
from grader.guarded.wire.proxies import is_remote, ref_of
from grader.model.statuses import Status
from grader.util.text import from_utf8

# In a namespace, this key names the student's module whose globals the text starts with.
COPY_OF = "__student_module__"

_FUTURE_ANNOTATIONS = __future__.annotations.compiler_flag
_ANNOTATION_READERS = frozenset({"typing", "typing_extensions", "inspect", "annotationlib"})
_ARITHMETIC = (
    *(ast.Expression, ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.IfExp, ast.Load),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Name),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop),
)
_TYPE_SYNTAX = (*_ARITHMETIC, ast.Subscript, ast.Attribute, ast.Starred)

_compile = builtins.compile


class StudentText:
    """Replaces the built-in `compile`, `eval` and `exec`."""

    def __init__(self, names: StudentNames) -> None:
        self.doctest_is_foreign = False  # are the examples that are running not the course's own?
        self._names = names
        self._foreign: dict[int, CodeType] = {}  # by id: compiled here, but not to be run here
        self._added: set[tuple[int, str]] = set()  # names that text has put in a namespace
        # By the id of a check's namespace: that dict, its counterpart, and the names in both.
        self._namespaces: dict[int, tuple[Any, Any, dict[str, Any]]] = {}

    def install(self) -> None:
        @functools.wraps(_compile)
        def compile_(
            source: Any,
            filename: Any,
            mode: str,
            flags: int = 0,
            dont_inherit: bool = False,
            *args: Any,
            **kwargs: Any,
        ) -> Any:
            caller = sys._getframe(1)
            if not dont_inherit:
                flags |= caller.f_code.co_flags & _FUTURE_ANNOTATIONS
            code = _compile(source, filename, mode, flags, True, *args, **kwargs)
            if type(code) is CodeType and self._is_foreign(source, caller, ()):
                self._foreign[id(code)] = code
            return code

        builtins.compile = compile_
        builtins.eval, builtins.exec = self._guarded(eval), self._guarded(exec)

    def _guarded(self, run: Any) -> Any:
        mode = run.__name__

        @functools.wraps(run)
        def guarded(source: Any, /, globals: Any = None, locals: Any = None, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            caller = sys._getframe(1)
            if globals is None:
                globals, locals = caller.f_globals, _locals_of(caller) if locals is None else locals
            code = source
            if type(source) is not CodeType:
                if mode == "eval" and isinstance(source, str | bytes):
                    source = source.lstrip()
                flags = caller.f_code.co_flags & _FUTURE_ANNOTATIONS
                code = _compile(source, self._file_with(source), mode, flags, True)
            if self._names.student is None:
                return run(code, globals, locals, **kwargs)
            if code is source:
                is_foreign = id(code) in self._foreign
            else:
                is_foreign = self._is_foreign(source, caller, (globals, locals))
            if is_foreign or type(globals) is Globals:
                value = self._run_there(code, globals, locals, caller)
                return value if mode == "eval" else None
            if code is source and self._is_the_students_file(code.co_filename):
                raise self._kept_out(code.co_filename)
            return run(code, globals, locals, **kwargs)

        return guarded

    def is_literal(self, text: str, frame: FrameType, *more_files: object) -> bool:
        """Tell whether `text` is a whole string literal in a course's file that is running now."""
        files = {*(each.f_code.co_filename for each in outwards(frame)), *more_files}
        wanted = "".join(text.split())
        return any(
            wanted in _literals_in(file) for file in files if self._names.is_the_courses(file)
        )

    def for_student(self, value: Any) -> Any:
        """Return a namespace without the names that are the check's secret."""
        if type(value) is not dict:
            return value
        frames = outwards(sys._getframe())
        checks = (f for f in frames if self._names.course.is_course_file(f.f_code.co_filename))
        is_open = all(self._is_handed_over(value, frame) for frame in checks)
        return {name: each for name, each in value.items() if self._may_see(name, each, is_open)}

    def _is_foreign(self, source: Any, caller: FrameType, scopes: tuple[Any, ...]) -> bool:
        """Tell whether text, or a syntax tree, must run in the student's process."""
        student = self._names.student
        if student is None or not (student.has_run or student.files_read):
            return False
        package = package_of(caller)
        if package == "doctest":
            return self.doctest_is_foreign
        if package in _ANNOTATION_READERS:
            if _is_for_our_own_records(caller):
                return False
            is_for_the_course = self._names.course.current_place() is not None
            return is_for_the_course and not _is_made_of(source, _TYPE_SYNTAX, None)
        if not self._names.course.is_course_file(caller.f_code.co_filename):
            return self._file_with(source) != "<string>" and package != "importlib"
        handed_over = {name for s in scopes if self._is_handed_over(s, caller) for name in s}
        if _is_made_of(source, _ARITHMETIC, handed_over):
            return False
        # A bare name is no proof, since `parametrize` spells the check's variables as literals.
        return (
            type(source) is not str or source.isidentifier() or not self.is_literal(source, caller)
        )

    def _is_handed_over(self, scope: Any, caller: FrameType) -> bool:
        """Tell a namespace that was made for the text from the check's globals() or locals()."""
        return (
            isinstance(scope, dict)
            and not self._names.course.is_course_file(scope.get("__file__"))
            and not (scope and scope.keys() == caller.f_locals.keys())
            and scope is not caller.f_locals
        )

    def _run_there(self, code: CodeType, globals: Any, locals: Any, caller: FrameType) -> Any:
        __tracebackhide__ = True
        student = self._names.student
        assert student
        scopes: list[Any] = [scope for scope in (globals, locals) if isinstance(scope, Mapping)]
        scopes = [scope for scope in scopes if type(scope) is not Globals]
        holder, agreed = self._counterpart(globals)
        given, withheld = {}, set()
        for scope in scopes:
            is_open = self._is_handed_over(scope, caller)
            for name in (names_in(code) | {"__name__"}) & scope.keys():
                if not self._may_see(name, scope[name], is_open):
                    withheld.add(name)
                elif agreed.get(name, agreed) is not scope[name]:
                    given[name] = agreed[name] = scope[name]
        with_names = bool(scopes) and package_of(caller) != "doctest"
        try:
            reply = student.run(
                "evaluate", holder, marshal.dumps(code), tuple(given.items()), with_names
            )
        except NameError as error:
            if error.name in withheld:
                student.log.add_note(
                    f"This text ran in the student's process, which cannot see `{error.name}`."
                )
            raise
        value, changed = reply
        for name, each in changed if with_names else ():
            # The text may add names, but may not change what the check's own code relies on.
            scope = scopes[-1]
            if not (name in scope or name in vars(builtins)):
                self._added.add((id(scope), name))
            is_free = (id(scope), name) in self._added or self._is_handed_over(scope, caller)
            if is_free and name[:2] != "__":
                scope[name] = agreed[name] = each
        return value

    def _counterpart(self, globals: Any) -> tuple[Any, dict[str, Any]]:
        """Return the holder of a namespace in the student's process, and what it was sent."""
        if type(globals) is Globals:
            return globals.module, {}
        known = self._namespaces.get(id(globals))
        is_new = "__builtins__" not in globals  # Python adds this key too, and `clear` removes it
        if known is None or is_new or not ref_of(known[1]).connection.alive:
            assert self._names.student
            holder = self._names.student.run("namespace", globals.get(COPY_OF))
            if not is_remote(holder):
                raise TypeError("the student's process gave no namespace")
            known = self._namespaces[id(globals)] = globals, holder, {}
            globals.setdefault("__builtins__", vars(builtins))
        return known[1:]

    def _may_see(self, name: str, value: Any, is_handed_over: bool) -> bool:
        if is_remote(value) or type(value) in (Placeholder, StudentModule):
            return True
        if name == "__name__" or name in self._names.imported_names:
            return True
        try:
            is_shared = policy.shared_name(value, self._names.given_modules) is not None
        except CannotCross:
            return False
        return is_shared or (is_handed_over and name[:2] != "__" and type(value) is not ModuleType)

    def _file_with(self, source: object) -> str:
        """Return the path of the student's file that has this text, so errors can quote it."""
        student = self._names.student
        if student and student.files_read and isinstance(source, str | bytes) and source.strip():
            text = source if isinstance(source, str) else from_utf8(source)
            for file in student.files_read:
                if file.endswith(".py") and text == from_utf8(student.sources.files[file]):
                    return os.path.join(student.code_folder, *file.split("/"))
        return "<string>"

    def _is_the_students_file(self, path: str) -> bool:
        """Tell whether a library, such as `importlib`, is about to run a student's file here."""
        student = self._names.student
        assert student
        if not path.endswith(".py"):
            return False
        path = os.path.abspath(path)
        if not path.startswith(student.temporary_folder):
            stubs = (self._names.exercise.folder / file for file in self._names.exercise.files)
            return path in map(str, stubs)
        if path.startswith((student.code_folder, student.first_folder)):
            return True
        with open(path, "rb") as file:  # the check may have copied it
            return file.read() in student.sources.files.values()

    def _kept_out(self, path: str) -> Abort:
        assert self._names.student
        log, name = self._names.student.log, os.path.basename(path)
        log.add_note("A student's file may run only in the student's process.")
        return log.aborted(Abort(Status.ERROR, f"The check tried to load {name} by its path."))


def _is_for_our_own_records(caller: FrameType) -> bool:
    """Tell whether msgspec is reading the types with which the grader decodes a message."""
    packages = (package_of(frame) for frame in outwards(caller))
    askers = (package for package, _ in groupby(packages) if package not in _ANNOTATION_READERS)
    return list(islice(askers, 2)) == ["msgspec", "grader"]


def _locals_of(frame: FrameType) -> Any:
    """Return what `locals()` gives. Since Python 3.13, `f_locals` would change the variables."""
    is_a_function = frame.f_code.co_flags & CO_OPTIMIZED
    return dict(frame.f_locals) if is_a_function and sys.version_info >= (3, 13) else frame.f_locals


@functools.cache
def _literals_in(file: str) -> frozenset[str]:
    """Return a file's string literals, or all its text if it is not Python, without spaces."""
    if not file.endswith(".py"):
        with open(file, "rb") as text:
            return frozenset({"".join(from_utf8(text.read()).split())})
    values = (node.value for node in nodes_of(file) if isinstance(node, ast.Constant))
    return frozenset("".join(value.split()) for value in values if isinstance(value, str))


def _is_made_of(source: Any, kinds: tuple[type, ...], names: set[str] | None) -> bool:
    """Tell whether an expression has only these kinds of nodes and, if given, only these names."""
    try:
        tree = _compile(source, "<string>", "eval", ast.PyCF_ONLY_AST)
    except (SyntaxError, TypeError):  # it has statements
        return False
    return all(
        isinstance(node, kinds)
        and not (isinstance(node, ast.Name) and names is not None and node.id not in names)
        and not (isinstance(node, ast.Attribute) and node.attr.startswith("__"))
        for node in ast.walk(tree)
    )
