"""Read Otter's finished tests: files of tests, or the tests in a notebook's metadata."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path

from grader.importing import mentions, stubs
from grader.importing.draft import BadSource, Draft, exercise_name, read_bytes, read_text
from grader.importing.notebooks import history, notebook, otter_settings, otter_tests, solved
from grader.importing.notebooks.checks import Case, add_checks
from grader.importing.notebooks.history import Statement
from grader.importing.notebooks.notebook import Cell, Notebook
from grader.importing.notebooks.otter_tests import Question


def questions_in_files(files: Mapping[str, Path]) -> list[Question]:
    codes = {path: read_text(path) for path in files.values() if path.suffix == ".py"}
    found = {path: code for path, code in codes.items() if otter_tests.is_test_file(code)}
    return [otter_tests.from_file(code, str(path)) for path, code in found.items()]


def questions_in_metadata(path: Path, master: Notebook) -> list[Question]:
    settings = master.metadata.get("otter")
    tests = settings.get("tests") if isinstance(settings, dict) else None
    return [
        (otter_tests.from_file if isinstance(test, str) else otter_tests.from_ok_format)(
            test, f"{path}, test {name}"
        )
        for name, test in (tests if isinstance(tests, dict) else {}).items()
    ]


def read_tests(
    source: Path, questions: list[Question], files: Mapping[str, Path], solution: Path
) -> Draft:
    """`files` are those beside the tests, and `solution` is a notebook or a Python file."""
    if solution.suffix not in (".py", ".ipynb"):
        raise BadSource(solution, "--solution must be one notebook or one Python file.")
    name, stem = solution.name, solution.stem
    draft = Draft(exercise_name(stem), source, "Otter", stem, weights_are_points=True)
    grading = _grading_settings(files)
    seeding = otter_settings.seeding({"generate": grading})
    cases = {
        question.name: otter_tests.cases_of(draft, question, seeding) for question in questions
    }
    codes = [case.code for each in cases.values() for case in each]
    used, others = stubs.words("\n".join(codes)), {n: p for n, p in files.items() if p != solution}
    if solution.suffix == ".ipynb":
        pairs = solved.add_answer(draft, name, solution, used, others)
    else:
        draft.solution[name] = read_bytes(solution)
        stubs.add_stub(draft, name, solution, used, others)
        pairs = [(Cell("code", read_text(solution)), Cell("code", read_text(solution)))]
    steps: list[Statement | Case] = []
    for cell, stub in pairs:
        if cell.is_code:
            steps += history.of_cell(cell.source, stub.source, cell.place)
            for question in re.findall(r'(?m)^check\("(.+)"\)', cell.source):
                steps += cases.pop(question, [])
    add_checks(draft, name, [*steps, *(case for each in cases.values() for case in each)])

    data = {n: p for n, p in others.items() if p.name != name and str(p) not in _places(questions)}
    answer = [notebook.without_magics(cell.source) for cell, _ in pairs if cell.is_code]
    visible = [case.code for case in steps if isinstance(case, Case) and not case.hidden]
    visible += [case.code for each in cases.values() for case in each if not case.hidden]
    public = mentions.needed_by([*answer, *visible], data)
    draft.given = {name: read_bytes(data[name]) for name in public}
    draft.add_hidden_files(
        {n: read_bytes(data[n]) for n in mentions.needed_by(codes, data) - public}
    )
    draft.note("Otter's finished tests name no manual question. Add a [[rubric]] item for each.")
    otter_settings.apply_grading(draft, grading)
    return draft


def _places(questions: list[Question]) -> set[str]:
    return {question.place for question in questions}


def _grading_settings(files: Mapping[str, Path]) -> dict[str, object]:
    if not (path := files.get("otter_config.json")):
        return {}
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError):
        raise BadSource(path, "these settings are not a JSON object. Fix them.") from None
