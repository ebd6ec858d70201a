"""`grade verify --fix`: make direct the files that need it, and verify again."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from grader.authoring.verify.direct_setting import add_direct
from grader.authoring.verify.findings import Verification
from grader.model.course import Course, load_course
from grader.util.terminal import say

Verify = Callable[[Course, Sequence[str]], list[Verification]]


def verify_and_fix(course: Course, names: Sequence[str], verify: Verify) -> list[Verification]:
    """Repeat until nothing changes, since a file that is fixed may unblock checks in another."""
    latest: dict[str, Verification] = {}
    while names:
        verifications = verify(course, names)
        latest |= {each.exercise.name: each for each in verifications}
        names = [each.exercise.name for each in verifications if _fix(each)]
        course = load_course(course.root) if names else course
    return list(latest.values())


def _fix(verification: Verification) -> bool:
    exercise = verification.exercise
    wanted = {finding.needs_direct for finding in verification.findings}
    files = [file for file in exercise.guarded_names() if file in wanted]
    if files:
        add_direct(exercise.folder / "exercise.toml", files)
        say(f"Added {', '.join(files)} to `direct` in exercises/{exercise.name}/exercise.toml.")
    return bool(files)
