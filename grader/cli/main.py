"""The `grade` command. It imports a subcommand's module only when that subcommand runs."""

from __future__ import annotations

import importlib
import io
import os
import sys
from typing import TYPE_CHECKING

import click

import grader
from grader.util.errors import GraderError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# For each command: where it is in `grader.cli`, and its line in `grade --help`. The lines are kept
# here so that `grade --help` does not have to import the commands.
_FOR_STUDENTS = {
    "start": ("student.start", "Make a workspace to solve the exercises in."),
    "list": ("student.list_", "List the exercises, with your progress."),
    "show": ("student.show", "Show an exercise's lesson."),
    "watch": ("student.watch", "Grade your code each time you save."),
    "run": ("run.command", "Grade exercises and report the scores (the default)."),
    "hint": ("student.hint", "Show one more hint."),
    "explain": ("explain.command", "Step through a failing check, and look for the faulty line."),
    "play": ("student.play", "Try your code in the exercise's game or demo."),
    "reset": ("student.reset", "Start an exercise again, and keep a copy of your work."),
    "solution": ("student.solution", "Show the author's answer."),
    "submit": ("submit.command", "Check your answers, and pack them into a zip to hand in."),
    "update": ("update.command", "Take in a newer handout, and keep your answers."),
    "help": ("help.command", "Explain a command, as in: grade help watch"),
}
_FOR_AUTHORS = {
    "new": ("new.command", "Add an exercise, or start a course."),
    "import": ("import_.command", "Turn material written for another tool into exercises."),
    "verify": ("verify.command", "Test that a course's checks grade correctly."),
    "release": ("release.command", "Make a handout for students, or a Gradescope zip."),
    "site": ("site.command", "Write the course as a web site that needs no installation."),
}
_FOR_GRADING = {
    "class": ("class_.command", "Grade a whole class, from the download to a gradebook."),
    "review": ("review.command", "Grade by hand and write comments, on a local page."),
    "similar": ("similar.command", "Rank the pairs of submissions that look copied."),
    "term": ("term.command", "Join several assignments into a gradebook for the term."),
    "arena": ("arena.command", "Play a class's bots against each other."),
    "doctor": ("doctor.command", "Say how this machine confines students' code."),
}
COMMANDS = _FOR_STUDENTS | _FOR_AUTHORS | _FOR_GRADING
# The students' commands come last, so that they stay in view in a small terminal.
_GROUPS = {
    "For instructors who write a course": _FOR_AUTHORS,
    "For instructors who grade a class": _FOR_GRADING,
    "For students": _FOR_STUDENTS,
}
_OWN_OPTIONS = ("--help", "-h", "--version")
_INTERRUPTED = 130


class _Grade(click.Group):
    """A group that finds its commands in `COMMANDS`, and uses `run` if none is named."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, function = COMMANDS[cmd_name][0].partition(".")
        command: click.Command = getattr(importlib.import_module(f"grader.cli.{module}"), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, commands in _GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(n.ljust(width), line) for n, (_, line) in commands.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        from grader.cli.options import complete_exercise

        commands = [
            CompletionItem(name, help=summary)
            for name, (_, summary) in COMMANDS.items()
            if name.startswith(incomplete)
        ]
        exercises = complete_exercise(ctx, None, incomplete) if incomplete else []
        return [*commands, *exercises, *click.Command.shell_complete(self, ctx, incomplete)]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_bare = not args or args[0] not in (*COMMANDS, *_OWN_OPTIONS)
        if is_bare and (args or not ctx.resilient_parsing):
            args = ["run", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_Grade, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(grader.__version__, message="kata-grader %(version)s")
def grade() -> None:
    """Grade Python exercises. With no command, `grade [EXERCISE]...` means `grade run`."""


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # The grader's other processes read file names as UTF-8, so this one must do the same.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Windows would write to a pipe or a file in an old code page.
    encoding = None if "PYTHONIOENCODING" in os.environ else "utf-8"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # show the code of a character that is missing
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if os.name == "nt" and sys.stdout.isatty():
        os.system("")  # turns escape codes on in an older console
    try:
        sys.exit(grade.main(prog_name="grade", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        _fail("Stopped.", _INTERRUPTED)
    except GraderError as error:
        _fail(f"Error: {error}", error.exit_status)
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        _fail(
            f"Error: the grader itself failed: {error!r}. "
            "This says nothing about the submission. Set GRADER_DEBUG=1 to see where it failed.",
            GraderError.exit_status,
        )


def _fail(message: str, status: int) -> None:
    from grader.util import terminal

    terminal.say(message, err=True)
    sys.exit(status)
