"""`grade help`: the same as `--help`, which is what people type first."""

from __future__ import annotations

import click

from grader.util import terminal
from grader.util.errors import UsageError, nearest


@click.command("help")
@click.argument("name", metavar="[COMMAND]", required=False)
@click.pass_context
def command(ctx: click.Context, name: str | None) -> int:
    """List the commands, or explain one of them."""
    root = ctx.find_root()
    assert isinstance(root.command, click.Group)
    if name is None:
        terminal.say(root.get_help())
    elif found := root.command.get_command(root, name):
        terminal.say(click.Context(found, root, name).get_help())
    else:
        near = nearest(name, root.command.list_commands(root))
        raise UsageError(
            f"There is no command called {name!r}. "
            + (f"Did you mean {near}?" if near else "`grade help` lists the commands.")
            + "\nFor help with an exercise, use `grade hint` or `grade show`."
        )
    return 0
