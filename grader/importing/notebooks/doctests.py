"""Turn Otter's tests, which compare what the console shows, into code with `assert`."""

from __future__ import annotations

import ast
import doctest
import json
import re
import textwrap
from collections.abc import Sequence

from grader.importing import python_code
from grader.importing.draft import BadSource
from grader.importing.notebooks import names
from grader.importing.python_code import Editor

_NUMPY_NUMBER = re.compile(r"np\.(?:(True|False)_|(?:float|u?int|str_)\d*\(([^()]*)\))")
_GIVES_A_TRUTH_VALUE = re.compile(
    r"bool|all|any|callable|hasattr|isinstance|issubclass"
    r"|(np|numpy|math)\.(all|any|allclose|isclose|array_equal|isnan)|.+\.(all|any|equals)"
)
_OPTIONS = ("ELLIPSIS", "NORMALIZE_WHITESPACE")


def from_doctest(text: str, place: str) -> str:
    try:
        examples = doctest.DocTestParser().get_examples(textwrap.dedent(text))
    except ValueError as error:
        raise BadSource(place, f"this doctest cannot be read: {error}. Fix it.") from None
    examples = [each for each in examples if not each.options.get(doctest.SKIP)]
    return "\n".join(_from_example(each, place, each is examples[-1]) for each in examples)


def _from_example(example: doctest.Example, place: str, is_last: bool) -> str:
    code = re.sub(r"\s*#\s*doctest:.*", "", example.source).rstrip()
    options = [name for name in _OPTIONS if example.options.get(getattr(doctest, name))]
    if example.exc_msg is None:
        return with_expected_output(code, example.want, place, options, is_last=is_last)
    expected = re.sub(r"^(\w+\.)+", "", example.exc_msg)
    if example.options.get(doctest.IGNORE_EXCEPTION_DETAIL):
        expected, options = f"{expected.partition(':')[0].strip()}...", ["ELLIPSIS"]
    return _compare(Editor(code, place), expected, options, ", error=True")


def with_expected_output(
    code: str, output: str, place: str, options: Sequence[str] = (), *, is_last: bool = True
) -> str:
    """`output` is what the last statement of `code` must show."""
    editor = Editor(code, place)
    last = editor.tree.body[-1] if editor.tree.body else None
    if last and output.strip():
        editor.replace(last, _compare(Editor(editor.text_of(last), place), output, options))
    elif isinstance(last, ast.Expr) and not isinstance(last.value, ast.Constant):
        is_call = isinstance(last.value, ast.Call)
        if not is_call or _is_a_truth_value(last.value):
            raise BadSource(
                place,
                f"the test `{ast.unparse(last)}` has no saved output to compare with. Run the "
                "whole notebook, and save it.",
            )
        if is_last and "assert" not in ast.unparse(last.value.func):  # type: ignore[attr-defined]
            editor.replace(last, f"assert {editor.text_of(last)} is None")
    return editor.result()


def _compare(editor: Editor, output: str, options: Sequence[str], more: str = "") -> str:
    expected = _NUMPY_NUMBER.sub(lambda found: found[1] or found[2], output).removesuffix("\n")
    expected = re.sub(r"(?m)^(<BLANKLINE>)?[ \t]*$", "", expected)
    code, setup = editor.result().strip().removesuffix(";"), ""
    match editor.tree.body:
        case [ast.Expr(value=value)]:
            code = f"({code})" if isinstance(value, ast.Tuple | ast.NamedExpr) else code
            if expected in ("True", "False") and _is_a_truth_value(value):
                return f"assert {code}" if expected == "True" else f"assert not ({code})"
            run = f"lambda: {editor.text_of(value) if code[0] != '(' else code}"
        case _:
            run, setup = "example", _as_function(editor)
    shown, text = f"shown_by({run}{more})", json.dumps(expected, ensure_ascii=False)
    if options:
        return f"{setup}assert fits({shown}, {text}, {json.dumps(options)[1:-1]})"
    return f"{setup}assert {shown} == {text}"


def _as_function(editor: Editor) -> str:
    """The console also shows the value of each expression inside a loop or a condition."""
    unread: list[ast.AST] = [editor.tree]
    while unread:
        node = unread.pop()
        if isinstance(node, ast.Expr) and not ast.unparse(node).startswith("print("):
            value = editor.text_of(node)
            editor.replace(node, f"(shown := shown_by(lambda: {value})) and print(shown)")
        elif not isinstance(node, python_code.Definition):
            unread += ast.iter_child_nodes(node)
    carried = sorted(names.set_by(editor.tree) & names.needed_by(editor.tree))
    arguments = ", ".join(f"{name}={name}" for name in carried)
    return f"def example({arguments}):\n{python_code.indent(editor.result().strip())}\n\n"


def _is_a_truth_value(node: ast.expr) -> bool:
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.BoolOp(values=values):
            return all(map(_is_a_truth_value, values))
        case ast.Call(func=function):
            return bool(_GIVES_A_TRUTH_VALUE.fullmatch(ast.unparse(function)))
    return False


def with_message(code: str, message: str, place: str) -> str:
    """Give the message to each `assert` that has none."""
    editor = Editor(code, place)
    for node in ast.walk(editor.tree):
        if isinstance(node, ast.Assert) and not node.msg:
            editor.insert_after(node, f", {json.dumps(message, ensure_ascii=False)}")
    return editor.result()
