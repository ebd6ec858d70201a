"""Small changes to whole statements: to their place, and to what becomes of their values."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import product

from grader.explaining.debugging.borrowed_edits import BORROWED
from grader.explaining.debugging.code import Code, Edit, Kind, last_line, parameters
from grader.explaining.debugging.expression_edits import (
    NOT_CALLED,
    OPERATOR,
    OPERATORS,
    UNKNOWN_NAME,
    likely_results,
)
from grader.explaining.words.syntax import IN_PLACE, Function, does_nothing, overwritten_parameters

PRINTED = Kind(0, "what happens to the value on this line. Does the caller get it?")
LOST = Kind(1, "what the call on this line gives back, and what happens to that.")
INDENTATION = Kind(2, "the indentation. When should this line run?")
ASSIGNMENT = Kind(2, "which variable gets which value.")
FLOW = Kind(3, "what should run after this line.")
KEYWORD = Kind(3, "the keyword that begins this line.")
ENDING = Kind(3, "what the function returns when it gets past this part.")
NO_BREAK = Kind(6, "what happens after this line if the loop never reaches its `break`.")
PROGRESS = Kind(5, "what changes each time this loop goes round.")
FIRST_VALUE = Kind(5, "the value with which this variable starts.")
OVERWRITTEN = Kind(0, "what becomes of the value that the caller gave.")
NEEDED = Kind(6, "what this line does, and whether that should happen.")
ORDER = Kind(7, "the order of this line and the next one.")

_BLOCKS = (ast.If, ast.For, ast.While)
_LOOPS = (ast.For, ast.While)
_PLAIN_RESULTS = ("False", "True", "0")


def edits_of(code: Code, node: ast.stmt) -> Iterator[Edit]:
    indent = code.indent(node)
    if isinstance(node, Function):
        yield from _of_a_function(code, node)
    elif not isinstance(node, ast.ClassDef | ast.Import | ast.ImportFrom | ast.Pass):
        yield from _of_its_value(code, node, "; " if indent is None else f"\n{indent}")
        yield from _of_its_keyword(code, node)
        if indent is not None and not _is_elif(code, node):
            yield from _of_its_place(code, node, indent)
            yield from _missing_counting(code, node)
            yield from _missing_else(code, node, indent)
            yield code.replace(node, "pass", OVERWRITTEN if _overwrites(code, node) else NEEDED)


def _overwrites(code: Code, node: ast.stmt) -> bool:
    function = code.function_of(node)
    return bool(function and node in map(code.parent, overwritten_parameters(function)))


def _of_its_value(code: Code, node: ast.stmt, then: str) -> Iterator[Edit]:
    may_return = code.function_of(node) is not None
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [shown])) if may_return:
            yield code.replace(node, f"return {code.text(shown)}", PRINTED)
        case ast.Return(ast.Call(ast.Name("print"), [shown])):
            yield code.replace(node, f"return {code.text(shown)}", PRINTED)
        case ast.Return(ast.Call(ast.Attribute(owner, name)) as call) if name in IN_PLACE:
            yield code.replace(node, f"{code.text(call)}{then}return {code.text(owner)}", LOST)
        case ast.Return(None):
            for result in (*likely_results(code, node), *_PLAIN_RESULTS):
                yield code.replace(node, f"return {result}", ENDING)
        case ast.Assign([target], ast.Call(ast.Attribute(owner, name)) as call) if name in IN_PLACE:
            kept = f"{then}{code.text(target)} = {code.text(owner)}"
            is_same = code.text(target) == code.text(owner)
            yield code.replace(node, code.text(call) + ("" if is_same else kept), LOST)
        case ast.Assign([target], value):
            left, right = code.text(target), code.text(value)
            if isinstance(value, ast.Name | ast.Subscript | ast.Attribute):
                yield code.replace(node, f"{right} = {left}", ASSIGNMENT)
            if any(isinstance(each, _LOOPS) for each in code.ancestors(node)):
                yield code.replace(node, f"{left} += {right}", OPERATOR._replace(rank=4))
            elif isinstance(target, ast.Name) and may_return:
                yield from (code.replace(value, start, FIRST_VALUE) for start in ("0", "[]"))
            if isinstance(target, ast.Name) and "self" in code.variables(node):
                yield code.replace(target, f"self.{left}", ASSIGNMENT)
        case ast.AugAssign(target, op, value):
            for other in OPERATORS.get(type(op), ()):
                yield code.replace(
                    node, ast.unparse(ast.AugAssign(target, other(), value)), OPERATOR
                )
            yield code.replace(node, f"{code.text(target)} = {code.text(value)}", OPERATOR)
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield code.replace(node, f"{code.text(left)} = {code.text(right)}", OPERATOR)
        case ast.Expr(ast.Attribute() as method):
            yield code.replace(node, f"{code.text(method)}()", NOT_CALLED)
    match node:
        case ast.Expr(ast.Call(ast.Name("print"))):
            pass
        case ast.Expr(ast.Call(ast.Attribute(attr=name))) if name in IN_PLACE:
            pass
        case ast.Expr(value):
            kind = LOST if isinstance(value, ast.Call) else PRINTED._replace(rank=1)
            if may_return:
                yield code.replace(node, f"return {code.text(value)}", kind)
            used = (each.id for each in ast.walk(value) if isinstance(each, ast.Name))
            for name in [each for each in used if each in code.variables(node)][:2]:
                yield code.replace(node, f"{name} = {code.text(value)}", kind)


def _of_its_keyword(code: Code, node: ast.stmt) -> Iterator[Edit]:
    def starting_with(old: str, new: str) -> Edit:
        edit = code.replace(node, new, KEYWORD)
        return edit._replace(end=edit.start + len(old))

    match node:
        case ast.Break():
            yield code.replace(node, "continue", FLOW)
        case ast.Continue():
            yield code.replace(node, "break", FLOW)
        case ast.While():
            yield starting_with("while", "if")
        case ast.If() if _is_elif(code, node):
            yield starting_with("elif", "if")
        case ast.If():
            if not node.orelse:
                yield starting_with("if", "while")
            block = code.block_of(node)
            if any(isinstance(each, ast.If) for each in block[: block.index(node)][-1:]):
                yield starting_with("if", "elif")


def _of_its_place(code: Code, node: ast.stmt, indent: str) -> Iterator[Edit]:
    block, parent = code.block_of(node), code.parent(node)
    index = block.index(node)
    first, last = node.lineno, last_line(node)
    if isinstance(parent, _BLOCKS):
        yield from _moved_out(code, node, block[index:], indent)
    if index and isinstance(before := block[index - 1], _BLOCKS):
        inner = code.indent((before.orelse or before.body)[-1])
        for end in (last, last_line(block[-1])) if inner else ():
            lines = _shifted(code.lines(first, end), indent, inner or "")
            yield code.replace_lines(first, end, lines, node, INDENTATION._replace(rank=4))
    if block[index + 1 :] and (after := block[index + 1]).lineno > last:
        end = last_line(after)
        lines = code.lines(last + 1, end) + code.lines(first, last)
        yield code.replace_lines(first, end, lines, node, ORDER)
        match node, after:
            case ast.Assign([one], first_value), ast.Assign([other], second_value) if code.text(
                one
            ) == code.text(second_value):  # a swap, which loses one of its values
                both = f"{code.text(one)}, {code.text(other)}"
                values = f"{code.text(first_value)}, {code.text(second_value)}"
                yield code.replace_lines(
                    first, end, [f"{indent}{both} = {values}"], node, ASSIGNMENT
                )
        if isinstance(node, ast.Assign) and isinstance(after, _LOOPS):  # it is never reset
            body = after.body[0]
            moved = _shifted(code.lines(first, last), indent, code.indent(body) or "")
            lines = code.lines(last + 1, body.lineno - 1) + moved
            yield code.replace_lines(
                first, body.lineno - 1, lines, node, INDENTATION._replace(rank=5)
            )
    is_in_a_loop = any(isinstance(each, _LOOPS) for each in code.ancestors(node))
    is_plain = isinstance(node, ast.Assign | ast.AugAssign | ast.Expr)
    if is_in_a_loop and is_plain and node is block[-1] and isinstance(parent, ast.If):
        yield code.replace(node, f"{code.text(node)}\n{indent}break", FLOW._replace(rank=4))


def _moved_out(code: Code, node: ast.stmt, rest: list[ast.stmt], indent: str) -> Iterator[Edit]:
    """Move a statement, with those that follow it, to just after a block that is around it."""
    first, last = node.lineno, last_line(rest[-1])
    is_whole_block = len(rest) == len(code.block_of(node))
    for outer in list(code.ancestors(node))[:3]:
        if not isinstance(outer, _BLOCKS):
            return
        outside = code.indent(outer)
        if outside is None or _is_elif(code, outer):
            continue
        is_a_reset = isinstance(outer, _LOOPS) and isinstance(node, ast.Assign) and rest[1:]
        if is_a_reset and node is outer.body[0]:  # it belongs before the loop
            own = _shifted(code.lines(first, last_line(node)), indent, outside)
            lines = own + code.lines(outer.lineno, first - 1)
            yield code.replace_lines(outer.lineno, last_line(node), lines, node, INDENTATION)
        if is_whole_block and not (isinstance(node, ast.Return) and outer is not code.parent(node)):
            continue
        moved = _shifted(code.lines(first, last), indent, outside)
        lines = [*([f"{indent}pass"] if is_whole_block else [])]
        lines += [*code.lines(last + 1, last_line(outer)), *moved]
        kind = INDENTATION._replace(rank=4) if is_whole_block else INDENTATION
        yield code.replace_lines(first, last_line(outer), lines, node, kind)


def _of_a_function(code: Code, node: Function) -> Iterator[Edit]:
    body = [each for each in node.body if not does_nothing(each)]
    if not body or (indent := code.indent(body[0])) is None:
        return
    first, final = body[0], body[-1]
    if not isinstance(final, ast.Return | ast.Raise) and node.name != "__init__":
        end = last_line(final)
        for result in (*likely_results(code, final), *_PLAIN_RESULTS):
            lines = [*code.lines(end, end), f"{indent}return {result}"]
            yield code.replace_lines(end, end, lines, final, ENDING)._replace(line=end)
    for lines, about, kind in _openings(code, node, first, indent):
        lines = [indent + line for line in lines] + code.lines(first.lineno, first.lineno)
        yield code.replace_lines(first.lineno, first.lineno, lines, about, kind)
    if [each.arg for each in node.args.args] == ["self"] and not node.decorator_list:
        lines = [f"{code.indent(node)}@property", *code.lines(node.lineno, node.lineno)]
        kind = Kind(4, "how the check uses this method. Does it call it, or only read it?")
        yield code.replace_lines(node.lineno, node.lineno, lines, node, kind)
    if isinstance(code.parent(node), ast.ClassDef) and "self" not in code.variables(first):
        (header,) = code.lines(node.lineno, node.lineno)
        header = header.replace("(", "(self, " if node.args.args else "(self", 1)
        kind = Kind(0, "the parameters of this method.")
        yield code.replace_lines(node.lineno, node.lineno, [header], node, kind)


def _openings(
    code: Code, function: Function, first: ast.stmt, indent: str
) -> Iterator[tuple[list[str], ast.stmt, Kind]]:
    """Yield lines that may be missing at the start, each with the statement that needs them."""
    step = indent.removeprefix(code.indent(function) or "")
    for name in parameters(function):
        if code.is_a_collection(name, first):
            kind = Kind(7, f"what happens from here on when `{name}` is empty.")
            for result in ("0", "[]", name, "False", "True", "None"):
                yield [f"if len({name}) == 0:", f"{step}return {result}"], first, kind
        else:
            kind = Kind(BORROWED, f"what happens from here on when `{name}` is 0 or empty.")
            for result in ("0", "1", "[]", name, "False", "True"):
                yield [f"if not {name}:", f"{step}return {result}"], first, kind
    parts = list(ast.walk(function))
    updates = {part.target: part for part in parts if isinstance(part, ast.AugAssign)}
    names = (part for part in parts if isinstance(part, ast.Name) and part not in updates)
    with_a_value = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    for target, update in updates.items():
        if isinstance(target, ast.Name) and target.id not in (*with_a_value, *parameters(function)):
            starts = (f"{target.id} = {value}" for value in ("0", "[]", "''", "1"))
            yield from (([line], update, UNKNOWN_NAME) for line in (*starts, f"global {target.id}"))
    for part in parts:
        match part:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as owner, "append" | "extend"))):
                if not code.is_defined(owner):
                    yield [f"{owner.id} = []"], part, UNKNOWN_NAME


def _missing_counting(code: Code, node: ast.stmt) -> Iterator[Edit]:
    if isinstance(node, ast.While) and (indent := code.indent(node.body[-1])):
        names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
        changed = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        tested = (each.id for each in ast.walk(node.test) if isinstance(each, ast.Name))
        end = last_line(node.body[-1])
        for name, sign in product(tested, "+-"):
            if name in code.variables(node) and name not in changed:
                lines = [*code.lines(end, end), f"{indent}{name} {sign}= 1"]
                yield code.replace_lines(end, end, lines, node, PROGRESS)


def _missing_else(code: Code, node: ast.stmt, indent: str) -> Iterator[Edit]:
    """A loop that searches and then breaks may have no answer for finding nothing."""
    if isinstance(node, _LOOPS) and not node.orelse and code.function_of(node):
        inner, end = code.indent(node.body[0]), last_line(node)
        if inner and any(isinstance(each, ast.Break) for each in ast.walk(node)):
            for result in (*likely_results(code, node), *_PLAIN_RESULTS):
                lines = [*code.lines(end, end), f"{indent}else:", f"{inner}return {result}"]
                yield code.replace_lines(end, end, lines, node, NO_BREAK)._replace(line=end)


def _shifted(lines: list[str], old: str, new: str) -> list[str]:
    return [new + line[len(old) :] if line.startswith(old) else line for line in lines]


def _is_elif(code: Code, node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and code.text(node).startswith("elif")
