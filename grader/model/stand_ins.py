"""Recognise a stand-in for an object of another process, without knowing how it works."""

from __future__ import annotations

from typing import Any


class StandInType(type):
    """The type of every class that stands for a class of another process.

    `remote.proxies.Mirror` implements it. Code below `remote` needs only these two questions.
    """

    @staticmethod
    def plain_value(stand_in: Any) -> Any:
        """Return the list, number or other plain value that it holds, or else the stand-in."""
        raise NotImplementedError

    @staticmethod
    def is_alive(stand_in: Any) -> bool:
        """Tell whether its process is still there."""
        raise NotImplementedError


def stand_in_type(value: object) -> type[StandInType] | None:
    """Return None unless `value` stands for a class or an object of another process."""
    cls = type(value)
    return next((each for each in (cls, type(cls)) if issubclass(each, StandInType)), None)
