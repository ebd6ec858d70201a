"""Answers that `grade verify` writes itself: the stub, with a body for all that it must define."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.verify import agreeable_object
from grader.grading import answers
from grader.model.course import Exercise
from grader.model.sources import Sources
from grader.util.syntax import parse_or_empty

_HELPER = "_agreeable_object"
_IMPORT = f"from {_HELPER} import Agreeable as _Agreeable"


def agreeable(exercise: Exercise) -> Sources | None:
    """Return an answer whose results agree with everything, if there is any Python to write."""
    return _answer(exercise, "return _Agreeable()", "pass")


def unfinished(exercise: Exercise) -> Sources | None:
    """Return an answer that fails at the first call, even if the stub is an empty file."""
    body = "raise NotImplementedError"
    return _answer(exercise, body, f"def __init__(*args, **kwargs): {body}")


def _answer(exercise: Exercise, function_body: str, class_body: str) -> Sources | None:
    reference, stub = answers.reference(exercise).sources, answers.stub(exercise).sources
    files = {file: stub.files.get(file, b"") for file in (*exercise.files, *exercise.python_files)}
    written, cells = {}, {}
    for file, code in files.items():
        if not file.endswith(".py"):
            continue
        kept = parse_or_empty(code).body
        same = set(map(ast.dump, kept))
        added = [
            line
            for statement in parse_or_empty(reference.files.get(file, b"")).body
            if ast.dump(statement) not in same
            for line in _stand_ins(statement, function_body, class_body)
        ]
        if added and file in stub.cells:  # in a cell of their own, which runs whatever fails above
            written[file] = code + "\n".join([_IMPORT, *added, ""]).encode()
            cells[file] = [*stub.cells[file], (code.count(b"\n") + 1, stub.cells[file][-1][1] + 1)]
        elif added:
            written[file] = "\n".join([*map(ast.unparse, kept), _IMPORT, *added, ""]).encode()
    if not written:
        return None
    helper = {f"{_HELPER}.py": Path(agreeable_object.__file__).read_bytes()}
    return replace(reference, files=files | written | helper, cells=cells, in_place=False)


def _stand_ins(statement: ast.stmt, function_body: str, class_body: str) -> Iterator[str]:
    """Yield a definition for each name that a statement of the reference defines."""
    match statement:
        case ast.FunctionDef(name=name):
            yield f"def {name}(*args, **kwargs): {function_body}"
        case ast.AsyncFunctionDef(name=name):
            yield f"async def {name}(*args, **kwargs): {function_body}"
        case ast.ClassDef(name=name):
            yield f"class {name}(_Agreeable):\n    {class_body}"
        case ast.Assign() | ast.AnnAssign():
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    yield from _value(node.id)
        case ast.ImportFrom(names=aliases) if statement.module != "__future__":
            for alias in aliases:
                yield from _value(alias.asname or alias.name, unless_defined=True)


def _value(name: str, *, unless_defined: bool = False) -> Iterator[str]:
    if name.isidentifier() and not name.startswith("__"):
        condition = f"if {name!r} not in globals(): " if unless_defined else ""
        yield f"{condition}{name} = _Agreeable()"
