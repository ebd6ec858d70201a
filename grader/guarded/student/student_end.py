"""The student's end of the conversation: do what the checks ask."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from marshal import dumps, loads
from sys import getrefcount
from threading import Lock, RLock
from typing import TYPE_CHECKING, Any, NoReturn

from grader.explaining.words import scenes
from grader.guarded.student import running
from grader.guarded.student.streams import Streams
from grader.guarded.wire import signatures
from grader.guarded.wire.connection import Packed, Ref
from grader.guarded.wire.conversation import (
    LABELS,
    NOT_SENT,
    NOTICE,
    RAISE,
    RETURN,
    CannotRebuild,
    Conversation,
    rebuild,
    why_not_sent,
)
from grader.guarded.wire.live import ALONE
from grader.guarded.wire.packing import MARSHAL_VERSION, Packer, is_flat, is_flat_tuple, pack_flat
from grader.guarded.wire.plain import SCALARS
from grader.running.loading.loader import Loader
from grader.running.loading.own_tests import run_pytest
from grader.running.loading.script import run_script
from grader.running.shared.working_folder import WorkingFolder
from grader.sandbox import resources
from grader.util import chance
from grader.util.channel import Channel

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_LONGEST_CHAIN = 5  # of exceptions that caused each other
_LEAST_CLAIM_SECONDS = 0.005
_LARGE_BYTES = 4096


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
        self.notices |= {"release": self._release, "chdir": self._chdir, "seed": _seed}
        self.operations |= {
            "start": self._start,
            "map": self._map,
            "place": self._place,
            "await": self._await,
            "inspect": signatures.facts_about,
            "patch": self._patch,
            "unpatch": self._unpatch,
            "environ": _environ,
            "import from": lambda _, folder: self.loader.import_from(folder),
            "in use": lambda _, names: tuple(self.loader.working_folder.in_use(names)),
            "invoke": lambda _, module, name, args: _resolve(module, name)(*args),
            "script": self._run_script,
            "tests": self._run_tests,
        }
        self.operations |= running.operations(self.loader, self.streams)

    def serve(self) -> NoReturn:
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._leave_to_the_parent)
        self._turn.acquire()
        while True:
            try:
                self._serve()
            except (EOFError, OSError):
                raise
            except Exception:  # such as a reply that came after a signal ended the wait for it
                self.notify("unreadable")

    def _serve(self) -> NoReturn:
        receive_bare, send, flush = self.channel.receive_bare, self.channel.send, self.streams.flush
        turn, writing, sent, live = self._turn, self._writing, self.references.sent, self.live
        while True:
            encoded = receive_bare()
            self.clock += 1
            if encoded is None:
                self.copying.start()
                self.handle(*self.channel.receive())
                self.copying.stop()
                continue
            # This is a faster `self.handle` for simple calls. One check may make a million of them.
            handle, container, args = call = loads(encoded)
            outcome = RETURN
            turn.release()
            try:
                value = sent[handle](*args)
            except BaseException as error:
                outcome, value = RAISE, _caught(error)
            turn.acquire()
            has_changed = container is not None and _differs(call, encoded)
            is_stored = container is not None and getrefcount(args[container]) > ALONE
            has_news = has_changed or is_stored or (live.by_number and not live.is_settled())
            tree, is_quick = value, type(value) in SCALARS
            if not (is_quick or has_news or outcome == RAISE):
                holder = [value]
                del tree, value
                tree = _quick_form(holder)
                is_quick, value = tree is not None, holder.pop()
            if is_quick and not has_news:
                try:
                    flush()
                    with writing:
                        send((RETURN, tree, ()))
                    continue
                except NOT_SENT:
                    pass
            self.copying.start()
            packer = Packer(self.references, live)
            if container is not None:
                packer.adopt(args[container], has_changed)
            data = self.encode_reply(packer, outcome, value)
            del value, tree, args, call
            self.send_reply(data, packer)
            del data, packer
            self.copying.stop()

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
            is_aside = self.copying.is_running
            if not is_aside:
                self.copying.start()
            self._waiting += 1
            try:
                if self.live.by_number and not is_aside:
                    self.send_news()
                outcome, value = self._exchange(operation, handle, args, is_aside)
            finally:
                self._waiting -= 1
                if not is_aside:
                    self.copying.stop()
        if outcome == RAISE:
            raise value
        return value

    def _exchange(
        self, operation: str, handle: int | None, args: tuple[Any, ...], is_aside: bool
    ) -> tuple[int, Any]:
        try:
            data, packer = self.encode_request(operation, handle, args, is_aside)
        except RecursionError:  # the code itself has gone too deep
            raise
        except NOT_SENT as error:
            raise self.unsendable(error) from None
        self.write(data)
        try:
            return self.reply_from(self.channel.receive(), packer)
        except CannotRebuild:
            self.notify("unreadable")
            raise

    def write(self, data: bytes | bytearray) -> None:
        self.streams.flush()
        if len(data) > _LARGE_BYTES:  # reading the clock takes time too
            self._claim_copying_time(self.copying.since_start())
        with self._writing:
            self.channel.write(data)

    def stop_copying(self) -> None:
        self.copying.stop()
        self._claim_copying_time()

    def _claim_copying_time(self, not_yet_counted: float = 0.0) -> None:
        """Tell the checks' side, which takes this time off what the student's code has used."""
        seconds = self.copying.seconds + not_yet_counted
        if seconds > _LEAST_CLAIM_SECONDS:
            self.copying.seconds -= seconds
            self.notify("copied", seconds)

    def _leave_to_the_parent(self) -> None:
        """Keep a forked child from writing into the middle of its parent's messages."""
        self._writing = Lock()
        self.channel.reading = self.channel.writing = os.open(os.devnull, os.O_RDWR)

    def notify(self, subject: str, *args: Any) -> None:
        with self._writing:
            self.channel.send((NOTICE, subject, args))

    def get_attribute(self, owner: Any, ref: Ref, name: str) -> Any:
        if name in signatures.REBUILT:
            return signatures.rebuild(name, self.request("inspect", ref.handle, (name,)))
        if name.startswith("__") and name not in (*LABELS, "__dict__"):
            with suppress(AttributeError):  # an operator is a method of the proxy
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

    def error_history(self, error: BaseException) -> tuple[Any, Any, Any, bytes]:
        trace, scene = self.loader.trace(error), scenes.capture(error, self.loader.relative)
        error.__traceback__ = None  # it would keep every local variable alive
        earlier, depth = error.__cause__ or error.__context__, 0
        while earlier is not None and depth <= _LONGEST_CHAIN:
            earlier, depth = earlier.__cause__ or earlier.__context__, depth + 1
        if depth > _LONGEST_CHAIN:
            return trace, None, None, scene
        return trace, error.__cause__, error.__context__, scene

    def unsendable(self, error: Exception) -> BaseException:
        _caught(error)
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
        copies: str,
        files: Sequence[str],
        pythonpath: Sequence[str],
    ) -> None:
        resources.restrict(memory_bytes)
        os.environ.update(TMPDIR=scratch, TEMP=scratch, TMP=scratch, HOME=scratch)
        self.loader.graded, self.loader.cells, self.loader.stops = graded, dict(cells), stops
        sys.argv = list(graded[:1])
        self.loader.working_folder = WorkingFolder(copies, self.loader.code, files)
        self.loader.install(pythonpath)

    def _run_script(
        self, _: None, file: str, args: tuple[str, ...], stdin: str, stdout: str, converses: bool
    ) -> int:
        def ask() -> str:
            return str(self.request("question", None, ()) or os._exit(0))

        return run_script(self.loader, file, args, stdin, stdout, ask if converses else None)

    def _run_tests(self, _: None, *arguments: str) -> str:
        sys.meta_path.remove(self.loader)
        return run_pytest(*arguments)

    def _map(self, function: Callable[..., Any], calls: Any) -> Packed:
        with self.streams.in_a_batch(lambda: self.position):
            return self._call_each(function, calls)

    def _call_each(self, function: Callable[..., Any], calls: Any) -> Packed:
        """Make each call, and pack its result before the next can change it."""
        replies: list[Any] = []
        are_simple, streams = type(calls) is bytes, self.streams
        for self.position, packed in enumerate(loads(calls) if are_simple else calls):
            packer = container = None
            if are_simple:
                args = packed
            elif type(packed) is bytes:
                _, container, args = call = loads(packed)
            else:
                packer = Packer(self.references)
                with self._copying_in_a_batch():
                    args = rebuild(packer, packed, depth=-1)
            try:
                outcome, value = RETURN, function(*args)
            except BaseException as error:
                outcome, value = RAISE, _caught(error)
            if streams.is_printing:
                streams.end_call()
            has_changed = container is not None and _differs(call, packed)
            if not (packer or has_changed):
                if type(value) in SCALARS:
                    replies.append(value)
                    continue
                if is_flat(value) and (container is None or value is not args[container]):
                    replies.append(pack_flat(value))
                    continue
            packer = packer or Packer(self.references)
            if container is not None:
                packer.adopt(args[container], has_changed)
            replies.append(self._pack_in_a_batch(packer, outcome, value))
            if outcome == RAISE:
                break
        self.position = -1
        return Packed(replies)

    def _pack_in_a_batch(self, packer: Packer, outcome: int, value: Any) -> tuple[int, Any, Any]:
        count = len(packer.mutables)
        if not count and is_flat_tuple(value):  # quicker than the clock
            return outcome, value, ()
        try:
            with self._copying_in_a_batch():
                return outcome, packer.pack(value), packer.pack_changes(count)
        except NOT_SENT as error:
            raise self.unsendable(error) from None

    @contextmanager
    def _copying_in_a_batch(self) -> Iterator[None]:
        with self._turn:
            self.copying.start()
            try:
                yield
            except CannotRebuild:
                self.notify("unreadable")
                raise
            finally:
                self.stop_copying()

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


def _quick_form(holder: list[Any]) -> Any:
    """Pack the result in `holder` if it is flat and cannot become live. Otherwise return None."""
    if is_flat_tuple(holder[0]):
        return holder[0]
    is_fresh = getrefcount(holder[0]) <= ALONE
    return pack_flat(holder[0]) if is_fresh and is_flat(holder[0]) else None


def _differs(call: tuple[Any, ...], encoded: bytes) -> bool:
    try:
        return dumps(call, MARSHAL_VERSION) != encoded
    except ValueError:  # it now holds an object
        return True


def _caught(error: BaseException) -> BaseException:
    if isinstance(error, MemoryError):
        resources.use_memory_reserve()
    return error


def _seed(number: int) -> None:
    with suppress(Exception):  # the student's code may have changed the generators
        chance.seed(number)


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
