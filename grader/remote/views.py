"""A *view* is a proxy for an instance of a subclass of a plain type, such as a namedtuple.

A view holds a copy of the plain value, and uses that copy to compare and to compute. Every other
operation is sent to the original object.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from grader.remote import plain
from grader.remote.proxies import (
    LOCAL_TO_PROXY,
    OPERATORS,
    REF,
    Mirror,
    ask,
    forwarded,
    get_remote_attribute,
    ref_of,
)

_CHANGING_METHODS = (
    "append appendleft extend extendleft insert pop popleft popitem remove clear sort reverse "
    "rotate add discard update setdefault difference_update intersection_update "
    "symmetric_difference_update __setitem__ __delitem__ __iadd__ __imul__ __ior__ __iand__ "
    "__isub__ __ixor__"
)
_CHANGERS = frozenset(_CHANGING_METHODS.split())
_TEXT_METHODS = frozenset({"__repr__", "__str__", "__format__"})

_own = object.__getattribute__


def hold(view: Any, contents: plain.Parts) -> None:
    """Make a view of a mutable value hold `contents`."""
    base: Any = plain.base_of(type(view))
    kind: Any = plain.KINDS[base]
    ref = ref_of(view)
    ref.plain, ref.fresh_at = contents, ref.connection.clock
    kind.fill(view, contents)


def view_members(base: type, overridden: Collection[str]) -> dict[str, Any]:
    """Return the methods for the mirror of a subclass of the plain type `base`."""
    mutable = base in plain.MUTABLE_BASES
    remote_names = (_CHANGERS if mutable else frozenset()) | {
        name for name in overridden if name not in OPERATORS or name in _TEXT_METHODS
    }

    def local(name: str) -> Callable[..., Any]:
        method = getattr(base, name)
        if not mutable:
            return lambda self, *args: method(_own(self, REF).plain, *args)
        return lambda self, *args: method(_refreshed(self), *map(_refreshed, args))

    def get_attribute(self: Any, name: str) -> Any:
        if name in remote_names or name in LOCAL_TO_PROXY or not hasattr(base, name):
            return get_remote_attribute(self, name)
        if name == "__doc__" or mutable:
            return _own(_refreshed(self), name)
        return getattr(_own(self, REF).plain, name)

    members: dict[str, Any] = {"__getattribute__": get_attribute}
    for name in OPERATORS:
        if getattr(base, name, None) is not None:
            members[name] = forwarded(name) if name in remote_names else local(name)
    if "__repr__" in remote_names:  # `str` and `format` may be defined through it
        members |= {name: forwarded(name) for name in _TEXT_METHODS}
    return members


def _refreshed(value: Any) -> Any:
    """Bring a view of a mutable value up to date, if the other side has run since."""
    if type(type(value)) is Mirror and plain.base_of(type(value)) in plain.MUTABLE_BASES:
        ref = ref_of(value)
        if ref.fresh_at != ref.connection.clock and ref.connection.alive:
            hold(value, ask(value, "contents"))
    return value
