"""The student's end of the conversation: do what the checks ask."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from marshal import dumps, loads
from threading import Lock, RLock
from types import ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from grader.remote.connection import Packed, Ref
from grader.remote.conversation import LABELS, NOTICE, RAISE, RETURN, Conversation, why_not_sent
from grader.remote.packing import MARSHAL_VERSION, Packer, TooDeep
from grader.remote.plain import SCALARS
from grader.sandbox import resources
from grader.student_process.loader import Loader
from grader.student_process.script import run_script
from grader.student_process.streams import Streams
from grader.util.channel import Channel, TooLarge

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_LONGEST_CHAIN = 5  # of exceptions that caused each other


class StudentEnd(Conversation):
    """Answers the requests of the checks: imports, calls, attribute access and patches."""

    shares_classes = True

    def __init__(self, channel: Channel, code: str) -> None:
        super().__init__(channel)
        self.position = -1  # which call of a batch is running
        # Any thread may use a callback, but only while a request is open and one at a time.
        self._turn = RLock()
        self._writing = Lock()
        self._waiting = 0
        self._chain = 0
        self._patched: dict[int, tuple[Any, str, Any]] = {}
        self._loop: AbstractEventLoop | None = None
        self.loader = Loader(code, self.notify)
        self.streams = Streams(self.notify, lambda name, *args: self.request(name, None, args))
        self.notices = {"release": self._release, "chdir": self._chdir}
        self.operations |= {
            "start": self._start,
            "import": self._import,
            "map": self._map,
            "place": self._place,
            "await": self._await,
            "inspect": _inspect,
            "patch": self._patch,
            "unpatch": self._unpatch,
            "environ": _environ,
            "invoke": lambda _, module, name, args: _resolve(module, name)(*args),
            "script": lambda _, *args: run_script(self.loader, *args),
        }

    def serve(self) -> NoReturn:
        receive_bare, send, flush = self.channel.receive_bare, self.channel.send, self.streams.flush
        turn, writing, sent = self._turn, self._writing, self.references.sent
        turn.acquire()
        while True:
            encoded = receive_bare()
            self.clock += 1
            if encoded is None:
                self.handle(*self.channel.receive())
                continue
            # This is a faster `self.handle` for simple calls. One check may make a million of them.
            handle, has_container, args = call = loads(encoded)
            outcome = RETURN
            turn.release()
            try:
                value = sent[handle](*args)
            except BaseException as error:
                outcome, value = RAISE, _caught(error)
            turn.acquire()
            has_changed = has_container and _differs(call, encoded)
            if type(value) in SCALARS and not has_changed:
                try:
                    flush()
                    with writing:
                        send((RETURN, value, ()))
                    continue
                except TooLarge:
                    pass
            packer = Packer(self.references)
            if has_container:
                packer.adopt(next(a for a in args if type(a) in (list, dict)), has_changed)
            self.reply(outcome, value, packer)
            del value, args, call, packer

    def perform(self, function: Callable[..., Any], *args: Any) -> tuple[int, Any]:
        outermost = not self._waiting
        if outermost:
            self._turn.release()
        try:
            return RETURN, function(*args)
        except BaseException as error:
            return RAISE, _caught(error)
        finally:
            if outermost:
                self._turn.acquire()

    def request(self, operation: str, handle: int | None, args: tuple[Any, ...]) -> Any:
        with self._turn:
            packed, packer = self.pack_arguments(args)
            self.send((operation, handle, packed))
            self._waiting += 1
            try:
                outcome, value = self.reply_from(self.channel.receive(), packer)
            finally:
                self._waiting -= 1
        if outcome == RAISE:
            raise value
        return value

    def send(self, message: Any) -> None:
        self.streams.flush()
        with self._writing:
            self.channel.send(message)

    def notify(self, subject: str, *args: Any) -> None:
        with self._writing:
            self.channel.send((NOTICE, subject, args))

    def get_attribute(self, owner: Any, ref: Ref, name: str) -> Any:
        if name == "__dict__":  # `functools.wraps` reads it
            return {}
        if name.startswith("__") and name not in LABELS:
            return object.__getattribute__(owner, name)
        return super().get_attribute(owner, ref, name)

    def accepts_twin(self, cls: type) -> bool:
        return cls.__module__ != "unittest.mock"

    def pack_special(self, value: Any, packer: Packer) -> Any:
        if type(value).__name__ == "coroutine":
            return {"coroutine": packer.pack(lambda: value)}
        return super().pack_special(value, packer)

    def unpack_special(self, tag: str, payload: Any, packer: Packer) -> Any:
        if tag == "named":
            return _resolve(*payload)
        if tag == "packed":
            return payload
        return super().unpack_special(tag, payload, packer)

    def error_history(self, error: BaseException) -> tuple[Any, Any, Any]:
        trace = self.loader.trace(error)
        error.__traceback__ = None  # it would keep every local variable alive
        earlier, depth = error.__cause__ or error.__context__, 0
        while earlier is not None and depth <= _LONGEST_CHAIN:
            earlier, depth = earlier.__cause__ or earlier.__context__, depth + 1
        if depth > _LONGEST_CHAIN:
            return trace, None, None
        return trace, error.__cause__, error.__context__

    def unsendable(self, error: Exception) -> BaseException:
        self.notify("unsendable", why_not_sent(error))
        return ValueError()

    def _release(self, *handles: tuple[int, int]) -> None:
        for handle, count in handles:
            self.references.release(handle, count)

    def _chdir(self, folder: str) -> None:
        with suppress(OSError):
            os.chdir(folder)

    def _start(
        self,
        _: None,
        memory_bytes: int,
        graded: Sequence[str],
        cells: Sequence[tuple[str, Sequence[int]]],
        stops: Sequence[tuple[str, int]],
        scratch: str,
    ) -> None:
        resources.restrict(memory_bytes)
        os.environ.update(TMPDIR=scratch, TEMP=scratch, TMP=scratch, HOME=scratch)
        self.loader.graded, self.loader.cells, self.loader.stops = graded, dict(cells), stops
        sys.argv = list(graded[:1])
        self.loader.install()

    def _import(self, _: None, name: str) -> ModuleType:
        self.streams.importing = True
        try:
            return importlib.import_module(name)
        finally:
            self.streams.importing = False

    def _map(self, function: Callable[..., Any], calls: Any, are_simple: bool) -> Packed:
        """Make each call, and pack its result before the next can change it."""
        replies: list[Any] = []
        packer = Packer(self.references)
        if are_simple:
            calls = loads(calls)
        for self.position, packed in enumerate(calls):
            if packer.mutables or packer.viewed:
                packer = Packer(self.references)
            args = packed if are_simple else packer.unpack(packed, -1)
            count = len(packer.mutables)
            outcome = RETURN
            try:
                value = function(*args)
                if not count and type(value) in SCALARS:
                    replies.append(value)
                    continue
            except BaseException as error:
                outcome, value = RAISE, _caught(error)
            try:
                replies.append((outcome, packer.pack(value), packer.pack_changes(count)))
            except (TooDeep, TooLarge, RecursionError) as error:
                raise self.unsendable(error) from None
            if outcome == RAISE:
                break
        self.position = -1
        return Packed(replies)

    def _place(self, _: None, value: Any) -> Any:
        self.references.pinned.add(id(value))
        return value

    def _await(self, get_coroutine: Callable[[], Any]) -> Any:
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(get_coroutine())

    def _patch(self, _: None, number: int, module: str, path: str, name: str, value: Any) -> None:
        owner = _resolve(module, path)
        self._patched[number] = owner, name, vars(owner).get(name, self)
        setattr(owner, name, value)

    def _unpatch(self, _: None, number: int) -> None:
        if number in self._patched:
            owner, name, original = self._patched.pop(number)
            delattr(owner, name) if original is self else setattr(owner, name, original)


def _differs(call: tuple[Any, ...], encoded: bytes) -> bool:
    try:
        return dumps(call, MARSHAL_VERSION) != encoded
    except ValueError:  # it now holds an object
        return True


def _caught(error: BaseException) -> BaseException:
    if isinstance(error, MemoryError):
        resources.use_memory_reserve()
    return error


def _resolve(module: str, path: str) -> Any:
    found = importlib.import_module(module)
    for part in filter(None, path.split(".")):
        found = getattr(found, part)
    return found


def _environ(_: None, changes: tuple[tuple[str, str | None], ...]) -> None:
    for name, value in changes:
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _inspect(target: Any, name: str) -> Any:
    """Return the facts from which the checks' side rebuilds `__code__` or `__signature__`."""
    import inspect

    if name == "__code__":
        code = target.__code__
        return code.co_filename, code.co_firstlineno, code.co_name, code.co_flags
    try:
        signature = inspect.signature(target)
    except (TypeError, ValueError):
        raise AttributeError(name) from None

    def optional(value: Any) -> tuple[Any, ...]:
        return () if value is signature.empty else (value,)

    parameters = signature.parameters.values()
    return optional(signature.return_annotation), tuple(
        (p.name, int(p.kind), optional(p.default), optional(p.annotation)) for p in parameters
    )
