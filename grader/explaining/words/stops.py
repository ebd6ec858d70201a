"""Say why a student's process was stopped, and what the student can do about it."""

from __future__ import annotations

import ast
import signal

from grader.explaining.words import syntax
from grader.explaining.words.errors import show_lines, stopped_import
from grader.model.limits import MIB, OUTPUT_BYTES, OUTPUT_KEPT_BYTES, SCRATCH_BYTES, SCRATCH_FILES
from grader.model.outcomes import ImportProblem
from grader.model.sources import Sources, Trace
from grader.model.statuses import Status, Stop, StopReason

_ENDLESS_LOOP = "Look for a loop that never ends, or for work that is done many times."
_BY_A_LOOP = (StopReason.CPU_TIME, StopReason.CLOCK_TIME, StopReason.OUTPUT, StopReason.MEMORY)
_WINDOWS_CRASHES = {  # by exit status
    0xC0000005: "an access violation, as endless recursion can",
    0xC00000FD: "a stack overflow, as endless recursion can",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero",
    0xC0000374: "damaged memory",
    0xC0000409: "it was aborted",
}
_ADVICE = {
    StopReason.CPU_TIME: _ENDLESS_LOOP,
    StopReason.CLOCK_TIME: _ENDLESS_LOOP,
    StopReason.OUTPUT: "Look for a loop that prints and never ends.",
    StopReason.SLEEP: "Take out any sleep(), and look for a wait that nothing will ever end.",
    StopReason.INPUT_LOOP: (
        "Did your code refuse an answer that was fine? A bare `except:` hides the end of the "
        "input. Name the error, as in `except ValueError:`."
    ),
}


def describe_stop(stop: Stop, sources: Sources, trace: Trace, printed_bytes: int = 0) -> str:
    """Return the whole message: what happened, at which lines, and what to look for."""
    parts = [f"Your code {action_of(stop)}.", show_lines(sources, trace)]
    if stop.status is Status.TIMEOUT and printed_bytes > OUTPUT_KEPT_BYTES:
        parts.append(f"It kept printing, towards the output limit of {OUTPUT_BYTES // MIB} MiB.")
    if stop.reason in _BY_A_LOOP and trace:
        parts.append(_loop_around(sources, trace))
    return "\n".join(filter(None, [*parts, _ADVICE.get(stop.reason)]))


def _loop_around(sources: Sources, trace: Trace) -> str:
    """Name the innermost `while` loop that was running, or else the innermost `for` loop."""
    loops: list[tuple[str, syntax.Loop]] = []
    for file, line, _ in dict.fromkeys(reversed(trace)):
        tree = syntax.tree_of(sources.files.get(file, b""))
        statement = tree.statement_at(line)
        for node in tree.around(statement) if statement else ():
            if isinstance(node, syntax.Loop):
                loops.append((file, node))
    for file, loop in sorted(loops, key=lambda each: isinstance(each[1], ast.For))[:1]:
        header = sources.line(file, loop.lineno).strip().removesuffix(":")[:80]
        fact = f"It was in the loop `{header}` ({sources.where(file, loop.lineno)})."
        return fact + (_never_changed(loop) if isinstance(loop, ast.While) else "")
    return ""


def _never_changed(loop: ast.While) -> str:
    """Say so if the loop has no way out, and nothing in it could change its condition."""
    names = sorted({node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)})
    for node in ast.walk(loop):
        is_harmless = getattr(getattr(node, "func", None), "id", "") in ("print", "len", "input")
        if (
            (isinstance(node, ast.Call) and not is_harmless)
            or isinstance(node, ast.Break | ast.Return | ast.Raise | ast.Delete | ast.Yield)
            or (isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store))
            or syntax.name_bound_by(node) in names
        ):
            return ""
    listed = " or ".join(f"`{name}`" for name in names if name != "len")
    return f" Nothing in that loop changes {listed}." if listed and "input" not in names else ""


def stop_on_import(
    sources: Sources, step: tuple[str, int], stop: Stop, trace: Trace
) -> ImportProblem:
    """Explain a process that was stopped in the top-level statement at `step`."""
    file, line = step
    lines = [(file, line or 1, ""), *(each for each in trace if each[:2] != step)]
    return stopped_import(sources, file, action_of(stop), lines)


def action_of(stop: Stop) -> str:
    """Say what the code did, in words that can follow "Your code"."""
    memory_limit = f"the memory limit of {stop.memory_limit // MIB} MB"
    match stop.reason:
        case StopReason.CPU_TIME:
            action = f"was still running after the limit of {stop.seconds:g} s of CPU time"
            if stop.memory_used > stop.memory_limit // 4:
                action += f", and had taken {stop.memory_used // MIB} MB of {memory_limit}"
            return action
        case StopReason.SLEEP:
            return f"waited or slept for the whole time limit of {stop.seconds:g} s"
        case StopReason.CLOCK_TIME:
            return f"was still running after the limit of {stop.seconds:g} s by the clock"
        case StopReason.INPUT_LOOP:
            return "kept asking for input() after the last line was typed"
        case StopReason.MEMORY:
            return f"used more than {memory_limit}"
        case StopReason.FULL_FOLDER:
            limit = f"{SCRATCH_BYTES // MIB} MiB or {SCRATCH_FILES:,} files"
            return f"filled its folder past the limit of {limit}"
        case StopReason.OUTPUT:
            return f"printed more than the limit of {OUTPUT_BYTES // MIB} MiB"
        case StopReason.GARBLED:
            return "sent the grader something that is not a Python value"
        case StopReason.UNSENDABLE:
            return f"returned a value that cannot be checked: {stop.detail}"
        case StopReason.EXITED:
            return how_it_ended(stop.exit_status)
        case StopReason.CLOSED:
            return "was stopped"


def how_it_ended(exit_status: int) -> str:
    if exit_status in _WINDOWS_CRASHES:
        return f"crashed Python ({_WINDOWS_CRASHES[exit_status]})"
    if exit_status >= 0:
        return "ended its own process"
    try:
        name = signal.Signals(-exit_status).name
    except ValueError:
        return "crashed Python"
    return f"crashed Python ({name}{', as endless recursion can' if name == 'SIGSEGV' else ''})"
