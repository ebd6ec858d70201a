"""Which optional exercises count as skipped. A skipped exercise is neither graded nor suggested.

So an instructor can add optional exercises to a course, and earlier work gets the same report.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from grader.model.course import Exercise


def skipped(
    exercises: Sequence[Exercise],
    is_missing: Callable[[Exercise], bool],
    is_untouched: Callable[[Exercise], bool],
) -> list[Exercise]:
    """An untouched stub is skipped only once the student has started a required exercise."""
    optional = [each for each in exercises if each.optional]
    required = [each for each in exercises if not each.optional and not each.fault]
    if not optional or not required:
        return []
    has_gone_on = any(not is_missing(each) and not is_untouched(each) for each in required)
    return [each for each in optional if is_missing(each) or (has_gone_on and is_untouched(each))]
