"""Turn runs along the ridge into points, words and pictures. Nothing here is told a seed."""

import reprlib
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

from ridge import LENGTH, PROTECTION, Obstacle, Run, speed_at

LEGEND = ". run   ^ jump   _ duck   X fall   A rock   ~~~ branch   a hole: gap"
RED = "#b91c1c"


def share_of_points(runs: Sequence[Run]) -> float:
    """0 for no further than always running gets on these courses, and 1 for finishing them all."""
    always_running = fmean(run.course[0].start for run in runs)
    return max(0.0, (mean_distance(runs) - always_running) / (LENGTH - always_running))


def mean_distance(runs: Sequence[Run]) -> float:
    return fmean(run.distance for run in runs)


def shortest(runs: Sequence[Run]) -> Run:
    return min(runs, key=lambda run: (run.distance, run.hit.kind if run.hit else ""))


def describe(run: Run) -> str:
    """Say what the runner hit, how fast, and what the policy last saw and did."""
    if run.hit is None:
        return "The runner finished."
    pose = run.steps[-1][1]
    if pose == PROTECTION[run.hit.kind]:
        how = f"The {pose} ended before the end of the {run.hit.kind}."
    elif pose == "run":
        how = "The runner did not jump or duck."
    else:
        how = f"A {pose} does not help against a {run.hit.kind}."
    answer = reprlib.repr(run.last_answer)
    if run.last_answer not in ("jump", "duck", "run"):
        answer += ", which counts as 'run'"
    return (
        f"The runner hit the {run.hit.kind} at {run.hit.start}, "
        f"at speed {speed_at(run.hit.start):.2f}. {how}\n"
        f"Your policy last saw {run.last_seen}\nand returned {answer}."
    )


def fall_position(run: Run) -> float:
    """Where the runner came to grief: inside the obstacle, if a jump or duck ran out there."""
    position, pose = run.steps[-1]
    if run.hit and pose == PROTECTION[run.hit.kind]:
        return position + speed_at(position)
    return run.distance


def scene(
    course: Sequence[Obstacle],
    steps: Sequence[tuple[float, str]],
    left: int,
    runner: tuple[float, str, str] | None,
) -> str:
    """Draw 35 units of ridge from `left`, two columns to a unit.

    `runner` is a position, a pose and the character to draw there.
    """
    rows = [[" "] * 70 for _ in range(3)] + [["="] * 70]

    def put(row: int, position: float, character: str) -> None:
        if 0 <= (column := int((position - left) * 2 // 1)) < 70:
            rows[row][column] = character

    for position, pose in steps:
        put(0 if pose == "jump" else 2, position, {"run": ".", "jump": "^", "duck": "_"}[pose])
    for obstacle in course:
        row, character = {"branch": (1, "~"), "rock": (2, "A"), "gap": (3, " ")}[obstacle.kind]
        for half in range(2 * obstacle.start, 2 * obstacle.end + 1):
            put(row, half / 2, character)
    if runner:
        position, pose, character = runner
        put(0 if pose == "jump" else 2, position, character)
    scale = "".join(f"|{mark}".ljust(10) for mark in range(left, left + 35, 5))
    return "\n".join(line.rstrip() for line in [*map("".join, rows), scale])


def window(position: float) -> int:
    """The left edge of a close-up that has `position` right of its middle."""
    return max(0, int(position) // 5 * 5 - 20)


def as_text(run: Run) -> str:
    """The whole ridge as a bar, and a close-up of the fall."""
    done = run.distance * 60 // LENGTH
    close_up = scene(run.course, run.steps, window(run.distance), (fall_position(run), "run", "X"))
    return f"0 {'>' * done}X{'-' * (60 - done)} {LENGTH}\n\n{close_up}\n{LEGEND}"


def svg_strip(run: Run, left: float, span: float, ground: float, size: float) -> str:
    """Draw `span` units of ridge from `left`, with its surface at height `ground`."""

    def x(position: float) -> float:
        return round(10 + 340 * (min(max(position, left), left + span) - left) / span, 1)

    def box(start: float, end: float, top: float, height: float, fill: str) -> str:
        width = max(1.5, x(end) - x(start))
        return (
            f'<rect x="{x(start)}" y="{top}" width="{width:.1f}" height="{height}" fill="{fill}"/>'
        )

    parts = [box(left, left + span, ground, size, "#a8a29e")]
    for obstacle in run.course:
        if left <= obstacle.end and obstacle.start <= left + span:
            top, height, fill = {
                "rock": (ground - size, size, "#292524"),
                "branch": (ground - 1.25 * size, 0.75 * size, "#166534"),
                "gap": (ground, size + 1, "#fff"),
            }[obstacle.kind]
            parts.append(box(obstacle.start, obstacle.end, top, height, fill))

    heights = {"run": ground - size * 0.8, "jump": ground - size * 2.2, "duck": ground - size * 0.2}
    fall = fall_position(run)
    changes = [next(steps) for _, steps in groupby(run.steps, key=lambda step: step[1])]
    ends = [position for position, _ in changes[1:]] + [fall]
    points = " ".join(
        f"{x(start)},{heights[pose]:.1f} {x(end)},{heights[pose]:.1f}"
        for (start, pose), end in zip(changes, ends, strict=True)
        if end > left
    )
    parts += [
        f'<polyline points="{points}" fill="none" stroke="#1d4ed8" stroke-width="{size / 8}"/>',
        f'<path d="M{x(fall) - 6:.1f} {heights["run"] - 6:.1f}l12 12m0 -12l-12 12"'
        f' stroke="{RED}" stroke-width="3"/>',
        f'<text x="10" y="{ground + size + 16}">{left}</text>',
        f'<text x="350" y="{ground + size + 16}" text-anchor="end">{left + span}</text>',
    ]
    return "".join(parts)


def as_svg(run: Run) -> str:
    """The whole ridge with the runner's path, and a close-up of the fall."""
    kind = run.hit.kind if run.hit else "end"
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 360 250"'
        ' font-family="sans-serif" font-size="13" fill="#111">'
        '<rect width="360" height="250" fill="#fff"/>'
        '<text x="10" y="20" font-weight="bold">The whole ridge</text>'
        + svg_strip(run, 0, LENGTH, 52, 8)
        + f'<text x="10" y="110" font-weight="bold">Close up: the {kind} at {run.distance}</text>'
        + svg_strip(run, window(run.distance), 35, 170, 18)
        + '<text x="10" y="226">The line is the runner: high in a jump, low in a duck.</text>'
        '<text x="10" y="242">The cross is the fall.</text></svg>'
    )
