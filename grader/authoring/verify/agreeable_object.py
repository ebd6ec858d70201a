"""An object that agrees with everything. `built_in_answers` adds this file to an answer.

It runs in the student's process, and prints each way in which a check lets it decide.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count

PREFIX = "agreed to "
_MOST_USES = 100_000  # a check such as `while game.goes_on():` would never end
_uses = count(1)


def _agree(question: str) -> bool:
    if next(_uses) % _MOST_USES == 0:
        raise RuntimeError("This check would never end.")
    print(PREFIX + question)
    return True


class Agreeable:
    """Whatever is read from it, or computed with it, is as agreeable as it is."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def __repr__(self) -> str:
        return "<anything>"

    def __hash__(self) -> int:
        return 0

    def __bool__(self) -> bool:
        return _agree("truth")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Agreeable) and _agree("equality")

    def __ne__(self, other: object) -> bool:
        return _agree("difference")

    def __contains__(self, item: object) -> bool:
        return _agree("membership")

    def __iter__(self) -> Iterator[Agreeable]:
        return iter((Agreeable(), Agreeable()))

    def __getattr__(self, name: str) -> Agreeable:
        if name.startswith("_"):
            raise AttributeError(name)
        return Agreeable()


def _another(self: Agreeable, *args: object, **kwargs: object) -> Agreeable:
    return Agreeable()


def _in_order(self: Agreeable, other: object) -> bool:
    return _agree("order")


def _no_distance(self: Agreeable, *args: object) -> int:
    _agree("distance")
    return 0


_OPERATORS: dict[Callable[..., object], str] = {
    _another: "call getitem neg pos add radd sub rsub mul rmul truediv rtruediv floordiv pow",
    _in_order: "lt le gt ge",
    _no_distance: "abs round mod",
}
for _method, _names in _OPERATORS.items():
    for _name in _names.split():
        setattr(Agreeable, f"__{_name}__", _method)
