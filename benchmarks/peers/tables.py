"""The results as Markdown: the targets first, then every figure behind them."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from peers.rows import Bar, Row
from peers.trials import Cost, Trial

Results = dict[Trial, list[Cost]]  # a trial that failed is absent


def _typical(costs: list[Cost]) -> Cost:
    cpu = [cost.cpu for cost in costs if cost.cpu]
    memory = [cost.memory for cost in costs if cost.memory]
    wall = median(cost.wall for cost in costs)
    return Cost(wall, median(cpu) if cpu else None, max(memory, default=None))


def _number(value: float | None, scale: float = 1) -> str:
    if value is None:
        return ""
    value *= scale
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top and bottom else None


def _table(heading: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    every = [heading, ["---"] * len(heading), *lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in every)


def _figures(bar: Bar, ours: Cost, peer: Cost) -> tuple[float | None, float | None]:
    """Return the figure that is judged, and the same by CPU time."""
    if bar.measure == "ms":
        return ours.wall * 1000, None
    if bar.measure == "MB":
        return _ratio(ours.memory, 1e6), None
    top, bottom = (ours, peer) if bar.measure == "time" else (peer, ours)
    return top.wall / bottom.wall, _ratio(top.cpu, bottom.cpu)


def _verdict(bar: Bar, figure: float | None) -> str:
    if bar.target is None or figure is None:
        return ""
    for verdict, limit in (("goal met", bar.goal), ("target met", bar.target)):
        if limit and (figure >= limit if bar.measure == "rate" else figure <= limit):
            return verdict
    return "**missed**"


def _judged(name: str, row: Row, results: Results) -> Iterator[list[str]]:
    against: dict[str | None, Trial] = {peer.name: peer for peer in row.peers}
    against[None] = row.ours
    for bar in row.bars:
        if bar.peer not in against:
            continue
        alone = "largest process, MB" if bar.measure == "MB" else bar.measure
        measure = f"{bar.measure} against {bar.peer}" if bar.peer else alone
        sign = "≥" if bar.measure == "rate" else "≤"
        limits = [f"{sign} {limit:g}" if limit else "" for limit in (bar.target, bar.goal)]
        figure, cpu, verdict = None, None, "**failed**"
        if row.ours in results and (peer := against[bar.peer]) in results:
            figure, cpu = _figures(bar, _typical(results[row.ours]), _typical(results[peer]))
            verdict = _verdict(bar, figure)
        yield [name, f"{row.title}: {measure}", _number(figure), *limits, verdict, _number(cpu)]


def _detailed(name: str, row: Row, results: Results) -> Iterator[list[str]]:
    for trial in (row.ours, *row.peers):
        if trial not in results:
            yield [name, trial.name, "**failed**", *[""] * 8]
            continue
        walls, cost = [each.wall for each in results[trial]], _typical(results[trial])
        ours = _typical(results[row.ours]) if row.ours in results else Cost(0)
        yield [
            name,
            trial.name,
            str(trial.size),
            str(len(walls)),
            _number(cost.wall, 1000),
            f"{_number(min(walls), 1000)} to {_number(max(walls), 1000)}",
            _number(cost.cpu, 1000),
            _number(cost.memory, 1e-6),
            *(_number(_ratio(*pair)) for pair in zip(cost, ours, strict=True)),
        ]


def render(rows: dict[str, Row], results: Results) -> str:
    targets = _table(
        ["row", "measure", "result", "target", "goal", "verdict", "by CPU time"],
        (line for name, row in rows.items() for line in _judged(name, row, results)),
    )
    heading = ["row", "what", "size", "runs", "wall ms", "range", "CPU ms", "peak MB"]
    details = _table(
        [*heading, "wall ratio", "CPU ratio", "memory ratio"],
        (line for name, row in rows.items() for line in _detailed(name, row, results)),
    )
    return (
        f"{targets}\n\n"
        "Times are medians for each submission, call or save, and *size* is how many were in a\n"
        "run: a peer with a smaller class than kata-grader's is compared by its rate on that\n"
        "class. CPU time covers every process, and memory is the largest one's in any run.\n"
        f"A ratio above 1 means that the line costs more than kata-grader.\n\n{details}"
    )
