"""Write the Markdown summary and the outputs of a GitHub Actions step, for the `github` report."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from grader.model.limits import KIB, MIB
from grader.model.results import Report, show_score
from grader.model.statuses import Status
from grader.reports import text
from grader.reports.remarks import NO_SCORE, caveats, is_not_started, who_is_at_fault
from grader.util.text import printable, shorten

_SUMMARY_BYTES = MIB - KIB  # past 1 MiB, GitHub drops the whole summary
_LONGEST_BLOCK = 20_000
_CUT = "The rest is in the step's log.\n\n"


def publish(report: Report, has_passed: bool) -> None:
    if report.has_fault:
        _set_outputs("fault")
    else:
        _set_outputs("passed" if has_passed else "failed", report.score, report.max_score)
    _append_summary(_summary(report))


def publish_stopped(cause: str) -> None:
    _set_outputs("fault")
    _append_summary(["## Not graded", NO_SCORE, _code_block(cause)])


def _summary(report: Report) -> Iterator[str]:
    if report.has_fault:
        yield f"## Not graded: {who_is_at_fault(report.exercises)}"
        yield NO_SCORE
    else:
        yield f"## Score: {show_score(report.score, report.max_score)}"
    yield from map(_plain, caveats(report))
    rows = ["| Exercise | Score | Status |", "|---|---:|---|"]
    for each in report.exercises:
        score = "" if each.status == Status.FAULT else show_score(each.score, each.max_score)
        status = "not started" if is_not_started(each) else each.status
        rows.append(f"| {_plain(f'{each.name}: {each.title}')} | {score} | {status} |")
    yield "\n".join(rows)
    for each in report.exercises:
        if each.status != Status.PASSED and not is_not_started(each):
            yield _code_block(text.as_plain_text(text.render_exercise(each)))


def _plain(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$#@!]", r"\\\g<0>", " ".join(printable(words).split()))


def _code_block(content: str) -> str:
    content = shorten(printable(content), _LONGEST_BLOCK)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}text\n{content}\n{fence}"


def _append_summary(blocks: Iterable[str]) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "ab") as file:
            for block in blocks:
                data = f"{block}\n\n".encode()
                if os.fstat(file.fileno()).st_size + len(data) > _SUMMARY_BYTES:
                    file.write(_CUT.encode())
                    break
                file.write(data)
                file.flush()


def _set_outputs(result: str, score: float | str = "", max_score: float | str = "") -> None:
    # Not `status`: Classroom 50 reads that name from the same file.
    if path := os.environ.get("GITHUB_OUTPUT"):
        with open(path, "ab") as file:
            file.write(f"score={score}\nmax-score={max_score}\nresult={result}\n".encode())
