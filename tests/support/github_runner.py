"""Enough of a GitHub runner to read a log as it does, and to run a list of steps."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from support.instructor import bash


class Command(NamedTuple):
    name: str
    properties: dict
    message: str


def obeyed(log):
    """Return the commands in a log that a runner would act on, but for stopping and resuming."""
    commands, token = [], None
    for line in re.split(r"\r\n|\r|\n", log):
        found = re.match(r"\s*::([^ :]+) ?(.*?)::(.*)", line) or re.search(
            r"##\[(\S+)()\](.*)", line
        )
        if not found:
            continue
        name, listed, message = found.groups()
        if token:
            token = None if name == token else token
        elif name == "stop-commands":
            token = message
        else:
            pairs = (pair.partition("=") for pair in listed.split(",") if pair)
            commands.append(Command(name, {k: unquote(v) for k, _, v in pairs}, unquote(message)))
    assert token is None, "commands were never resumed"
    return commands


def read_outputs(path):
    return dict(line.split("=", 1) for line in Path(path).read_text().splitlines())


def expand(value, context):
    """Fill in `${{ name }}` and `${{ name != '' }}`."""

    def evaluate(found):
        known = context[found[1]]
        return str(known != "").lower() if found[2] else known

    text = str(value).lower() if isinstance(value, bool) else str(value)
    return re.sub(r"\$\{\{ ([\w.-]+)( != '')? \}\}", evaluate, text)


def run_step(step, context, cwd, temporary, **env):
    """Run a `run` step, and add its outputs to `context`."""
    assert "${{" not in step["run"], "an expression in a script is open to injection"
    output = Path(temporary, "output")
    output.write_text("")
    done = bash(
        step["run"],
        cwd,
        GITHUB_OUTPUT=str(output),
        GITHUB_STEP_SUMMARY=str(Path(temporary, "summary.md")),
        GITHUB_WORKSPACE=str(cwd),
        RUNNER_TEMP=str(temporary),
        **env | {name: expand(value, context) for name, value in step.get("env", {}).items()},
    )
    for name, value in read_outputs(output).items():
        context[f"steps.{step.get('id')}.outputs.{name}"] = value
    return done
