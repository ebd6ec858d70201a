"""Run a demo, a student's own file or a console, in a copy of the exercise's folder."""

from __future__ import annotations

import code
import os
import random
import shutil
import sys
import tempfile
import traceback
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

from grader.direct.student.restoring import left_as_it_was
from grader.explaining.words.demos import explain_ending
from grader.explaining.words.errors import describe_error
from grader.grading.planned_job import answer_of
from grader.model.course import Exercise
from grader.model.sources import Sources, module_name, modules_of
from grader.running.shared.working_folder import WorkingFolder
from grader.site.browser.engine import ProgramLoader
from grader.site.browser.player import Left, Player
from grader.util import chance
from grader.util.files import write_files

# Yields when it needs a line, and returns its last words. It gets no text after Stop.
Program = Generator[None, str, str]

_STOPPED = "Stopped."
_CANNOT_WAIT = "\nThis browser cannot wait for input() in the console. Use Run file instead."


def run_file(exercise: Exercise, sources: Sources, file: str, player: Player) -> Program:
    seed = int.from_bytes(os.urandom(4))
    while True:
        with _copied(exercise, sources) as folder, _chance_from(seed), player.attached(folder):
            loader = ProgramLoader(WorkingFolder(folder, folder), answer_of(exercise, sources))
            loader.run_as_main(file, [])
        player.finish()
        if not player.has_left:
            break
        if player.has_stopped or not (line := (yield)):
            return _STOPPED
        player.lines.append(line)
    if not (p := loader.ended_by):
        return ""
    if file in sources.files and p.column is None:
        return describe_error(sources, p.kind, p.text, p.trace, p.scene)
    advice = "Press Run to see what the checks say."
    return explain_ending(exercise.name, advice, sources, p.kind, p.text, p.trace, p.column).message


def console(exercise: Exercise, sources: Sources, file: str, player: Player) -> Program:
    """The lines can use every name of `file`, which is loaded as the checks would import it."""
    with _copied(exercise, sources) as folder:
        module = sys.modules[module_name(file)] = ModuleType(module_name(file))
        module.__file__ = f"{folder}/{file}"
        shell, prompt = _Shell(vars(module), f"{folder}/<console>"), ">>> "
        with player.attached(folder):
            print(f"Type a line of Python. You can use the names in {file}.")
            with suppress(SystemExit):
                shell.load(module.__file__)
        while not player.has_stopped:
            has_left = player.has_left
            with player.attached(folder):
                print(f"{_CANNOT_WAIT}\n" * has_left + prompt, end="")
            if not (line := (yield)):
                break
            try:
                with player.attached(folder):
                    prompt = "... " if shell.push(line.removesuffix("\n")) else ">>> "
            except SystemExit:
                return ""
    return _STOPPED


class _Shell(code.InteractiveConsole):
    def load(self, path: str) -> None:
        try:
            self.runcode(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True))
        except SyntaxError:
            self.showsyntaxerror()

    def showsyntaxerror(self, filename: str | None = None, **options: object) -> None:
        self.write("".join(traceback.format_exception_only(sys.exception())))

    def showtraceback(self) -> None:
        error = sys.exception()
        if error and not isinstance(error, Left):
            below = error.__traceback__ and error.__traceback__.tb_next  # leave out this console
            self.write("".join(traceback.format_exception(type(error), error, below)))

    def write(self, data: str) -> None:
        super().write(data.replace(self.filename.removesuffix("<console>"), ""))


@contextmanager
def _copied(exercise: Exercise, sources: Sources) -> Iterator[str]:
    """Go into a new copy, so that no program can change what the checks will find."""
    modules = modules_of(sources.files, exercise.pythonpath)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as top,
        left_as_it_was(top, ["__main__", *modules]),
    ):
        for folder in filter(Path.is_dir, (exercise.folder.parent / "_shared", exercise.folder)):
            shutil.copytree(folder, copy := f"{top}/{folder.name}")
            sys.path.insert(0, copy)
        sys.path[:0] = (f"{copy}/{folder}" for folder in exercise.pythonpath)
        write_files(copy, sources.files)
        os.chdir(copy)
        yield copy


@contextmanager
def _chance_from(seed: int) -> Iterator[None]:
    """Make a second run draw the same numbers, also from `secrets` and from `Random()`."""
    source, plain_seed = random.Random(seed), random.Random.seed

    def seed_one(generator: random.Random, a: int | None = None, version: int = 2) -> None:
        plain_seed(generator, source.getrandbits(64) if a is None else a, version)

    chance.seed(source.getrandbits(32))
    with (
        patch.object(random.Random, "seed", seed_one),
        patch.object(random, "seed", vars(random)["_inst"].seed),
        patch.object(random, "_urandom", source.randbytes),
        patch.object(os, "urandom", source.randbytes),
    ):
        yield
