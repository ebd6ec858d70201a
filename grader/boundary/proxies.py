"""Stand-ins for the classes and objects of the other process.

A *mirror* is a local class that stands for a remote one, and its instances are *proxies*. A mirror
has only the operators that the remote class has, so `callable` and `Iterable` tell the truth.
A *view* is a proxy for an instance of a subclass of a plain type: it holds the plain value, and
compares and computes as that. A *twin* is a class that both processes have, such as `ValueError`
or one from a given file.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.boundary import plain

if TYPE_CHECKING:
    from grader.boundary.peer import Peer

REF = "__remote__"

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
_OTHERS = (
    "call repr str format bytes hash bool lt le gt ge neg pos abs invert int float complex index "
    "round trunc floor ceil len length_hint getitem setitem delitem missing contains iter next "
    "reversed enter exit aiter anext aenter aexit fspath"
)
OPERATORS = frozenset(
    [f"__{side}{name}__" for name in _ARITHMETIC.split() for side in ("", "r", "i")]
    + [f"__{name}__" for name in (*_OTHERS.split(), "eq", "ne")]
)
_CHANGING_METHODS = (
    "append appendleft extend extendleft insert pop popleft popitem remove clear sort reverse "
    "rotate add discard update setdefault difference_update intersection_update "
    "symmetric_difference_update __setitem__ __delitem__ __iadd__ __imul__ __ior__ __iand__ "
    "__isub__ __ixor__"
)
_CHANGERS = frozenset(_CHANGING_METHODS.split())
_OWN_VOICE = frozenset({"__repr__", "__str__", "__format__"})
_LOCAL_TO_PROXY = frozenset({"__class__", "__copy__", "__deepcopy__", "__reduce_ex__", REF})
_LOCAL_TO_MIRROR = (
    frozenset({"__class__", "__name__", "__qualname__", "__module__", "__mro__", "__subclasses__"})
    | _LOCAL_TO_PROXY
)

_own = object.__getattribute__


class Description(NamedTuple):
    """What one process says of a class, for the other to build its mirror."""

    module: str
    name: str
    ancestors: tuple[type, ...]
    operators: tuple[str, ...]
    overridden: tuple[str, ...]  # the names of its plain base that it defines anew
    hashable: bool


class Ref:
    """The link from a proxy, a mirror or a copied exception to its original."""

    __slots__ = ("count", "fresh_at", "handle", "label", "peer", "plain", "trace")

    def __init__(self, peer: Peer, handle: int) -> None:
        self.peer = peer
        self.handle = handle
        self.count = 0  # how often it was sent, so that a release cannot overtake a message
        self.label: Any = None  # (owner, attribute name), to name a call in a report
        self.plain: Any = None
        self.fresh_at = -1
        self.trace: Any = ()

    def __del__(self) -> None:
        if self.count:
            self.peer.released.append((self.handle, self.count))


class Mirror(type):
    """The type of mirrors."""

    def __new__(cls, name: str, bases: tuple[type, ...], space: dict[str, Any]) -> Mirror:
        if REF not in space:
            remote = next(base for base in bases if type(base) is Mirror)
            ref_of(remote).peer.refuse_subclass(remote)
        return super().__new__(cls, name, bases, space)

    def mro(cls) -> list[type]:
        # Ancestors matter only to `isinstance`. As real bases they would run their metaclasses.
        real = type.mro(cls)
        ancestors = type.__getattribute__(cls, "__dict__")["__ancestors__"]
        return [*real[:-1], *(a for a in ancestors if a not in real), object]

    def __getattribute__(cls, name: str) -> Any:
        if name in _LOCAL_TO_MIRROR or name.startswith(("__array", "_abc_")):
            return type.__getattribute__(cls, name)
        if name == "__dict__" or name in OPERATORS:
            # The `abc` module and NumPy probe these, and must not run the other side's code.
            space = type.__getattribute__(cls, "__dict__")
            if name == "__dict__":
                return ref_of(cls).peer.class_namespace(cls, space)
            if name not in space:
                return type.__getattribute__(cls, name)
        ref = ref_of(cls)
        return ref.peer.get_attribute(cls, ref, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        _set_attribute(cls, name, value)

    def __delattr__(cls, name: str) -> None:
        _delete_attribute(cls, name)

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        ref = ref_of(cls)
        return ref.peer.call(cls, ref, args, kwargs)

    def __bool__(cls) -> bool:
        return True

    def __iter__(cls) -> Any:
        return _ask(cls, "operate", "__iter__")

    def __len__(cls) -> Any:
        return _ask(cls, "operate", "__len__")

    def __reversed__(cls) -> Any:
        return _ask(cls, "operate", "__reversed__")

    def __contains__(cls, item: object) -> Any:
        return _ask(cls, "operate", "__contains__", item)

    def __getitem__(cls, key: object) -> Any:
        generic = not hasattr(cls, "__members__")  # `Stack[int]` is as good as `Stack`
        return cls if generic else _ask(cls, "operate", "__getitem__", key)

    def __dir__(cls) -> Any:
        return _ask(cls, "dir")


def is_remote(value: object) -> bool:
    cls = type(value)
    return cls is Mirror or type(cls) is Mirror


def is_view(value: object) -> bool:
    return type(type(value)) is Mirror and plain.base_of(type(value)) is not None


def ref_of(remote: Any) -> Ref:
    ref: Ref = (type.__getattribute__ if type(remote) is Mirror else _own)(remote, REF)
    return ref


def origin_of(error: BaseException) -> Ref | None:
    """Return the link to the original, if the other process made this exception."""
    ref = BaseException.__dict__["__dict__"].__get__(error).get(REF)
    return ref if type(ref) is Ref else None


def plain_value(view: Any) -> Any:
    """Return the plain value that a view holds now."""
    base: Any = plain.base_of(type(view))
    ref = ref_of(view)
    if base not in plain.MUTABLE_BASES:
        return ref.plain
    kind: Any = plain.KINDS[base]
    value = base()
    kind.fill(value, ref.plain or ())
    return value


def hold(view: Any, contents: plain.Parts) -> None:
    """Make a view of a mutable value hold `contents`."""
    base: Any = plain.base_of(type(view))
    kind: Any = plain.KINDS[base]
    ref = ref_of(view)
    ref.plain, ref.fresh_at = contents, ref.peer.clock
    kind.fill(view, contents)


def build_mirror(ref: Ref, description: Description, twin: type | None) -> Mirror:
    ancestors = (*([twin] if twin else []), *description.ancestors)
    base = next(filter(None, map(plain.base_of, ancestors)), None)
    errors = [a for a in _lineage(ancestors) if a.__module__ == "builtins" and _is_error(a)]
    bases = (base,) if base else _most_specific(errors)

    space: dict[str, Any] = {name: _operator(name) for name in OPERATORS & {*description.operators}}
    space |= _COMMON
    if not description.hashable:
        space["__hash__"] = None
    if "__call__" in space:
        space["__call__"] = _call
    if twin:
        space["__class__"] = property(lambda self: twin)
    if twin is FunctionType:
        space["__get__"] = lambda self, to, owner=None: self if to is None else MethodType(self, to)
    if base:
        space |= _view_members(base, description)
    elif errors:
        space |= _ERROR_MEMBERS
    name = description.name.rpartition(".")[2]
    space |= {REF: ref, "__module__": description.module, "__qualname__": description.name}
    with suppress(TypeError):
        return Mirror(name, bases, space | {"__ancestors__": _lineage(ancestors)})
    # A twin whose memory layout differs cannot be in the lineage.
    mirrors = [a for a in ancestors if type(a) is Mirror]
    return Mirror(name, bases, space | {"__ancestors__": mirrors})


def _is_error(cls: type) -> bool:
    return type(cls) is not Mirror and issubclass(cls, BaseException)


def _lineage(classes: tuple[type, ...]) -> list[type]:
    every = (a for cls in classes for a in cls.__mro__ if a is not object)
    return list(dict.fromkeys(every))


def _most_specific(classes: list[type]) -> tuple[type, ...]:
    return tuple(a for a in classes if not any(b is not a and issubclass(b, a) for b in classes))


def _ask(remote: Any, operation: str, *args: Any) -> Any:
    ref = ref_of(remote)
    return ref.peer.request(operation, ref.handle, args)


def _call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
    ref = _own(self, REF)
    return ref.peer.call(self, ref, args, kwargs)


def _get_attribute(self: Any, name: str) -> Any:
    if name in _LOCAL_TO_PROXY or name in ("__eq__", "__ne__") or name.startswith("__array"):
        return _own(self, name)
    ref = _own(self, REF)
    return ref.peer.get_attribute(self, ref, name)


def _set_attribute(self: Any, name: str, value: Any) -> None:
    if ref_of(self).peer.alive:  # else undoing a patch would fail
        _ask(self, "set", name, value)


def _delete_attribute(self: Any, name: str) -> None:
    if ref_of(self).peer.alive:
        _ask(self, "delete", name)


def _operator(name: str) -> Callable[..., Any]:
    def operate(self: Any, *args: Any) -> Any:
        if name in ("__exit__", "__aexit__"):
            args = (*args[:2], None)  # a traceback leads to frames
        return _ask(self, "operate", name, *args)

    return operate


def _comparison(name: str) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        if not ref_of(self).peer.may_compare(other):
            return NotImplemented
        return _ask(self, "operate", name, other)

    return compare


_COMMON: dict[str, Any] = {
    "__getattribute__": _get_attribute,
    "__setattr__": _set_attribute,
    "__delattr__": _delete_attribute,
    "__eq__": _comparison("__eq__"),
    "__ne__": _comparison("__ne__"),
    "__hash__": _operator("__hash__"),
    "__repr__": _operator("__repr__"),
    "__str__": _operator("__str__"),
    "__format__": _operator("__format__"),
    "__dir__": lambda self: _ask(self, "dir"),
    "__copy__": lambda self: _ask(self, "copy", False),
    "__deepcopy__": lambda self, memo: _ask(self, "copy", True),
    "__reduce_ex__": lambda self, protocol: ref_of(self).peer.refuse_pickle(),
    "__del__": lambda self: None,
    "__init_subclass__": lambda cls: None,
}


def _get_error_attribute(self: Any, name: str) -> Any:
    if name.startswith("__") or name in ("args", "with_traceback", "add_note"):
        return _own(self, name)
    return _get_attribute(self, name)


def _set_error_attribute(self: Any, name: str, value: Any) -> None:
    (BaseException.__setattr__ if name.startswith("__") else _set_attribute)(self, name, value)


# pytest and Hypothesis handle exceptions after their process has gone, so this much is local.
_ERROR_MEMBERS: dict[str, Any] = {
    "__getattribute__": _get_error_attribute,
    "__setattr__": _set_error_attribute,
    "__str__": lambda self: ref_of(self).plain,
    "__repr__": BaseException.__repr__,
    "__format__": object.__format__,
    "__hash__": object.__hash__,
    "__bool__": lambda self: True,
}


def _view_members(base: type, description: Description) -> dict[str, Any]:
    mutable = base in plain.MUTABLE_BASES
    remote_names = (_CHANGERS if mutable else frozenset()) | {
        name for name in description.overridden if name not in OPERATORS or name in _OWN_VOICE
    }

    def local(name: str) -> Callable[..., Any]:
        method = getattr(base, name)
        if not mutable:
            return lambda self, *args: method(_own(self, REF).plain, *args)
        return lambda self, *args: method(_refreshed(self), *map(_refreshed, args))

    def get_attribute(self: Any, name: str) -> Any:
        if name in remote_names or name in _LOCAL_TO_PROXY or not hasattr(base, name):
            return _get_attribute(self, name)
        if name == "__doc__" or mutable:
            return _own(_refreshed(self), name)
        return getattr(_own(self, REF).plain, name)

    members: dict[str, Any] = {"__getattribute__": get_attribute}
    for name in OPERATORS:
        if getattr(base, name, None) is not None:
            members[name] = _operator(name) if name in remote_names else local(name)
    if "__repr__" in remote_names:  # `str` and `format` may be defined through it
        members |= {name: _operator(name) for name in _OWN_VOICE}
    return members


def _refreshed(value: Any) -> Any:
    """Bring a view of a mutable value up to date, if the other side has run since."""
    if type(type(value)) is Mirror and plain.base_of(type(value)) in plain.MUTABLE_BASES:
        ref = ref_of(value)
        if ref.fresh_at != ref.peer.clock and ref.peer.alive:
            hold(value, _ask(value, "contents"))
    return value
