"""The `grade` command. Each subcommand is a module of `grader.commands`, imported when run."""

from __future__ import annotations

import importlib
import os
import sys
from typing import TYPE_CHECKING, Any

import click

import grader
from grader.util.errors import GraderError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Each with its line in `grade --help`, which so imports none of them.
COMMANDS = {
    "run": "Grade exercises and report the scores (the default).",
    "start": "Make a workspace to solve the exercises in.",
    "list": "List the exercises, with your progress.",
    "show": "Show an exercise's lesson.",
    "hint": "Show one more hint.",
    "watch": "Grade again whenever you save.",
    "play": "Try your code in the exercise's game or demo.",
    "reset": "Put the stub back, keeping a copy of your file.",
    "solution": "Show the reference answer.",
    "new": "Add an exercise, or start a course.",
    "verify": "Prove that a course's checks are sound.",
    "release": "Make the students' copy of a course, or a Gradescope zip.",
    "class": "Grade a whole class, from the download to a gradebook.",
    "arena": "Play a class's bots against each other.",
    "doctor": "Say what this machine can confine, and why not.",
}
_OWN_OPTIONS = ("--help", "-h", "--version")
_INTERRUPTED = 130


class _Grade(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = "class_" if cmd_name == "class" else cmd_name
        module = importlib.import_module(f"grader.cli.{name}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        from grader.cli.options import complete_exercise

        commands = [
            CompletionItem(name, help=summary)
            for name, summary in COMMANDS.items()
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
    stream: Any
    for stream in (sys.stdout, sys.stderr):
        if stream is not None:  # a console that lacks a character shows its code instead
            stream.reconfigure(errors="backslashreplace")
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
            f"Error: the grader itself failed: {error!r}. This is no verdict on the submission. "
            "Set GRADER_DEBUG=1 to see where.",
            GraderError.exit_status,
        )


def _fail(message: str, status: int) -> None:
    from grader.util.text import printable

    click.echo(printable(message), sys.stderr)
    sys.exit(status)
