"""Turn the values of one message into a tree that MessagePack can carry, and back.

A scalar is itself, a tuple is an array, and anything else is `{tag: payload}`. Mutable values are
numbered as they are met, so sharing and cycles survive. A reply continues the numbering of its
request. This lets changed arguments be copied back, and lets `f(items) is items` be true.
"""

from __future__ import annotations

from itertools import chain
from marshal import dumps  # the trusted process writes this format, but never reads it
from operator import is_
from typing import Any, Protocol

from grader.model.limits import VALUE_DEPTH
from grader.remote.plain import BY_TAG, KINDS, SCALARS, Frozen, Mutable, Parts, rarer_kind

MARSHAL_VERSION = 2

all_scalars = SCALARS.issuperset


class TooDeep(Exception):
    """A value is nested more deeply than the limit allows."""


class ReferenceTable(Protocol):
    """What a packer needs in order to send and receive values that are not plain."""

    pinned: set[int]

    def pack_reference(self, value: Any, packer: Packer, depth: int) -> Any: ...
    def unpack_reference(self, tag: str, payload: Any, packer: Packer, depth: int) -> Any: ...


class Packer:
    """Packs and unpacks the values of one request and its reply, and notices their changes."""

    __slots__ = ("kinds", "mutables", "numbers", "originals", "references", "viewed")

    def __init__(self, references: ReferenceTable) -> None:
        self.references = references
        self.mutables: list[Any] = []
        self.kinds: list[Mutable] = []
        self.originals: list[Parts] = []  # what each mutable held when it was first met
        self.numbers: dict[int, int] = {}
        self.viewed: set[int] = set()  # subclass instances whose contents are in this packer

    def pack(self, value: Any, depth: int = 0) -> Any:
        cls = type(value)
        if cls in SCALARS:
            return value
        if depth > VALUE_DEPTH:
            raise TooDeep
        if cls is tuple:
            if all_scalars(map(type, value)):
                return value
            packed = []
            for item in value:  # a comprehension would cost a second frame at each level
                packed.append(self.pack(item, depth + 1))
            return packed
        kind = KINDS.get(cls) or rarer_kind(value)
        if kind is None or id(value) in self.references.pinned:
            return self.references.pack_reference(value, self, depth)
        if isinstance(kind, Frozen):
            return {kind.tag: self.pack(kind.parts(value), depth - 1)}
        if id(value) in self.numbers:
            return {"again": self.numbers[id(value)]}
        contents = kind.contents(value)
        self._number(value, kind, contents)
        return {kind.tag: (kind.shape(value), self.pack(contents, depth))}

    def unpack(self, tree: Any, depth: int = 0) -> Any:
        cls = type(tree)
        if cls in SCALARS:
            return tree
        if depth > VALUE_DEPTH + 2:
            raise TooDeep
        if cls is list:
            if all_scalars(map(type, tree)):
                return tuple(tree)
            items = []
            for item in tree:
                items.append(self.unpack(item, depth + 1))
            return tuple(items)
        ((tag, payload),) = tree.items()
        if tag == "again":
            return self.mutables[payload]
        kind = BY_TAG.get(tag)
        if kind is None:
            return self.references.unpack_reference(tag, payload, self, depth)
        if isinstance(kind, Frozen):
            return kind.build(*self.unpack(payload, depth - 1))
        shape, packed = payload
        value = kind.build(*self.unpack(shape, depth))
        number = self._number(value, kind, ())
        self.originals[number] = contents = self.unpack(packed, depth)
        kind.fill(value, contents)
        return value

    def pack_changes(self, count: int) -> list[tuple[int, Any]]:
        """Pack the new contents of those of the first `count` mutables that have changed."""
        changes = []
        for number in range(count):
            now, before = self.kinds[number].contents(self.mutables[number]), self.originals[number]
            if not _same(now, before, self.kinds[number]):
                changes.append((number, self.pack(now)))
        return changes

    def apply_changes(self, changes: list[tuple[int, Any]]) -> None:
        for number, packed in changes:
            self.kinds[number].fill(self.mutables[number], self.unpack(packed))

    def adopt(self, container: Any, has_changed: bool) -> None:
        """Number an argument that came by `encode_one_call`, after the call."""
        kind: Any = KINDS[type(container)]
        self._number(container, kind, (self,) if has_changed else kind.contents(container))

    def forget_after(self, count: int) -> None:
        """Undo the numbering of a reply that could not be sent."""
        for value in self.mutables[count:]:
            del self.numbers[id(value)]
        del self.mutables[count:], self.kinds[count:], self.originals[count:]
        self.viewed.clear()

    def _number(self, value: Any, kind: Mutable, contents: Parts) -> int:
        number = self.numbers[id(value)] = len(self.mutables)
        self.mutables.append(value)
        self.kinds.append(kind)
        self.originals.append(contents)
        return number


def _same(now: Parts, before: Parts, kind: Mutable) -> bool:
    if len(now) != len(before):
        return False
    if kind.tag == "set":
        return set(map(id, now)) == set(map(id, before))
    if kind.tag == "Random" or (len(now) == 1 and type(now[0]) is type(before[0]) is bytes):
        return now == before
    return all(map(is_, now, before))


def is_simple(values: tuple[Any, ...]) -> bool:
    """Tell whether `values` has only scalars and tuples of scalars, which need no packing."""
    for value in values:
        cls = type(value)
        if not (all_scalars(map(type, value)) if cls is tuple else cls in SCALARS):
            return False
    return True


def encode_one_call(handle: int, args: tuple[Any, ...]) -> bytes | None:
    """Encode a call whose arguments are simple, but for at most one list or dict of scalars.

    To find out whether the container changed, the other side encodes the call again and compares
    the bytes. So this case uses a version of `marshal` that does not record object identities.
    """
    has_container = False
    for value in args:
        cls = type(value)
        if cls is tuple:
            if not all_scalars(map(type, value)):
                return None
        elif cls not in SCALARS:
            parts = value if cls is list else chain(value, value.values()) if cls is dict else None
            if has_container or parts is None or not all_scalars(map(type, parts)):
                return None
            has_container = True
    call = handle, has_container, args
    return dumps(call, MARSHAL_VERSION) if has_container else dumps(call)


def encode_if_simple(calls: list[tuple[Any, ...]]) -> bytes | None:
    """Encode many calls' arguments at once, at the speed of C, if all of them are simple."""
    values = list(chain.from_iterable(calls))
    types = set(map(type, values))
    tuples = values if types == {tuple} else [value for value in values if type(value) is tuple]
    if all_scalars(types - {tuple}) and all_scalars(map(type, chain.from_iterable(tuples))):
        return dumps(calls)
    return None
