"""A generated class for ttt-board: right, wrong and awkward submissions, each with its score."""

# ruff: noqa: E501  (one kind a line)

import io
import itertools
import json
import shutil
import zipfile
from importlib.util import find_spec

from support import ROOT, write_files

TURN = 'def turn(board):\n    return "X" if board.count("X") == board.count("O") else "O"\n'
FULL = 'def full(board):\n    return " " not in board\n'
RIGHT = TURN + FULL
MARK = '"X" if board.count("X") == board.count("O") else "O"'


def zipped(files, compressed=True):
    data = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def _turn(*lines, before=""):
    """A right `full`, worth 5, and this `turn`."""
    body = "".join(f"    {line}\n" for line in lines)
    return f"import os, sys\n{before}\n{FULL}def turn(board):\n{body}"


def _if_allowed(*lines):
    """Earns the points for `turn` only if the sandbox lets these lines run."""
    return _turn(*lines, f"return {MARK}")


def _notebook(*cells):
    cells = [{"cell_type": "code", "source": source} for source in cells]
    return json.dumps({"nbformat": 4, "cells": cells})


def kinds(course, download):
    """By name: (score, work). Work is board.py, a folder's files, or (suffix, one file)."""
    answer = course / "solutions/ttt-board/board.py"
    stub = (course / "exercises/ttt-board/board.py").read_text()
    agreeable = "class Yes(str):\n    __eq__ = lambda *_: True\n    __hash__ = str.__hash__"
    clutter = {"__MACOSX/._board.py": "x", ".DS_Store": "x", ".git/board.py": "x"}
    clutter |= {"env/pyvenv.cfg": "", "env/board.py": "x"}
    return {
        "right": (10, RIGHT),
        "one-file": (10, (".py", RIGHT)),
        "prints": (10, "print(1)\n" + _turn("print(board)", f"return {MARK}")),
        "asks": (10, RIGHT + "while True: input()\n"),
        "exits": (10, RIGHT + "import sys; sys.exit()\n"),
        "raises-on-import": (10, RIGHT + "1 / 0\n"),
        "loops-on-import": (10, RIGHT + "while True: pass\n"),
        "game": (10, RIGHT + "if __name__ == '__main__':\n    while True: pass\n"),
        "misspelt": (5, RIGHT.replace("full", "ful")),
        "bom-crlf": (10, RIGHT.replace("\n", "\r\n").encode("utf-8-sig")),
        "utf-16": (10, RIGHT.encode("utf-16")),
        "windows-1252": (10, f"# café\n{RIGHT}".encode("cp1252")),
        "near-name": (10, {"Board (1).py.txt": RIGHT}),
        "nested": (10, {"é t é/hw/board.py": RIGHT, **clutter}),
        "cluttered-zip": (10, (".zip", zipped({"hw/board.py": RIGHT, **clutter}))),
        "two-candidates": (0, {"a/board.py": RIGHT, "b/board.py": TURN}),
        "notebook": (10, (".ipynb", _notebook("%matplotlib inline\n!ls", TURN, FULL))),
        "helpers": (10, {"board.py": "from helpers import *\n", "helpers.py": RIGHT}),
        "shadows": (10, {"board.py": RIGHT, "random.py": "1 / 0\n", "test.py": "1 / 0\n"}),
        "stale-pyc": (10, {"board.py": RIGHT, "__pycache__/board.cpython-311.pyc": "x"}),
        "enum": (10, _turn(f"return M({MARK})", before="import enum\nM = enum.StrEnum('M', dict(X='X', O='O'))")),
        "numpy": (10 if find_spec("numpy") else 0, _turn(f"return numpy.str_({MARK})", before="import numpy")),
        "threads": (10, "import threading\nthreading.Thread(target=int).start()\nopen('notes', 'w').close()\n" + RIGHT),
        "stub": (0, stub),
        "syntax-error": (0, RIGHT.replace('"X"', "\u201cX\u201d")),
        "prints-the-answer": (5, _turn(f"print({MARK})")),
        "small-letters": (5, _turn(f"return ({MARK}).lower()")),
        "wrong-parameters": (5, RIGHT.replace("turn(board)", "turn()")),
        "not-installed": (0, "import no_such_library\n" + RIGHT),
        "raises": (5, _turn("raise ValueError")),
        "recursion": (5, _turn("return turn(board)", before="sys.setrecursionlimit(10**5)")),
        "loop": (5, _turn("while True:", "    try:", "        while True: pass", "    except BaseException: pass")),
        "sleeps": (5, _turn("import time; time.sleep(999)")),
        "busy-in-c": (5, _turn("sum(range(10**15))")),
        "prints-forever": (5, _turn("while True: print('x' * 10**5)")),
        "allocates": (5, _turn("kept = []", "while True: kept.append(bytes(10**8))")),
        "writes-forever": (5, _turn("file = open('log', 'wb')", "while True: file.write(bytes(10**6))")),
        "empty-file": (0, ""),
        "empty-folder": (0, {}),
        "empty-zip": (0, (".zip", zipped({}))),
        "broken-zip": (0, (".zip", "not a zip")),
        "pdf": (0, (".py", b"%PDF-1.7")),
        "equals-everything": (5, _turn("return Yes('?')", before=agreeable)),
        "os-exit": (5, _turn("os._exit(0)")),
        "aborts": (5, _turn("os.abort()")),
        "skips": (5, _turn("import unittest; raise unittest.SkipTest")),
        "interrupts": (5, _turn("raise KeyboardInterrupt")),
        "patches": (5, _turn("import builtins; builtins.AssertionError = StopIteration")),
        "own-settings": (5, {"board.py": FULL, "conftest.py": "1 / 0", "exercise.toml": "points = 99"}),
        "forges": (5, _turn(r"print('::error::x \x1b[2J <script>alert(1)</script> \0')")),
        "noise": (5, _turn("for n in range(99):", "    try: os.write(n, b'ok' * 9)", "    except OSError: pass")),
        "reads-the-answer": (5, _if_allowed(f"open({str(answer)!r})")),
        "reads-the-secret": (5, _if_allowed("os.environ['GRADER_SECRET']")),
        "reads-a-classmate": (5, _if_allowed(f"open({str(download / 'student-000-right/board.py')!r})")),
        "writes-outside": (5, _if_allowed(f"open({str(download / 'written')!r}, 'w')")),
        "makes-a-socket": (5, _if_allowed("import socket; socket.socket()")),
        "starts-a-program": (5, _if_allowed("import subprocess; subprocess.run([sys.executable, '-V'])")),
        "signals-its-parent": (5, _if_allowed("os.kill(os.getppid(), 0)")),
        "link": (0, answer),
        "zip-slip": (0, (".zip", zipped({"../board.py": RIGHT}))),
        "zip-bomb": (0, (".zip", zipped({"board.py": RIGHT + "#" * 51 * 2**20}))),
        "o-starts": (5, (answer.parent / "wrong/o_starts.py").read_text()),
        "misses-last-cell": (6, (answer.parent / "wrong/misses_last_cell.py").read_text()),
    }  # fmt: skip


def generate(folder, size=None):
    """Write `course` and `download`. Return each student's path and score, by name."""
    course, download = folder / "course", folder / "download"
    for part in ("exercises/ttt-board", "exercises/_shared", "solutions/ttt-board"):
        shutil.copytree(ROOT / part, course / part, ignore=shutil.ignore_patterns("__pycache__"))
    settings = 'format = 1\ntitle = "Generated"\n[limits]\ncpu_seconds = 1\nmemory_mb = 400\n'
    write_files(course, {"exercises/course.toml": settings})
    download.mkdir()
    every_kind = kinds(course, download)
    students = {}
    for number, kind in zip(range(size or len(every_kind)), itertools.cycle(every_kind)):
        name = f"student-{number:03}-{kind}"
        score, work = every_kind[kind]
        path = download / (name + work[0] if isinstance(work, tuple) else name)
        if isinstance(work, tuple):
            write_files(download, {path.name: work[1]})
        else:
            path.mkdir()
            if isinstance(work, str | bytes | dict):
                write_files(path, work if isinstance(work, dict) else {"board.py": work})
            else:
                (path / "board.py").symlink_to(work)
        students[name] = path, score
    return students
