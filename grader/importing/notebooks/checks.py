"""Write a notebook's tests as files of ordinary pytest functions."""

from __future__ import annotations

import ast
import builtins
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from importlib.util import find_spec

from grader.importing import python_code
from grader.importing.draft import BadSource, Draft, tidy
from grader.importing.notebooks import history, names
from grader.importing.notebooks.history import Owner, Statement
from grader.importing.python_code import Editor
from grader.model.sources import module_name

# A test's code may call these, which come from a helper that is copied into the exercise.
_HELPERS = {
    "shown_by": "console_output",
    "fits": "console_output",
    "give_points": "scoring_helpers",
    "notebook_at": "notebook_state",
}
_NAMESPACES = {"globals": "vars", "locals": "vars", "vars": "vars", "dir": "dir"}


@dataclass
class Case:
    """One test, as top-level code that uses the notebook's names."""

    name: str  # of the function
    title: str
    code: str
    place: str
    file: str  # without hidden/
    marker: str  # how a student's notebook names the place of this test
    weight: float
    hidden: bool = False
    requires: Sequence[str] = ()
    seeding: str = ""  # the arguments of `notebook_at` that seed each cell
    is_repeated: bool = False  # does a hidden case have all its lines too?
    is_function: bool = False  # are the names that it sets its own?
    preamble: Sequence[Statement] = ()  # the top of the file that held it


@dataclass
class _File:
    """A file of checks that is being written."""

    imports: dict[str, None] = field(default_factory=dict)
    from_notebook: set[str] = field(default_factory=set)
    helpers: dict[str, None] = field(default_factory=dict)
    functions: list[str] = field(default_factory=list)
    uses_module: bool = False


def identifier(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_") or "case"


def add_checks(draft: Draft, notebook: str, steps: Sequence[Statement | Case]) -> None:
    """`steps` are the notebook's statements and its tests, in the order in which they run."""
    # A visible check must not repeat any line of a hidden one, apart from a library's import.
    public: list[Statement | Case] = []
    for step in steps:
        public += _library_imports(step) if isinstance(step, Case) and step.hidden else [step]
    _Writer(draft, notebook, public).write(hidden=False)
    once = [step for step in steps if not (isinstance(step, Case) and step.is_repeated)]
    _Writer(draft, notebook, once).write(hidden=True)


def _library_imports(case: Case) -> list[Statement]:
    def is_of_a_library(statement: Statement) -> bool:
        modules = python_code.imported_modules(statement.node)
        return all(find_spec(name.partition(".")[0]) for name in modules if name != "__main__")

    found = history.of_test(case.code, case.place, set())
    return [each for each in found if each.is_import and is_of_a_library(each)]


class _Writer:
    """Writes either the visible or the hidden checks of one notebook."""

    def __init__(self, draft: Draft, notebook: str, steps: Sequence[Statement | Case]) -> None:
        self._draft, self._notebook, self._steps = draft, notebook, steps
        self._cells = [step for step in steps if isinstance(step, Statement)]
        own = [each for each in self._cells if each.owner is Owner.STUDENT]
        self._defined = {name for each in own for name in each.sets}
        self._read_later = {name for each in own for name in names.read_by_functions(each.node)}
        self._statements = [self._statements_of(step) for step in steps]
        module = self._module = module_name(notebook)
        taken = {use.name for part in self._statements for s in part for use in names.uses(s.node)}
        self._alias = f"{module}_notebook" if module in taken else module

    def write(self, hidden: bool) -> None:
        files: dict[str, _File] = {}
        for index, case in enumerate(self._steps):
            if isinstance(case, Case) and case.hidden == hidden:
                path = f"hidden/{case.file}" if hidden else case.file
                self._add(files.setdefault(path, _File()), path, case, index)
        for path, file in files.items():
            self._draft.files[path] = self._text_of(file).encode()

    def _statements_of(self, step: Statement | Case) -> list[Statement]:
        if isinstance(step, Statement):
            return [] if step.owner is Owner.ECHO else [step]
        if step.is_function:
            return []
        return history.of_test(step.code, step.place, self._patched(step))

    def _patched(self, case: Case) -> set[str]:
        """Return the names that a test sets in order to change what the student's functions see."""
        found = (
            set() if case.is_function else names.set_by(python_code.parse(case.code, case.place))
        )
        imported = {
            n for each in history.of_test(case.code, "", set()) if each.is_import for n in each.sets
        }
        return (found - imported) & self._read_later

    def _add(self, file: _File, path: str, case: Case, index: int) -> None:
        before = [each for part in self._statements[:index] for each in part] + list(case.preamble)
        after = [step for step in self._steps[index:] if isinstance(step, Statement)]
        repeated = history.to_repeat(
            names.needed_by(python_code.parse(case.code, case.place)), before
        )
        repeated += [each for each in case.preamble if "*" in each.sets]
        on_top = [each for each in repeated if self._fits_on_top(each, repeated)]
        setup = [history.without_its_verdict(each) for each in repeated if each not in on_top]
        remark = ["# These lines come from earlier cells.", *setup, ""] if setup else []
        editor = Editor("\n".join([*remark, case.code]), case.place)
        whole = ast.Module([*(each.node for each in on_top), *editor.tree.body], [])
        patched, needed = self._patched(case), names.needed_by(whole)
        set_here = names.set_by(whole)
        for name in needed & _HELPERS.keys():
            self._use_helper(file, name)
        theirs = {
            name
            for name in needed - patched - _HELPERS.keys()
            if name in self._defined or not (name in set_here or hasattr(builtins, name))
        }
        for each in on_top:
            (file.imports if each.is_import else file.helpers)[each.text] = None
        lines = []
        is_seeded = case.seeding and history.depends_on_chance(case.code, theirs, before)
        if is_seeded or history.changed_later(theirs | patched, before, after):
            self._use_helper(file, "notebook_at")
            file.uses_module = True
            self._make_direct(path)
            seeding = f", {case.seeding}" if is_seeded else ""
            state = "state" if "state" not in {use.name for use in names.uses(whole)} else "state_"
            arguments = f"{self._alias}, {self._notebook!r}, {case.marker!r}{seeding}"
            lines.append(f"{state} = notebook_at({arguments})")
            own = theirs
        else:
            state, own = self._alias, {n for n in theirs if n in set_here or _looks_like_a_test(n)}
        file.from_notebook |= theirs - own
        lines += [f"{name} = {state}.{name}" for name in sorted(own)]
        file.uses_module |= self._reach_into(editor, state, patched) or bool(own)
        if shared := names.declared_global(editor.tree) - patched:
            lines.insert(0, f"global {', '.join(sorted(shared))}")
        for node in editor.tree.body:
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                file.imports[editor.text_of(node)] = None
                file.from_notebook -= theirs - self._defined
                editor.replace_lines(node.lineno, node.end_lineno)
        file.functions.append(_function(case, "\n".join([*lines, editor.result()])))

    def _fits_on_top(self, statement: Statement, repeated: Sequence[Statement]) -> bool:
        """Tell whether a statement means the same to every check in a file."""
        if statement.owner is not Owner.AUTHOR or any(map(_looks_like_a_test, statement.sets)):
            return False
        everything = [each for part in self._statements for each in part]

        def has_one_meaning(name: str) -> bool:
            setters = [each for each in everything if name in each.sets]
            return len({each.text for each in setters}) <= 1 or all(e.is_import for e in setters)

        needs = [each for each in repeated if each.sets & statement.reads and each is not statement]
        rest = [each for each in repeated if each is not statement]
        return (
            all(map(has_one_meaning, statement.sets))
            and statement.reads.isdisjoint(self._defined)
            and not any(e.owner is Owner.TEST and e.sets & statement.reads for e in everything)
            and all(self._fits_on_top(each, rest) for each in needs)
        )

    def _reach_into(self, editor: Editor, state: str, patched: set[str]) -> bool:
        """Make the code change and list the notebook's names, and not those of its own file."""
        found = [use for use in names.uses(editor.tree) if use.name in patched]
        for use in dict.fromkeys(found):
            if isinstance(use.node, ast.Name):
                editor.replace(use.node, f"{state}.{use.name}")
            elif isinstance(use.node, python_code.Definition):
                margin = editor.margin_of(use.node)
                editor.insert_after(use.node, f"\n{margin}{state}.{use.name} = {use.name}")
        listings = [
            (node, _NAMESPACES[node.func.id])
            for node in ast.walk(editor.tree)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
            if node.func.id in _NAMESPACES and not node.args
        ]
        for node, function in listings:
            editor.replace(node, f"{function}({state})")
        return bool(found or listings)

    def _use_helper(self, file: _File, name: str) -> None:
        self._draft.add_helper(_HELPERS[name])
        file.imports[f"from {_HELPERS[name]} import {name}"] = None

    def _make_direct(self, path: str) -> None:
        if path not in (direct := self._draft.settings.setdefault("direct", [])):
            direct.append(path)

    def _text_of(self, file: _File) -> str:
        imports = sorted({*file.imports, "import pytest"}, key=lambda line: (line[0] == "f", line))
        own = []
        if file.uses_module:
            own.append(
                f"import {self._module}" + (f" as {self._alias}" * (self._alias != self._module))
            )
        if file.from_notebook:
            own.append(f"from {self._module} import {', '.join(sorted(file.from_notebook))}")
        top = "\n\n".join("\n".join(part) for part in (imports, own) if part)
        return "\n\n\n".join([top, *file.helpers, *file.functions]) + "\n"


def _looks_like_a_test(name: str) -> bool:
    """pytest would collect such a name, if it stood at the top of a file."""
    return name.startswith(("test", "Test"))


def _function(case: Case, code: str) -> str:
    lines = [f"@pytest.mark.weight({_number(case.weight)})"]
    if case.requires:
        required = ", ".join(f'"{name}"' for name in case.requires)
        lines.append(f"@pytest.mark.requires({required})")
    title = " ".join(case.title.split()).replace("\\", "\\\\").replace('"', '\\"')
    body = python_code.indent(f'"""{title}"""\n{code.strip(chr(10))}'.rstrip())
    function = "\n".join([*lines, f"def {case.name}():", body])
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(function, case.place, "exec", dont_inherit=True)
    except SyntaxError as error:
        problem = f"this test cannot be made a function ({error.msg}). Write it in another way."
        raise BadSource(case.place, problem) from None
    return function


def _number(weight: float) -> str:
    """Write a third as 1 / 3, so that the weights still add up."""
    fraction = Fraction(weight).limit_denominator(10_000)
    if round(weight, 6) == tidy(weight) or abs(fraction - Fraction(weight)) > 1e-12:
        return str(tidy(weight))
    return f"{fraction.numerator} / {fraction.denominator}"
