"""Cut a student's files into fragments that the usual disguises do not change."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from grader.util.syntax import parse

_TOKENS_IN_A_FRAGMENT = 8
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IGNORED_FIELDS = frozenset({"annotation", "returns", "ctx", "type_params"})
_WORD = re.compile(r"(?m)#.*$|(\w+|[^\w\s])")

Fragment = int  # a hash, which means nothing outside this process
Line = tuple[str, int]  # a file, and a line's number in it


class _Token(NamedTuple):
    text: str
    line: int
    is_own_name: bool = False  # the student chose it, so only its repeats count


def fragments(files: Mapping[str, bytes]) -> dict[Fragment, set[Line]]:
    """Return each fragment, with the lines on which it stands."""
    found: dict[Fragment, set[Line]] = {}
    for file, content in files.items():
        for tokens in _sequences(file, content.decode(errors="replace")):
            for start in range(max(len(tokens) - _TOKENS_IN_A_FRAGMENT, 0) + 1):
                run = tokens[start : start + _TOKENS_IN_A_FRAGMENT]
                found.setdefault(_hash(run), set()).update((file, token.line) for token in run)
    return found


def _hash(run: list[_Token]) -> Fragment:
    """Number the names as they come, so that `a + a` matches `b + b` but not `a + b`."""
    numbers: dict[str, int] = {}
    parts = (numbers.setdefault(t.text, len(numbers)) if t.is_own_name else t.text for t in run)
    return hash(tuple(parts))


def _sequences(file: str, text: str) -> list[list[_Token]]:
    """Give each function its own sequence, so that their order does not matter."""
    if file.endswith(".py"):
        with suppress(SyntaxError, RecursionError):  # code that does not parse can still be a copy
            return [tokens for tokens in _TreeReader(parse(text)).sequences if tokens]
    words = list(_words(text, is_code=file.endswith(".py")))
    return [words] if words else []


def _words(text: str, is_code: bool) -> Iterator[_Token]:
    for number, line in enumerate(text.split("\n"), 1):
        for word in filter(None, _WORD.findall(line) if is_code else re.findall(r"\w+", line)):
            is_name = is_code and word.isidentifier() and not keyword.iskeyword(word)
            yield _Token(word.casefold(), number, is_name)


class _TreeReader:
    """Lists the nodes of a syntax tree, without the statements that have no effect."""

    def __init__(self, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        self._own = {name for node in nodes if (name := _name_defined_by(node))}
        self._useless: set[ast.AST] = set()
        while more := self._find_useless(tree):
            self._useless |= more
        self.sequences: list[list[_Token]] = [[]]
        for statement in tree.body:
            self._read(statement, self.sequences[0], 1)

    def _read(self, node: ast.AST, tokens: list[_Token], line: int) -> None:
        if node in self._useless:
            return
        if isinstance(node, _FUNCTIONS):
            self.sequences.append(tokens := [])
        line = getattr(node, "lineno", line)
        tokens.append(self._token(node, line))
        for field, value in ast.iter_fields(node):
            children = value if isinstance(value, list) else [value]
            if field not in _IGNORED_FIELDS:
                for child in children:
                    if isinstance(child, ast.AST):
                        self._read(child, tokens, line)

    def _token(self, node: ast.AST, line: int) -> _Token:
        match node:
            case ast.Name(id=name) | ast.arg(arg=name):
                return _Token(name, line, name in self._own or not hasattr(builtins, name))
            case ast.Attribute(attr=name):
                return _Token(f".{name}", line, name in self._own)
            case ast.Constant(value=value):
                return _Token(ascii(value) if not isinstance(value, int) else hex(value), line)
            case ast.AnnAssign():
                return _Token("Assign", line)
        return _Token(type(node).__name__, line)

    def _find_useless(self, tree: ast.Module) -> set[ast.AST]:
        """Return the statements that are useless, given those that are already known to be."""
        statements, read = [], set()
        pending: list[ast.AST] = [tree]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                read.add(node.id)
            elif isinstance(node, ast.stmt):
                statements.append(node)
            pending += (child for child in ast.iter_child_nodes(node) if child not in self._useless)
        answers = set(tree.body)  # a check may read a variable of the module
        return {s for s in statements if self._is_useless(s, read, is_top_level=s in answers)}

    def _is_useless(self, node: ast.stmt, read: set[str], is_top_level: bool) -> bool:
        match node:
            case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.Assert(test=ast.Constant()):
                return True
            case ast.Expr(value=value):
                return not _may_act(value)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name(id=same)) if name == same:
                return True
            case (
                ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
                | ast.AugAssign(target=ast.Name(id=name))
            ):
                return name not in read and not is_top_level
            case ast.If() | ast.While() | ast.For() if not node.orelse:
                head = node.iter if isinstance(node, ast.For) else node.test
                never_runs = isinstance(head, ast.Constant) and not head.value
                return never_runs or self._useless.issuperset(node.body)
        return False


def _name_defined_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.Attribute(attr=name, ctx=ast.Store()):
            return name
        case ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
    return None


def _may_act(node: ast.expr) -> bool:
    acting = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
    return any(isinstance(part, acting) for part in ast.walk(node))
