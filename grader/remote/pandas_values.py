"""The pandas values that are copied."""

from __future__ import annotations

from grader.remote.plain import Frozen, Mutable

BY_TAG: dict[str, Frozen | Mutable] = {}


def kind_of(value: object) -> Frozen | Mutable | None:
    """Return how to copy a pandas value. Return None for any other value."""
    return None
