"""Choose what to grade when the user names no exercise."""

from __future__ import annotations

from functools import cache

from grader.model.course import Course, Exercise
from grader.model.optional import skipped
from grader.model.sources import Sources
from grader.submissions.finding import find_sources
from grader.submissions.submission import Submission


def not_skipped(course: Course, submission: Submission) -> list[Exercise]:
    """Return the course's exercises, without the optional ones that this submission skips."""

    @cache
    def work(exercise: Exercise) -> Sources:
        return find_sources(submission, exercise, others=course.exercises)

    left_out = skipped(
        course.exercises,
        is_missing=lambda each: not work(each).origins,
        is_untouched=lambda each: work(each).are_the_stubs(each.read(each.files)),
    )
    return [each for each in course.exercises if each not in left_out]
