"""Errors that end a command. Each knows its exit status, and its text names the next step."""

from collections.abc import Iterable


class GraderError(Exception):
    """The base class of errors that are shown to the user as a message, with no traceback."""

    exit_status = 3


class UsageError(GraderError):
    """The command was used wrongly, or a path is missing or cannot be opened."""

    exit_status = 2


class CourseError(GraderError):
    """The course is at fault."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the choice that `word` is most likely a misspelling of."""
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None
