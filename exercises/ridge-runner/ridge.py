"""The ridge simulator. This file is given: the checks use their own copy of it.

A seed fixes a course. A policy is a function from what the runner sees to what it does.
"""

import random
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

LENGTH = 1000
WIDTHS = {"rock": 1, "branch": 3, "gap": 4}
PROTECTION = {"rock": "jump", "branch": "duck", "gap": "jump"}
PRACTICE_SEEDS = range(1, 21)

Seen = dict[str, Any]
Policy = Callable[[Seen], object]


class Obstacle(NamedTuple):
    start: int
    kind: str

    @property
    def end(self) -> int:
        return self.start + WIDTHS[self.kind]


class Run(NamedTuple):
    """Everything that happened on one course."""

    course: list[Obstacle]
    steps: list[tuple[float, str]]  # where each step began, and "run", "jump" or "duck"
    distance: int
    hit: Obstacle | None
    last_seen: Seen
    last_answer: object


def make_course(seed: int) -> list[Obstacle]:
    """Return the obstacles of a course, nearest first."""
    rng = random.Random(seed)
    course = []
    cursor = 30
    while (cursor := cursor + rng.randint(20, 42)) < 990:
        course.append(Obstacle(cursor, rng.choice(["rock", "branch", "gap"])))
        cursor = course[-1].end
    return course


def speed_at(position: float) -> float:
    return 1 + 1.5 * position / LENGTH


def look(course: list[Obstacle], position: float) -> Seen:
    """Return what the runner sees from `position`."""
    speed = round(speed_at(position), 3)
    for start, kind in course:
        if start > position:
            distance = round(start - position, 2)
            return {"distance": distance, "kind": kind, "width": WIDTHS[kind], "speed": speed}
    return {"distance": None, "kind": None, "width": None, "speed": speed}


def trace_course(policy: Policy, seed: int) -> Run:
    """Run one course, and keep a record of it."""
    course = make_course(seed)
    ahead = list(course)
    steps: list[tuple[float, str]] = []
    position, pose, steps_left = 0.0, "run", 0
    seen: Seen = {}
    answer: object = None
    while position < LENGTH:
        speed = speed_at(position)
        if ahead and ahead[0].end < position:
            del ahead[0]
        # Obstacles are 20 or more apart, so only the nearest can be within one step.
        near = ahead[0] if ahead and ahead[0].start <= position + speed else None
        if steps_left == 0:
            pose = "run"
        if near and pose != PROTECTION[near.kind] and near.start <= position:
            return Run(course, steps, near.start, near, seen, answer)
        if pose == "run":
            seen = look(ahead, position)
            answer = policy(dict(seen))
            if answer == "jump":
                pose, steps_left = "jump", 6
            elif answer == "duck":
                pose, steps_left = "duck", 5
            else:
                steps_left = 1
        steps.append((position, pose))
        if near and pose != PROTECTION[near.kind]:
            return Run(course, steps, near.start, near, seen, answer)
        position += speed
        steps_left -= 1
    return Run(course, steps, LENGTH, None, seen, answer)


def run_course(policy: Policy, seed: int) -> int:
    """Return how far the policy gets on one course: 1000 if it finishes."""
    return trace_course(policy, seed).distance


def score(policy: Policy, seeds: Iterable[int] = PRACTICE_SEEDS) -> float:
    """Return the mean distance over some courses."""
    distances = [run_course(policy, seed) for seed in seeds]
    return sum(distances) / len(distances)
