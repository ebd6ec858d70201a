"""Put into a beginner's words why the student's code could not run, or was stopped."""

from __future__ import annotations

from contextlib import suppress

from msgspec.structs import replace

from grader.explaining.words import scenes
from grader.explaining.words.causes import Crash, cause_of
from grader.explaining.words.unreadable import tip_for
from grader.model.outcomes import ImportProblem
from grader.model.sources import Sources, Trace
from grader.util.text import labelled, printable

_LINES_SHOWN = 4
_WIDEST_LINE = 160
_LAST_LINE = 2**31 - 1


def tidy_trace(trace: Trace) -> Trace:
    """Make a trace safe to store and send, since the student's process chose its contents."""
    return [
        (printable(file[:500]), min(max(int(line), 0), _LAST_LINE), printable(function[:200]))
        for file, line, function in trace
    ]


def show_lines(sources: Sources, trace: Trace) -> str:
    """Quote the innermost of the student's lines, without the repeats of a recursion."""
    quoted = []
    places = {(file, line): function for file, line, function in reversed(trace)}
    for (file, line), function in list(places.items())[:_LINES_SHOWN][::-1]:
        inside = f", in {function}" if function.isidentifier() else ""
        quoted.append(f"{sources.where(file, line)}{inside}:")
        if text := sources.line(file, line).strip():
            quoted.append(f"    {text[:_WIDEST_LINE]}")
    return "\n".join(quoted)


def describe_error(sources: Sources, kind: str, text: str, trace: Trace, scene: bytes = b"") -> str:
    """Give Python's words, the student's lines, the values on the last one, and what that means."""
    parts = (f"{kind}: {text}" if text else kind, _details(sources, kind, text, trace, scene))
    return "\n".join(filter(None, parts))


def is_denial(kind: str, text: str) -> bool:
    """Tell a refusal by the system, which has a number, from one that the code raised itself."""
    return kind == "PermissionError" and text.startswith("[Errno ")


def _details(sources: Sources, kind: str, text: str, trace: Trace, scene: bytes) -> str:
    lines = [show_lines(sources, trace)]
    with suppress(RecursionError):  # the student's expression is nested too deeply to quote
        crash = Crash(sources, kind, text, trace, scenes.decode(scene))
        for number, variable in enumerate(crash.variables()):
            lines.append(labelled("" if number else "values", " ".join(variable.splitlines())))
        lines.append(cause_of(crash))
    return "\n".join(filter(None, lines))


def import_problem(
    sources: Sources,
    file: str,
    kind: str,
    text: str,
    trace: Trace,
    column: int | None,
    scene: bytes = b"",
) -> ImportProblem:
    """Explain an exception that was raised on import. Only a syntax error has a `column`."""
    trace = tidy_trace(trace)
    if column is not None:
        cause = f"Python cannot read {sources.where(*trace[-1][:2])}"
        message = f"{cause}:\n{_syntax_error(sources, kind, text, *trace[-1][:2], column)}"
        return _problem(file, message, message, f"{cause}.", trace, is_syntax=True)
    action = {"InputOnImport": "calls input()", "SystemExit": "calls exit()"}.get(kind)
    if action:
        return stopped_import(sources, file, action, trace)
    remark = f" ({text.strip().splitlines()[0][:200]})" if text.strip() else ""
    if text.strip() in remark:  # the note has the whole text, so it is not repeated
        details = _details(sources, kind, text, trace, scene)
    else:
        details = describe_error(sources, kind, text, trace, scene)
    problem = _stopped(sources, file, f"raises {kind}", trace, details, remark)
    return replace(problem, was_denied=is_denial(kind, text))


def stopped_import(sources: Sources, file: str, action: str, trace: Trace) -> ImportProblem:
    """Explain a top-level statement that never ended, or that ended the process."""
    advice = 'Move code that runs by itself under `if __name__ == "__main__":`.'
    if file in sources.cells:
        advice = "Every cell must run to its end by itself. Change that line, or take it out."
    return _stopped(sources, file, action, trace, f"{show_lines(sources, trace)}\n{advice}")


def _stopped(
    sources: Sources, file: str, action: str, trace: Trace, details: str, remark: str = ""
) -> ImportProblem:
    place = sources.where(*trace[0][:2]) if trace else file
    note = f"{place} {action} on import{remark}, so only the code above that line was graded."
    if file in sources.cells:
        note = f"{place} {action}{remark}, so the rest of that cell was not run."
    return _problem(file, note, f"{note}\n{details}", note, trace)


def _problem(
    file: str, note: str, message: str, cause: str, trace: Trace, is_syntax: bool = False
) -> ImportProblem:
    """Build the record with printable text, because a lone surrogate could not be sent."""
    file, note, message, cause = map(printable, (file, note, message, cause))
    return ImportProblem(file, note, message, cause, trace, is_syntax=is_syntax)


def _syntax_error(sources: Sources, kind: str, text: str, file: str, line: int, column: int) -> str:
    source = sources.line(file, line)
    before = source[: max(column - 1, 0)].lstrip().expandtabs()
    cut = max(len(before) - _WIDEST_LINE // 2, 0)
    shown = source.strip().expandtabs()[cut : cut + _WIDEST_LINE]
    lines = [
        f"    {shown}",
        f"    {' ' * (len(before) - cut)}^",
        f"{kind}: {text}",
        tip_for(sources, kind, text, file, line, column),
    ]
    return "\n".join(filter(None, lines))
