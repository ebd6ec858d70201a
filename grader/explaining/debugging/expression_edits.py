"""Small changes to one expression. Each uses only Python's own words and the student's."""

from __future__ import annotations

import ast
import builtins
import copy
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import combinations
from typing import Any

from grader.explaining.debugging.code import ATOMS, Code, Edit, Kind
from grader.explaining.words.syntax import CONSTANTS
from grader.util.syntax import OPPOSITE_FUNCTIONS, Node

UNKNOWN_NAME = Kind(0, "the names on this line. Does each one have a value here?")
NOT_CALLED = Kind(0, "the method on this line. Is it ever called?")
COMPARISON = Kind(1, "how the values are compared.")
COMPARED = Kind(2, "which values are compared.")
EMPTINESS = Kind(1, "how this line tests whether something is empty.")
OPERATOR = Kind(2, "the operator.")
LOGIC = Kind(2, "the logic of this condition.")
CONSTANT = Kind(2, "the value that is written out on this line.")
RANGE = Kind(2, "what this loop goes through, and where it starts and stops.")
CALL = Kind(2, "which function or method is called.")
ARGUMENTS = Kind(3, "the arguments of the call.")
INDEX = Kind(3, "the index.")
VARIABLE = Kind(3, "which variables this line uses.")
WHOLE_OR_PART = Kind(4, "whether this line needs a whole value or one item of it.")
RESULT = Kind(4, "the value that is returned.")
TYPED = Kind(4, "the form that this text has, and the form that you need.")
FORMULA = Kind(5, "each part of this expression.")

_ORDERINGS = (ast.LtE, ast.Lt, ast.GtE, ast.Gt, ast.Eq, ast.NotEq)
_COMPARISONS: dict[type, tuple[type, ...]] = dict.fromkeys(_ORDERINGS, _ORDERINGS) | {
    ast.In: (ast.NotIn, ast.Eq),
    ast.NotIn: (ast.In, ast.NotEq),
    ast.Is: (ast.Eq, ast.IsNot),
    ast.IsNot: (ast.NotEq, ast.Is),
}
OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.Div, ast.Pow),
    ast.Div: (ast.FloorDiv, ast.Mult, ast.Mod),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitXor: (ast.Pow, ast.BitAnd, ast.BitOr),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
}
_FUNCTIONS = OPPOSITE_FUNCTIONS | {"int": "float", "float": "int", "list": "tuple", "tuple": "list"}
_METHODS = {
    "append": ("extend", "add"),
    "extend": ("append",),
    "add": ("append",),
    "pop": ("remove",),
    "remove": ("pop",),
    "lower": ("upper",),
    "upper": ("lower",),
    "keys": ("values", "items"),
    "values": ("keys", "items"),
    "items": ("keys", "values"),
    "index": ("count",),
    "count": ("index",),
    "startswith": ("endswith",),
    "endswith": ("startswith",),
}
_FIELDS = (1, 0)  # the indexes that a pair has
_MOST_ALTERNATIVES = 12
_MOST_SWAPPED = 6


def edits_of(code: Code, node: ast.expr) -> Iterator[Edit]:
    if not isinstance(node, ast.Slice | ast.Starred):
        yield from _of_its_place(code, node)
    match node:
        case ast.Name():
            yield from _of_a_name(code, node)
        case ast.Constant():
            yield from (code.replace(node, text, CONSTANT) for text in _constants(code, node.value))
        case ast.Compare():
            yield from _of_a_comparison(code, node)
        case ast.BoolOp():
            yield from _of_and_or(code, node)
        case ast.BinOp(left, op, right):
            for other in OPERATORS.get(type(op), ()):
                yield _rebuilt(code, node, OPERATOR, op=other())
            yield _rebuilt(code, node, FORMULA, left=right, right=left)
            yield from (code.replace(node, code.operand(each), FORMULA) for each in (left, right))
        case ast.UnaryOp(op, operand):
            yield code.replace(
                node, code.operand(operand), LOGIC if isinstance(op, ast.Not) else OPERATOR
            )
        case ast.Call():
            yield from _of_a_call(code, node)
        case ast.Subscript(value, index, ast.Load()):
            yield code.replace(node, code.operand(value), WHOLE_OR_PART)
            if isinstance(index, ast.Name):  # a loop's item, mistaken for its index
                yield code.replace(node, index.id, WHOLE_OR_PART)
            if isinstance(value, ast.Subscript):
                yield _swapped(code, value.slice, index, INDEX)
        case ast.Attribute():
            yield from _of_an_attribute(code, node)
        case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()):
            other_kind = ast.List if isinstance(node, ast.Tuple) else ast.Tuple
            yield code.replace(node, ast.unparse(other_kind(items, ast.Load())), CONSTANT)
            if len(items) == 1:
                yield code.replace(node, code.operand(items[0]), WHOLE_OR_PART)
            if len(items) == 2:
                yield _swapped(code, items[0], items[1], FORMULA)


def _of_its_place(code: Code, node: ast.expr) -> Iterator[Edit]:
    """Yield the changes that suit any expression in this place."""
    parent, operand = code.parent(node), code.operand(node)
    match parent:
        case ast.Call(ast.Name("range"), args) if node in args:
            yield from off_by_one(code, node, RANGE)
        case ast.Slice():
            yield from off_by_one(code, node, INDEX)
        case ast.Subscript(slice=index) if node is index:
            yield from off_by_one(code, node, INDEX)
        case ast.For(iter=items) | ast.comprehension(iter=items) if node is items:
            if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
                for form in ("list({})", "range(len({}))", "range({})", "enumerate({})"):
                    yield code.replace(node, form.format(code.text(node)), RANGE)
            if code.text(node).startswith("len("):
                yield code.replace(node, f"range({code.text(node)})", RANGE)
            yield code.replace(node, f"reversed({code.text(node)})", RANGE._replace(rank=5))
        case ast.If(test) | ast.While(test) | ast.IfExp(test) if node is test:
            if not isinstance(node, ast.Compare | ast.UnaryOp):
                yield code.replace(node, f"not {operand}", LOGIC)
        case ast.Return():
            yield from _of_a_result(code, node)
        case ast.Compare() if isinstance(node, ast.Call):
            yield from off_by_one(code, node, COMPARED._replace(rank=4))
        case ast.Assign(value=value) if node is value:
            if isinstance(node, ast.Name | ast.Attribute):
                yield code.replace(node, f"{operand}.copy()", FORMULA)
            if isinstance(node, ast.Name | ast.Call):
                yield from off_by_one(code, node, FORMULA)
            if isinstance(node, ast.Name | ast.Subscript):
                yield from (code.replace(node, f"{operand}[{i}]", WHOLE_OR_PART) for i in _FIELDS)
        case ast.AugAssign(op=ast.Add()) | ast.BinOp(op=ast.Add()):
            if isinstance(node, ast.Name | ast.Subscript) and isinstance(node.ctx, ast.Load):
                for form in ("[{}]", "({},)"):
                    yield code.replace(node, form.format(operand), WHOLE_OR_PART)


def off_by_one(code: Code, node: ast.expr, kind: Kind) -> Iterator[Edit]:
    match node:
        case ast.Constant() | ast.Tuple():
            pass
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            yield code.replace(node, code.text(left), kind)
        case _:
            text = code.text(node) if isinstance(node, ast.BinOp) else code.operand(node)
            yield from (code.replace(node, f"{text} {sign} 1", kind) for sign in "+-")


def _of_a_result(code: Code, node: ast.expr) -> Iterator[Edit]:
    operand, text = code.operand(node), code.text(node)
    yield from off_by_one(code, node, RESULT)
    if isinstance(node, ast.Constant):
        others = ["0", "True", "False", *likely_results(code, node)]
    else:
        others = [f"{operand}[::-1]", f"list({operand})", f"tuple({operand})", f"not {operand}"]
        others += [f"-{operand}", f"len({text})", *likely_results(code, node)]
    yield from (code.replace(node, other, RESULT._replace(rank=5)) for other in others)


def likely_results(code: Code, node: Node) -> list[str]:
    """Return what the function around `node` may be meant to return."""
    names = code.variables(node)[:_MOST_ALTERNATIVES]
    sized = (name for name in names if code.is_a_collection(name, node))
    return [*reversed(names), *(f"len({name})" for name in sized)]


def _of_a_name(code: Code, node: ast.Name) -> Iterator[Edit]:
    parent = code.parent(node)
    others = [name for name in code.variables(node) if name not in (node.id, "self")]
    if isinstance(node.ctx, ast.Load) and not code.is_defined(node):
        yield from _of_an_unknown_name(code, node, others)
    elif isinstance(parent, ast.Call) and parent.func is node:
        if node.id in _FUNCTIONS:
            yield code.replace(node, _FUNCTIONS[node.id], CALL)
        counts = {function.name: len(function.args.args) for function in code.functions}
        for name, count in counts.items():
            if name != node.id and count == counts.get(node.id):
                yield code.replace(node, name, CALL._replace(rank=3))
    elif node.id in code.variables(node) and node.id != "self":
        yield from (code.replace(node, name, VARIABLE) for name in others[:_MOST_ALTERNATIVES])


def _of_an_unknown_name(code: Code, node: ast.Name, variables: list[str]) -> Iterator[Edit]:
    """Change every use of the name in its function, as each of them would raise."""
    if node.id in sys.stdlib_module_names and isinstance(code.parent(node), ast.Attribute):
        yield code.insert_above(node, f"import {node.id}", UNKNOWN_NAME)
    scope = code.function_of(node) or code.tree
    uses = [n for n in ast.walk(scope) if isinstance(n, ast.Name) and n.id == node.id]
    uses = [use for use in uses if not code.is_in_an_f_string(use)]
    names = [CONSTANTS[node.id.lower()]] if node.id.lower() in CONSTANTS else []
    names += get_close_matches(node.id, [*variables, *code.global_names, *vars(builtins)], 2)
    names += [f"self.{node.id}"] if "self" in code.variables(node) else []
    names += [*variables, *(function.name for function in code.functions)][:_MOST_ALTERNATIVES]
    for name in (*names, repr(node.id)):
        yield code.replace_each([(use, name) for use in uses], UNKNOWN_NAME)
        if uses[1:]:
            yield code.replace(node, name, VARIABLE)


def _constants(code: Code, value: object) -> Iterator[str]:
    match value:
        case bool():
            yield repr(not value)
        case int() | float():
            near = (value + 1, value - 1, 0, -value)
            yield from (repr(each) for each in near if each != value)
        case str() if value.lower() in CONSTANTS:
            yield CONSTANTS[value.lower()]
        case str():
            forms = [value.lower(), value.upper(), value.capitalize(), " " if not value else ""]
            for each in (*forms, *code.short_texts[:_MOST_ALTERNATIVES]):
                if each != value:
                    yield repr(each)
            if value.isdecimal():
                yield value


def _of_a_comparison(code: Code, node: ast.Compare) -> Iterator[Edit]:
    for index, operator in enumerate(node.ops):
        for other in _COMPARISONS[type(operator)]:
            if other is not type(operator):
                ops = [*node.ops[:index], other(), *node.ops[index + 1 :]]
                yield _rebuilt(code, node, COMPARISON, ops=ops)
    if node.ops[1:]:
        return
    sides = left, right = node.left, node.comparators[0]
    is_equality = isinstance(node.ops[0], ast.Eq | ast.Is)
    if isinstance(node.ops[0], ast.In | ast.NotIn):
        yield _swapped(code, left, right, COMPARED)
    elif code.text(right).replace(" ", "") in ("[]", "()", "{}", "''", '""', "None", "False", "0"):
        test = f"len({code.text(left)}) {'==' if is_equality else '!='} 0"
        yield code.replace(node, test, EMPTINESS)
    whole = [side for side in sides if isinstance(side, ast.Name | ast.Subscript)]
    for field in _FIELDS:
        changes: list[tuple[Node, str]] = [(side, f"{code.text(side)}[{field}]") for side in whole]
        yield from (code.replace_each([each], WHOLE_OR_PART) for each in changes)
        if changes[1:]:
            yield code.replace_each(changes, COMPARED)
    match sides:
        case ast.Subscript(slice=ast.Constant() as a), ast.Subscript(slice=ast.Constant() as b):
            for field in _FIELDS:
                yield code.replace_each([(a, str(field)), (b, str(field))], COMPARED)


def _of_and_or(code: Code, node: ast.BoolOp) -> Iterator[Edit]:
    is_or = isinstance(node.op, ast.Or)
    match node.values:
        case [ast.Compare(left, [op], _) as first, *rest] if not any(
            isinstance(each, ast.Compare | ast.BoolOp) for each in rest
        ):  # as in `x == a or b`
            values = [first, *(ast.Compare(left, [op], [each]) for each in rest)]
            joiner = ast.And() if isinstance(op, ast.NotEq | ast.IsNot) else node.op
            yield _rebuilt(code, node, LOGIC._replace(rank=1), op=joiner, values=values)
    yield _rebuilt(code, node, LOGIC, op=ast.And() if is_or else ast.Or())
    yield _rebuilt(code, node, LOGIC._replace(rank=4), values=node.values[::-1])
    for part in node.values:
        rest = [each for each in node.values if each is not part]
        yield _rebuilt(code, node, LOGIC._replace(rank=4), values=rest)


def _of_a_call(code: Code, node: ast.Call) -> Iterator[Edit]:
    name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
    if name in ("input", "strip", "lower"):  # text that a person typed
        for form in ("{}.strip()", "{}.lower()", "{}.strip().lower()", "int({})"):
            yield code.replace(node, form.format(code.text(node)), TYPED)
    if name in ("print", "input"):
        return
    for first, second in combinations(node.args[:_MOST_SWAPPED], 2):
        yield _swapped(code, first, second, ARGUMENTS)
    for argument in (*node.args, *node.keywords):
        args = [each for each in node.args if each is not argument]
        keywords = [each for each in node.keywords if each is not argument]
        if args or keywords or isinstance(node.func, ast.Attribute):
            yield _rebuilt(code, node, ARGUMENTS._replace(rank=5), args=args, keywords=keywords)
    match node:
        case ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [items])]):
            yield code.replace(node, code.text(items), RANGE)
        case ast.Call(ast.Name("range"), [ast.Name(items)]):
            yield code.replace(node, f"range(len({items}))", RANGE)
        case ast.Call(ast.Name(outer), [ast.Call(ast.Name(inner), [argument])]):
            yield code.replace(node, f"{inner}({outer}({code.text(argument)}))", CALL)
    match node:
        case ast.Call(ast.Name(), [argument], []):
            yield code.replace(node, code.operand(argument), FORMULA)
            if name in code.variables(node):
                yield code.replace(node, f"{name}[{code.text(argument)}]", INDEX)
        case ast.Call(ast.Attribute(owner), [], []):
            yield code.replace(node, code.operand(owner), FORMULA)
            yield code.replace(node, code.text(node.func), CALL._replace(rank=4))
    if name in ("sort", "sorted", "min", "max"):
        given = {keyword.arg for keyword in node.keywords}
        options = [("key", f"lambda item: item[{field}]") for field in _FIELDS]
        for key, value in (*options, *([("reverse", "True")] if "sort" in name else [])):
            if key not in given:
                keyword = ast.keyword(key, ast.parse(value, mode="eval").body)
                yield _rebuilt(code, node, ARGUMENTS, keywords=[*node.keywords, keyword])


def _of_an_attribute(code: Code, node: ast.Attribute) -> Iterator[Edit]:
    parent, owner = code.parent(node), code.operand(node.value)
    if isinstance(parent, ast.Call) and parent.func is node:
        for other in _METHODS.get(node.attr, ()):
            yield code.replace(node, f"{owner}.{other}", CALL)
    elif isinstance(node.ctx, ast.Load) and (owner != "self" or node.attr not in code.fields):
        yield code.replace(node, f"{code.text(node)}()", NOT_CALLED._replace(rank=3))
    if owner == "self" and node.attr in code.fields:
        for other in code.fields[:_MOST_ALTERNATIVES]:
            yield code.replace(node, f"self.{other}", VARIABLE)


def _swapped(code: Code, first: ast.expr, second: ast.expr, kind: Kind) -> Edit:
    return code.replace_each([(first, code.text(second)), (second, code.text(first))], kind)


def _rebuilt(code: Code, node: ast.expr, kind: Kind, **fields: Any) -> Edit:
    def as_typed(part: Any) -> Any:
        """Keep the student's own quotes and spaces, so that a fix shows only what matters."""
        if isinstance(part, list):
            return list(map(as_typed, part))
        is_kept = (
            isinstance(part, ATOMS) and hasattr(part, "lineno") and part.lineno == part.end_lineno
        )
        return ast.Name(code.text(part)) if is_kept else part

    changed = copy.copy(node)
    vars(changed).update({name: as_typed(part) for name, part in (vars(node) | fields).items()})
    text = ast.unparse(changed)
    is_an_operand = isinstance(code.parent(node), ast.BinOp | ast.UnaryOp | ast.BoolOp)
    needs_brackets = is_an_operand and isinstance(node, ast.BinOp | ast.BoolOp)
    return code.replace(node, f"({text})" if needs_brackets else text, kind)
