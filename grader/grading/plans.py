"""Store the plans of direct checks, for a copy of a course that has no reference answers."""

from __future__ import annotations

from collections.abc import Iterable

import msgspec

from grader.grading.engine import Engine
from grader.model.course import Course, Exercise, is_hidden
from grader.model.statuses import Scope
from grader.model.visibility import DIRECT_PLAN_FILE


def stored_plans(
    course: Course, exercises: Iterable[Exercise], scope: Scope, secret: str = ""
) -> dict[str, bytes]:
    """Return the files to add to the copy, by path within `exercises/`."""
    direct = [exercise for exercise in exercises if exercise.direct and exercise.check_files()]
    if not direct:
        return {}
    files = {}
    with Engine(course, jobs=1, secret=secret) as engine:
        for exercise in direct:
            plan = engine.direct_plan(exercise)
            if scope == "visible":
                plan.checks = [check for check in plan.checks if not is_hidden(check.id)]
            files[f"{exercise.name}/{DIRECT_PLAN_FILE}"] = msgspec.json.encode(plan)
    return files
