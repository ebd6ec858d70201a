"""Let a check run a linter on the student's files, but no program that would run those files."""

from __future__ import annotations

import errno
import functools
import inspect
import os
import re
import shlex
import subprocess
from typing import Any

from grader.guarded.trusted import denials
from grader.guarded.trusted.names import StudentNames
from grader.guarded.trusted.student_files import LINTERS, StudentFiles
from grader.util.import_hooks import after_import
from grader.util.text import decode, from_utf8

_READERS = LINTERS | {"cat", "diff", "grep", "head", "tail", "wc"}
_TEST_RUNNERS = ("pytest", "unittest", "doctest")  # these find the student's files by themselves
_SHELL_SYNTAX = re.compile(r"[;&|<>`$\n]")
_SHORTEST_SOURCE = 10  # a shorter file could be part of any command by chance


class Commands:
    """Looks at each command that a check starts, since it can read the hidden checks."""

    def __init__(self, names: StudentNames, files: StudentFiles) -> None:
        self._names, self._files = names, files

    def install(self) -> None:
        start, communicate = subprocess.Popen.__init__, subprocess.Popen.communicate
        system = os.system

        @functools.wraps(start)
        def guarded_start(*args: Any, **kwargs: Any) -> None:
            call = inspect.signature(start).bind(*args, **kwargs)
            self._prepare(call.arguments)
            start(*call.args, **call.kwargs)

        @functools.wraps(communicate)
        def guarded_communicate(process: Any, input: Any = None, timeout: Any = None) -> Any:
            words = _words(process.args)
            if input and _program(words).startswith("python"):
                self._refuse_source(input if isinstance(input, str) else from_utf8(input))
            return communicate(process, input, timeout)

        @functools.wraps(system)
        def guarded_system(command: Any) -> int:
            if _is_a_reader(command, in_a_shell=True):
                status = subprocess.call(command, shell=True)
                return status << 8 if os.name == "posix" else status
            self._refuse_to_run(os.fsdecode(command))
            denials.has_started_a_program = True
            return system(command)

        subprocess.Popen.__init__ = guarded_start  # type: ignore[method-assign]
        subprocess.Popen.communicate = guarded_communicate  # type: ignore[method-assign, assignment]
        os.system = guarded_system
        after_import("flake8.checker", _let_flake8_work_alone)

    def _prepare(self, options: dict[str, Any]) -> None:
        command, words = options["args"], _words(options["args"])
        denials.has_started_a_program = True
        if _is_a_reader(command, options.get("shell", False)):
            self._aim_at_clean_copy(options, words)
        else:
            self._refuse_to_run(" ".join(words))
        if "-m" in words or "-c" in words:  # Python would import from the current folder first
            given = options.get("env")
            options["env"] = {**(os.environ if given is None else given), "PYTHONSAFEPATH": "1"}

    def _aim_at_clean_copy(self, options: dict[str, Any], words: list[str]) -> None:
        """Have a linter read a copy of the files that the student's code cannot have changed."""
        names, student = self._names, self._names.student
        here = os.path.abspath(options.get("cwd") or os.curdir)
        if student is None:
            if any(self._files.file_at(os.path.join(here, word)) for word in words):
                names.refuse_early("A linter reads the student's file", direct_helps=False)
            return
        copy, course = student.clean_copy(), names.exercise.directory
        homes = (course, student.code_folder, student.first_folder)
        own = {file.partition("/")[0] for file in names.exercise.files} | {os.curdir}

        def moved(word: str) -> str:
            option, equals, value = word.rpartition("=") if word[:1] == "-" else ("", "", word)
            path = os.path.normpath(os.path.join(here, value))
            if file := self._files.file_at(path):
                student.read(file)
            for home in homes:
                inside = os.path.relpath(path, home) if path.startswith(home) else os.pardir
                is_copied = inside in names.exercise.given or os.path.isdir(path) or file
                if is_copied and (inside.split(os.sep)[0] in own or inside in names.exercise.given):
                    return (
                        option + equals + (inside if here in homes else os.path.join(copy, inside))
                    )
            return option + equals + path if value and os.path.exists(path) else word

        start = words.index("-m") + 2 if words[1:2] == ["-m"] else 1
        alone = ["--jobs=1"] if _program(words) == "flake8" else []  # see `_let_flake8_work_alone`
        words = [*words[:start], *alone, *map(moved, words[start:])]
        if here in homes:
            options["cwd"] = copy
        options["args"], options["shell"] = words, False

    def _refuse_to_run(self, command: str) -> None:
        exercise = self._names.exercise
        scripts = (*exercise.files, *(file for file in exercise.given if file.endswith(".py")))
        files = "|".join(re.escape(os.path.basename(file)) for file in scripts)
        modules = "|".join(map(re.escape, self._names.student_modules)) or "(?!)"
        runners = "|".join(_TEST_RUNNERS)
        if re.search(
            rf"(?<![\w.-])({files})\b|(-m|import|from)\W+({modules})(?![\w-])"
            rf"|(^\S*|-m\s*)\b({runners})(\s|$)",
            command,
        ):
            self._refuse()
        self._refuse_source(command)

    def _refuse_source(self, text: str) -> None:
        student = self._names.student
        for file in student.files_read if student else ():
            as_text = from_utf8 if file.endswith(".py") else decode
            source = as_text(student.read(file)).strip()  # type: ignore[union-attr]
            if len(source) >= _SHORTEST_SOURCE and source in text:
                self._refuse()

    def _refuse(self) -> None:
        self._names.refuse(
            "No check, guarded or direct, can start a command that may run the student's code, "
            "which must stay confined. To run a program, write "
            f'grader.run_script("{self._names.exercise.files[0]}", stdin="..."). To run the '
            "student's own tests, use grader.run_tests.",
            direct_helps=False,
        )


def _let_flake8_work_alone(checker: Any) -> None:
    """For several files flake8 wants a pool of processes, whose locks need shared memory."""
    checker.SERIAL_RETRY_ERRNOS.add(errno.EACCES)


def _words(command: Any) -> list[str]:
    if not isinstance(command, str | bytes | os.PathLike):
        return list(map(os.fsdecode, command))
    try:
        return shlex.split(os.fsdecode(command), posix=os.name == "posix")
    except ValueError:
        return [os.fsdecode(command)]


def _program(words: list[str]) -> str:
    name = os.path.basename(words[0] if words else "").lower().removesuffix(".exe")
    return words[2] if name.startswith("python") and words[1:2] == ["-m"] and words[2:] else name


def _is_a_reader(command: Any, in_a_shell: bool) -> bool:
    words = _words(command)
    needs_the_shell = in_a_shell and (_SHELL_SYNTAX.search(str(command)) or "*" in str(command))
    return _program(words) in _READERS and not needs_the_shell
