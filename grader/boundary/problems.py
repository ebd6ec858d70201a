"""Put into a beginner's words why the student's code could not run, or was stopped."""

from __future__ import annotations

import re
import signal
from typing import NamedTuple

from grader.boundary.box import CODE_FOLDER
from grader.boundary.outcomes import Trace
from grader.limits import MIB, SCRATCH_FILE_BYTES
from grader.sources import Sources

_FRAME = re.compile(rf'File ".*{CODE_FOLDER}[\\/](.+)", line (\d+) in (.+)')
_LINES_SHOWN = 4
_WIDEST_LINE = 160
_CURLY_QUOTES = "\u2018\u2019\u201c\u201d"


class Problem(NamedTuple):
    """Something that stopped a file while it was being imported."""

    file: str
    note: str  # one line, for when the checks found all that they needed
    message: str  # in full, for a check that did not
    trace: Trace
    is_syntax: bool = False


def show_lines(sources: Sources, trace: Trace) -> str:
    """Quote the innermost of the student's lines, without the repeats of a recursion."""
    quoted = []
    for file, line, function in list(dict.fromkeys(reversed(trace)))[:_LINES_SHOWN][::-1]:
        inside = f", in {function}" if function.isidentifier() else ""
        quoted.append(f"{sources.where(file, line)}{inside}:")
        if text := sources.line(file, line).strip():
            quoted.append(f"    {text[:_WIDEST_LINE]}")
    return "\n".join(quoted)


def describe_error(sources: Sources, kind: str, text: str, trace: Trace) -> str:
    parts = (f"{kind}: {text}" if text else kind, show_lines(sources, trace), _tip(kind, text))
    return "\n".join(filter(None, parts))


def _tip(kind: str, text: str) -> str:
    if kind == "ModuleNotFoundError":
        return "That module is not installed for the grader, and is not beside your file."
    if kind == "RecursionError":
        return "The function keeps calling itself. Does every call get closer to a base case?"
    if kind == "TypeError" and re.search(r"\(\) (takes|missing|got an unexpected)", text):
        return "The parameters in the `def` line do not match the call. Compare it with the stub."
    if kind == "EOFError":
        return "Your code asked for input(), but this check has nothing more to type."
    if kind == "OSError" and "File too large" in text:
        return f"A file may not grow past the limit of {SCRATCH_FILE_BYTES // MIB} MiB."
    if kind == "PermissionError":
        return (
            "Graded code may write only in its current folder, and may not use the network, other "
            "programs or other files. (A check hands a file over by copying it into tmp_path.)"
        )
    return ""


def import_problem(
    sources: Sources, file: str, kind: str, text: str, trace: Trace, column: int | None
) -> Problem:
    if column is not None:
        message = _syntax_error(sources, kind, text, *trace[-1][:2], column)
        return Problem(file, message, message, trace, is_syntax=True)
    did = {"InputOnImport": "calls input()", "SystemExit": "calls exit()"}.get(kind)
    if did:
        return stopped_import(sources, file, f"{did} on import", trace)
    short = f"{kind}: {text.splitlines()[0][:200]}" if text.strip() else kind
    note = stopped_import(sources, file, f"raises {kind} on import ({short})", trace).note
    message = f"{file} stops with an error when it is imported.\n"
    return Problem(file, note, message + describe_error(sources, kind, text, trace), trace)


def stopped_import(sources: Sources, file: str, did: str, trace: Trace) -> Problem:
    place = sources.where(*trace[0][:2]) if trace else file
    message = (
        f"{place} {did}, so nothing below it was defined.\n{show_lines(sources, trace)}\n"
        'Move code that runs by itself under `if __name__ == "__main__":`.'
    )
    return Problem(file, f"{place} {did}; what it defined before that was graded", message, trace)


def _syntax_error(sources: Sources, kind: str, text: str, file: str, line: int, column: int) -> str:
    source = sources.line(file, line)
    before = source[: max(column - 1, 0)].lstrip().expandtabs()
    cut = max(len(before) - _WIDEST_LINE // 2, 0)
    shown = source.strip().expandtabs()[cut : cut + _WIDEST_LINE]
    lines = [
        f"Python cannot read {sources.where(file, line)}:",
        f"    {shown}",
        f"    {' ' * (len(before) - cut)}^",
        f"{kind}: {text}",
    ]
    if any(quote in text for quote in _CURLY_QUOTES):
        lines.append(
            "That is a curly quote from a word processor. Type a straight \" or ' instead."
        )
    elif kind == "TabError" or (kind == "IndentationError" and b"\n\t" in sources.files[file]):
        lines.append("The file mixes tabs and spaces. Indent every line with spaces only.")
    return "\n".join(lines)


def last_position(last_words: str) -> tuple[Trace, int | None]:
    """Read where a stopped process was: its lines, and which call of a batch it was making."""
    stacks = [_FRAME.findall(stack) for stack in last_words.split("\n\n")]
    main_thread: list[tuple[str, str, str]] = next(filter(None, reversed(stacks)), [])
    trace = [
        (_unescape(file).replace("\\", "/"), int(line[:9]), _unescape(function))
        for file, line, function in reversed(main_thread)
    ]
    position = re.match(r"position (\d{1,9})\n", last_words)
    return trace, int(position[1]) if position else None


def _unescape(text: str) -> str:
    """`faulthandler` writes only ASCII."""
    return re.sub(r"\\x([0-9a-f]{2})|\\u([0-9a-f]{4})", lambda m: chr(int(m[1] or m[2], 16)), text)


def how_it_ended(status: int) -> str:
    if status >= 0:
        return "ended its own process"
    try:
        return f"crashed Python ({signal.Signals(-status).name})"
    except ValueError:
        return "crashed Python"
