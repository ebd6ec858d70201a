"""Read real attempts by students, and build a course that grades them. Other benchmarks use this.

The data is from Hu, Ahmed, Mechtaev, Leong and Roychoudhury, "Re-factoring based Program Repair
applied to Programming Assignments", ASE 2019 (github.com/githubhuyang/refactory). A task is either
a `question_N` folder of its data.zip, or a gzipped JSON object with the fields of `Task`.
"""

from __future__ import annotations

import ast
import gzip
import json
from pathlib import Path
from typing import NamedTuple

from grader.model.course import Exercise, load_course
from grader.model.sources import Sources
from grader.util.files import write_files

FILE = "answer.py"


class Task(NamedTuple):
    """One task, with its attempts by name."""

    name: str
    cases: list[list[str]]  # a call and its expected value, as Python text
    prelude: str  # code that ran before each attempt
    reference: str
    correct: dict[str, str]
    wrong: dict[str, str]

    def sources(self, attempt: str) -> Sources:
        """Return an attempt as the engine takes it. The prelude's imports go on top."""
        imports = [line for line in self.prelude.splitlines() if "import " in line]
        return Sources({FILE: "\n".join([*imports, attempt]).encode()}, {FILE: FILE})


def read_task(path: Path) -> Task:
    if path.is_file():
        data = json.loads(gzip.decompress(path.read_bytes()))
        return Task(path.name.partition(".")[0], *(data[field] for field in Task._fields[1:]))

    def texts(pattern: str) -> dict[str, str]:
        return {file.stem: file.read_text("utf-8") for file in sorted(path.glob(pattern))}

    pairs = zip(texts("ans/input_*").values(), texts("ans/output_*").values(), strict=True)
    return Task(
        path.name.replace("_", "-"),
        [[call.strip(), expected.strip()] for call, expected in pairs],
        "".join(texts("code/global.py").values()),
        "".join(texts("code/reference/*.py").values()),
        texts("code/correct/*.py"),
        texts("code/wrong/*.py"),
    )


def build_course(task: Task, root: Path, settings: str = "") -> Exercise:
    """Write a course with one visible check for each case. `settings` ends exercise.toml."""
    functions = [n for n in ast.parse(task.reference).body if isinstance(n, ast.FunctionDef)]
    stub = [f"def {each.name}({ast.unparse(each.args)}):\n    pass\n" for each in functions]
    checks = [f"from answer import {', '.join(each.name for each in functions)}\n{task.prelude}\n"]
    checks += [
        f"def test_case_{number:02}():\n    assert {call} == {expected}\n"
        for number, (call, expected) in enumerate(task.cases, 1)
    ]
    folder = f"exercises/{task.name}"
    files = {
        "exercises/course.toml": 'format = 1\ntitle = "Real attempts"\n',
        f"{folder}/exercise.toml": f'title = "{task.name}"\nfiles = ["{FILE}"]\n{settings}\n',
        f"{folder}/{FILE}": "\n\n".join(stub),
        f"{folder}/test_cases.py": "\n\n".join(checks),
    }
    encoded = {name: text.encode() for name, text in files.items()}
    encoded[f"solutions/{task.name}/{FILE}"] = task.sources(task.reference).files[FILE]
    write_files(root, encoded)
    return load_course(root).exercise(task.name)
