"""`grade doctor`: say what this machine can confine, and why not."""

from __future__ import annotations

import platform
from pathlib import Path

import click

import grader
from grader import terminal
from grader.commands import options


@click.command("doctor")
@options.course
def command(course: Path | None) -> int:
    """Say how students' code is confined on this machine. Exit 3 if the sandbox leaks."""
    from grader.engine.engine import Engine
    from grader.locate import locate
    from grader.text import plural, printable

    place = locate(course)
    with Engine(place.course) as engine:
        found = engine.confinement
    lines = [
        f"kata-grader {grader.__version__}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.release()}",
        f"Course: {place.course.root} ({plural(len(place.course.exercises), 'exercise')})",
        f"Secret: {'private' if engine.secret else 'practice (GRADER_SECRET is not set)'}",
        "",
    ]
    if found.leak:
        lines += [f"Isolation: the sandbox FAILED its self-test: it could {found.leak}."]
    elif found.measures:
        lines += ["Isolation: sandbox", *(f"  - {measure}" for measure in found.measures)]
        lines += ["  - self-test passed: hidden checks, sockets and signals are out of reach"]
    else:
        lines += [
            "Isolation: process",
            f"  - no sandbox: {found.unavailable}",
            "  - files and the network are NOT protected: grade only code that you trust",
        ]
    lines += ["  - a separate process, with limits on CPU time, memory and output"]
    terminal.write(printable("\n".join(lines)) + "\n")
    return 3 if found.leak else 0
