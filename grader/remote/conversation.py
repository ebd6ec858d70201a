"""One end of the conversation between the two processes.

A request is `(operation, handle, arguments)`, and its reply is `(RETURN or RAISE, value, changes)`.
While one side waits for a reply, the other may make requests of its own (a callback), or send
notices, which get no reply (printed text). The most common request is a call with a few simple
arguments. It has a shorter and faster form: see `packing.encode_one_call`.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

from grader.model.limits import MIB, VALUE_BYTES, VALUE_DEPTH
from grader.remote import plain
from grader.remote.connection import Connection
from grader.remote.packing import Packer, TooDeep, all_scalars, is_simple
from grader.remote.plain import SCALARS
from grader.remote.proxies import OPERATORS
from grader.remote.references import References
from grader.util.channel import Channel, TooLarge

RETURN, RAISE, NOTICE = 0, 1, 2
# The only double-underscore names that the student's code may read from the checks' objects.
LABELS = ("__name__", "__qualname__", "__doc__", "__module__")


class CannotCross(Exception):
    """A value cannot be sent to the other process, or is not allowed to go there."""


def why_not_sent(error: Exception) -> str:
    if isinstance(error, TooLarge):
        return f"it is larger than the limit of {VALUE_BYTES // MIB} MiB for one value"
    if isinstance(error, TooDeep | RecursionError):
        return f"it is nested deeper than the limit of {VALUE_DEPTH} levels for one value"
    return str(error)


class Conversation(Connection):
    """The requests and replies at one end. Subclasses say what their side offers and accepts."""

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self.channel = channel
        self.references = References(self)
        self.notices: dict[str, Callable[..., None]] = {}
        self.operations: dict[str, Callable[..., Any]] = {
            "call": lambda function, *args: function(*args),
            "call by name": lambda function, args, names: function(*args, **dict(names)),
            "get": getattr,
            "set": setattr,
            "delete": delattr,
            "dir": dir,
            "operate": _operate,
            "copy": lambda value, deep: copy.deepcopy(value) if deep else copy.copy(value),
            "contents": lambda value: plain.snapshot(value, plain.base_of(type(value)) or object),
            "describe": lambda _, handle: self.references.describe(handle),
        }

    def perform(self, function: Callable[..., Any], *args: Any) -> tuple[int, Any]:
        """Run an operation for the other side; return RETURN or RAISE, and the value."""
        raise NotImplementedError

    def unsendable(self, error: Exception) -> BaseException:
        """Return what the other side gets in place of a reply that cannot cross."""
        raise NotImplementedError

    def send(self, message: Any) -> None:
        self.channel.send(message)

    # The conversation.

    def pack_arguments(self, args: tuple[Any, ...]) -> tuple[Any, Packer | None]:
        if is_simple(args):
            return args, None
        packer = Packer(self.references)
        return packer.pack(args, -1), packer

    def reply_from(self, message: Any, packer: Packer | None) -> tuple[int, Any]:
        """Handle messages until the reply arrives. Return the reply's outcome and value."""
        while True:
            kind, body, extra = message
            self.clock += 1
            if kind == RETURN and type(body) in SCALARS and not extra:
                return RETURN, body
            if kind in (RETURN, RAISE):
                packer = packer or Packer(self.references)
                value = packer.unpack(body)
                packer.apply_changes(extra)
                return kind, value
            self.handle(kind, body, extra)
            message = self.channel.receive()

    def handle(self, kind: Any, subject: Any, packed: Any) -> None:
        """Act on a notice, or answer a request."""
        if kind == NOTICE:
            self.notices[subject](*packed)
            return
        target = self.target(subject)
        packer = Packer(self.references)
        args = tuple(packed) if all_scalars(map(type, packed)) else packer.unpack(packed, -1)
        outcome, value = self.perform(self.operations[kind], target, *args)
        self.reply(outcome, value, packer)

    def target(self, handle: int | None) -> Any:
        return None if handle is None else self.references.sent[handle]

    def reply(self, outcome: int, value: Any, packer: Packer) -> None:
        count = len(packer.mutables)
        packer.viewed.clear()
        try:
            self.send((outcome, packer.pack(value), packer.pack_changes(count)))
        except (CannotCross, TooDeep, TooLarge, RecursionError) as error:
            packer.forget_after(count)
            self.send((RAISE, packer.pack(self.unsendable(error)), ()))


def _operate(target: Any, name: str, *args: Any) -> Any:
    if name not in OPERATORS:
        raise AttributeError(name)
    # Python looks for an operator only in the class, never in the instance. Do the same here.
    for cls in type(target).__mro__:
        if name in vars(cls):
            found = vars(cls)[name]
            bind = getattr(type(found), "__get__", None)
            return (bind(found, target, type(target)) if bind else found)(*args)
    raise TypeError(f"{type(target).__name__!r} object does not support {name}")
