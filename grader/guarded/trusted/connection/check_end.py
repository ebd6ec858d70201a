"""The trusted end of the conversation with one student's process.

Nothing that arrives is trusted. Whatever goes wrong, the process is ended and the check gets an
`Abort`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from operator import itemgetter
from threading import RLock
from time import thread_time
from typing import Any, NoReturn

from grader.explaining.words.abort import Abort
from grader.explaining.words.errors import describe_error, is_denial
from grader.explaining.words.stops import action_of, describe_stop
from grader.guarded.trusted.connection import check_frames, introspection, relays
from grader.guarded.trusted.connection.log import CheckLog, LoggedUse, student_text, student_trace
from grader.guarded.trusted.connection.refunds import Refunds
from grader.guarded.trusted.connection.restricted_end import RestrictedEnd
from grader.guarded.wire import packing, plain, signatures
from grader.guarded.wire.connection import Packed, Ref
from grader.guarded.wire.conversation import (
    NOT_SENT,
    NOTICE,
    RAISE,
    RETURN,
    CannotRebuild,
    rebuild,
    why_not_sent,
)
from grader.guarded.wire.packing import (
    Packer,
    TooDeep,
    container_among,
    encode_one_call,
    unpack_flat,
)
from grader.guarded.wire.plain import SCALARS, CannotCross
from grader.guarded.wire.proxies import Mirror, is_remote, ref_of
from grader.model.limits import OUTPUT_BYTES
from grader.model.sources import Sources, Trace
from grader.model.statuses import Status, Stop, StopReason
from grader.sandbox.pairing import Pairing
from grader.sandbox.processes import Process
from grader.sandbox.stack_dump import last_position
from grader.sandbox.watchdog import Allowance, Watchdog
from grader.util.channel import BARE_BYTES, Garbled

_GARBLED = Stop(StopReason.GARBLED)
_LARGE_BYTES = 4096
# Comparing live values costs time in every request. Above this size, in items, there is a budget.
_SMALL_LIVE_SIZE = 2000
_LIVE_BUDGET = 10_000_000
_OUT_OF_STEP = (
    "Your code runs in a process of its own, and something could not pass between that process and "
    "the check."
)


class _Unsendable(Exception):
    """The student's side cannot send its reply. The text says why."""


class _NotSent(Exception):
    """A request was not sent, so the conversation can go on. The argument is the cause."""


class _OutOfStep(Exception):
    """One side cannot go on with the conversation, though no message was damaged."""


class CheckEnd(RestrictedEnd):
    """Sends requests to one student's process, and ends that process if it breaks a limit."""

    def __init__(
        self,
        process: Process,
        sources: Sources,
        given: Collection[str],
        memory_bytes: int,
        log: CheckLog,
        allowance: Allowance,
    ) -> None:
        super().__init__(process.channel, given, log)
        self.watchdog = Watchdog(process, memory_bytes, allowance)
        self.before_request: list[Callable[[], None]] = []
        self.muted = False
        self.stop: Stop | None = None  # why the process ended
        self.position: int | None = None
        self._process, self._sources = process, sources
        self._memory_bytes = memory_bytes
        self._turn = RLock()
        self._pairing = Pairing(process.pid)
        self._ending: tuple[CheckLog, Abort] | None = None
        self._output = relays.PrintRelay()
        self._is_in_a_notice = False
        self._mentions = b""
        self._batch_prints: dict[int, tuple[int, int]] = {}  # where each call's text is in the log
        self._counted_for = log  # the check that the next two belong to
        self._refunds = Refunds(0.0)
        self._live_items_compared = 0
        self.notices |= {
            "copied": self._claim,
            "unreadable": _unreadable,
            "print": self._print,
            "print in a batch": self._print_in_a_batch,
            "log": relays.log,
            "unsendable": _unsendable,
            "starved": lambda: self._ask_to_stop(StopReason.INPUT_LOOP),
        }

    def call(self, callee: Any, ref: Ref, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        log, watchdog = self.log, self.watchdog
        call = LoggedUse(callee, args, kwargs, log.printed)
        log.calls.append(call)
        encoded = None if kwargs else encode_one_call(ref.handle, args)
        with self._turn:
            is_due = (
                self.before_request or self._mentions or self.released or watchdog.requests_open
            )
            if encoded and self.live.by_number and not is_due:
                is_due = self._needs_news(args)
            if not encoded or len(encoded) > BARE_BYTES or is_due or not self.alive:
                operation = "call by name" if kwargs else "call"
                arguments = (args, tuple(kwargs.items())) if kwargs else args
                call.result = self.request(operation, ref.handle, arguments, call)
                return call.result
            # This is a faster `request` for simple calls, since a check may make a million.
            log.used, call.encoded = True, encoded
            self._pairing.count_call()
            watchdog.requests_open = 1
            try:
                outcome, value, changes = message = self.channel.exchange(encoded)
                if outcome == RETURN and type(value) in SCALARS and not changes:
                    self.clock += 1
                    call.result = value
                    return value
                if outcome == RETURN and not changes and (flat := unpack_flat(value)) is not None:
                    self.clock += 1
                    call.result = flat
                    return flat
                self.copying.start()
                packer = _packer_for_encoded(Packer(self.references, self.live), args)
                outcome, value = self.reply_from(message, packer)
            except BaseException as error:
                raise self._broken(error, is_about_a_call=True) from None
            finally:
                watchdog.requests_open = 0
                if self.copying.is_running:
                    self.stop_copying()
            call.result = self._return_or_raise(outcome, value)
            return call.result

    def get_attribute(self, owner: Any, ref: Ref, name: str) -> Any:
        if name == "__code__" and check_frames.uses_any(introspection.INSTRUCTION_READERS):
            raise self.refuse(introspection.NO_INSTRUCTIONS)
        if name in signatures.REBUILT:
            facts = self.request("inspect", ref.handle, (name,))
            return introspection.rebuild(name, facts, self._process.folders.code)
        value = self.request("get", ref.handle, (name,))
        # The check chose the name, so a function that was replaced by a class does not count.
        if type(value) is Mirror and name[:1].isupper():
            ref_of(value).is_named = True
        if is_remote(value):
            ref_of(value).label = ref_of(value).label or (ref, type(owner), name)
        if not callable(value) and not name.startswith("__"):
            read = LoggedUse((ref, type(owner), name), None, None, self.log.printed)
            read.result = value
            self.log.calls.append(read)
        return value

    def map_calls(self, function: Any, calls: list[tuple[Any, ...]]) -> Iterator[Any]:
        log = self.log
        printed = log.printed
        prints = self._batch_prints = {}
        handle = ref_of(function).handle
        batch, packers = self._pack_batch(calls)
        try:
            replies = self.request("map", handle, (batch,))
        except Abort as abort:
            if self.position is not None and self.position < len(calls):
                printed = prints.get(self.position, (log.printed,))[0]
                log.calls.append(LoggedUse(function, calls[self.position], None, printed))
                abort.is_about_a_call = True
            raise
        if type(replies) is not Packed or type(replies.tree) is not list:
            raise self._end(_GARBLED)
        for number, (args, reply) in enumerate(zip(calls, replies.tree, strict=False)):
            call = LoggedUse(function, args, None, printed)
            log.calls.append(call)
            if prints:
                call.printed_before, call.printed_after = prints.get(number, (printed, printed))
            if type(reply) not in SCALARS:
                packer = packers[number] if packers else None
                if isinstance(packer, bytes):
                    call.encoded = packer
                else:
                    call.packer = packer
                reply = self._unpack_one(reply, call)
            call.result = reply
            yield reply
        if len(replies.tree) != len(calls):
            raise self._end(_GARBLED)

    def request(
        self,
        operation: str,
        handle: int | None,
        args: tuple[Any, ...],
        call: LoggedUse | None = None,
    ) -> Any:
        self.log.used = True
        with self._turn:
            if not self.alive:
                raise self.gone()
            if self._is_in_a_notice:  # the student's process is running, and would not hear it
                raise _OutOfStep
            self._pairing.count_call()
            is_aside = self.copying.is_running
            while self.before_request and not is_aside:
                self.before_request.pop(0)()
            self.watchdog.requests_open += 1
            if not is_aside:
                self.copying.start()
            try:
                packer = self._send_request(operation, handle, args, is_aside)
                if call:
                    call.packer = packer
                outcome, value = self.reply_from(self.channel.receive(), packer)
            except _NotSent as failure:
                raise self._not_sent(*failure.args) from None
            except BaseException as error:
                raise self._broken(error, is_about_a_call=call is not None) from None
            finally:
                self.watchdog.requests_open -= 1
                if not is_aside:
                    self.stop_copying()
            return self._return_or_raise(outcome, value)

    def mention(self, subject: str, *args: Any) -> None:
        """Send a notice with the next request, because waking the other process is slow."""
        self._mentions += self.channel.encode((NOTICE, subject, args))

    def write(self, data: bytes | bytearray) -> None:
        mentions, self._mentions = self._mentions, b""
        self.channel.write(mentions + data if mentions else data)

    def handle(self, kind: Any, subject: Any, packed: Any) -> None:
        self._is_in_a_notice = kind == NOTICE
        try:
            super().handle(kind, subject, packed)
        finally:
            self._is_in_a_notice = False

    def stop_copying(self) -> None:
        self._open_accounts()
        self.copying.stop()
        self._refund()

    def close(self) -> None:
        if self.alive:
            self._end(Stop(StopReason.CLOSED), fails_the_check=False)

    def check_limits(self) -> None:
        """Abort the check if a limit was broken, though every call had its reply."""
        self._pairing.part()
        if self.alive and self.watchdog.stop:
            self._end(self.watchdog.stop, fails_the_check=self.log.used)

    def _return_or_raise(self, outcome: int, value: Any) -> Any:
        if self._unwinding:
            ending, self._unwinding = self._unwinding, None
            raise ending
        if outcome == RAISE:
            raise self._as_raised(value)
        return value

    def _needs_news(self, args: tuple[Any, ...]) -> bool:
        """Tell whether live values keep a call from taking the short form."""
        live = self.live
        is_live = id(container_among(args)) in live.numbers
        return is_live or live.size > _SMALL_LIVE_SIZE or not live.is_settled()

    def _send_request(
        self, operation: str, handle: int | None, args: tuple[Any, ...], is_aside: bool
    ) -> Packer:
        self._open_accounts()
        if self.live.by_number and not is_aside:
            self.send_news()
            if self.live.size > _SMALL_LIVE_SIZE:
                self._live_items_compared += self.live.size
                if self._live_items_compared > _LIVE_BUDGET:
                    self.end_live_values()
        try:
            # `place` makes a new copy, which must not stay in step with the check's own value.
            is_a_copy = is_aside or operation == "place"
            data, packer = self.encode_request(operation, handle, args, is_a_copy)
        except NOT_SENT as error:
            raise _NotSent(error) from None
        except Abort as abort:  # an argument is a name that the student's file lacks
            raise _NotSent(abort) from None
        if self.released and not is_aside:
            released, self.released = self.released, []
            self.notify("release", *released)
        self.write(data)
        if len(data) > _LARGE_BYTES and not is_aside:
            self._refunds.on_arguments += self.copying.since_start()
        return packer

    def _open_accounts(self) -> None:
        """Start afresh if a new check has begun."""
        if self._counted_for is not self.log:
            self._counted_for, self._live_items_compared = self.log, 0
            self._refunds = Refunds(self.copying.seconds)

    def _claim(self, seconds: float) -> None:
        self._open_accounts()
        self._refunds.claim(seconds)
        self._refund()

    def _refund(self) -> None:
        if self._refunds.has_open_claims:
            spent = self.copying.seconds + self.copying.since_start()
            self.watchdog.refund(self._refunds.pay(spent, self.watchdog.limit))

    def _pack_batch(self, calls: list[tuple[Any, ...]]) -> tuple[Any, list[Packer | bytes]]:
        """Pack the arguments of many calls. Return also what each call was packed by, or as."""
        if (simple := packing.encode_if_simple(calls)) is not None:
            return simple, []
        trees: list[Any] = []
        packers: list[Packer | bytes] = []
        started = thread_time()
        for args in calls:
            encoded = encode_one_call(0, args)
            packer = encoded or Packer(self.references)
            packers.append(packer)
            try:
                trees.append(packer if isinstance(packer, bytes) else packer.pack(args, -1))
            except NOT_SENT as error:
                raise self._not_sent(error) from None
        self._open_accounts()
        self._refunds.on_arguments += thread_time() - started
        return Packed(trees), packers

    def _unpack_one(self, reply: Any, call: LoggedUse) -> Any:
        try:
            if type(reply) is dict and (flat := unpack_flat(reply)) is not None:
                return flat
            outcome, tree, changes = reply
            packer = call.packer or _packer_for_encoded(Packer(self.references), call.args)
            value = rebuild(packer, tree, changes)
        except Exception as error:
            raise self._broken(error) from None
        if outcome != RETURN:
            raise self._as_raised(value)
        return value

    def _ask_to_stop(self, reason: StopReason) -> None:
        """Have the watchdog end the process, which then says where it was."""
        self.watchdog.stop = self.watchdog.stop or Stop(reason)

    def _print(self, stream: int, data: bytes) -> None:
        log = self.log
        if log.printed <= OUTPUT_BYTES:
            log.output[log.printed :] = plain.exactly(bytes, data)
        log.printed += len(data)
        if log.printed > OUTPUT_BYTES:
            self._ask_to_stop(StopReason.OUTPUT)
        elif not self.muted:
            self._output.write(stream, data)

    def _print_in_a_batch(self, *pieces: tuple[int, int, bytes]) -> None:
        prints, size = self._batch_prints, self.log.printed
        for position, _, data in pieces:
            if size <= OUTPUT_BYTES and data:
                prints[position] = prints.get(position, (size,))[0], size + len(data)
            size += len(data)
        for stream, alike in groupby(pieces, itemgetter(1)):
            self._print(stream, b"".join(data for _, _, data in alike))

    def _as_raised(self, error: BaseException) -> BaseException:
        """Return what the check gets for an exception from the student's side."""
        if not issubclass(type(error), BaseException):
            return self._end(_GARBLED)
        trace = student_trace(error)
        if trace is None:  # the check's own, back from a callback
            return error
        if isinstance(error, MemoryError):
            stop = Stop(StopReason.MEMORY, memory_limit=self._memory_bytes)
            return self._end(stop, trace, is_about_a_call=True)
        is_skip = any(cls.__name__ == "SkipTest" for cls in type(error).__mro__)
        if isinstance(error, Exception) and not is_skip:
            return error
        if isinstance(error, SystemExit) and check_frames.mentions(SystemExit):
            return error
        kind, text = type(error).__name__, student_text(error)
        if check_frames.mentions(type(error)):
            self.log.add_note(f"A guarded check cannot catch {kind} from your code.")
        action = "called exit()" if isinstance(error, SystemExit) else f"raised {kind}"
        action += " instead of answering"
        lines = describe_error(self._sources, kind, text, trace)
        abort = Abort(Status.ERROR, f"Your code {action}.\n{lines}", trace)
        abort.action, abort.is_about_a_call = action, True
        abort.was_denied = is_denial(kind, text)
        return self.log.aborted(abort)

    def _not_sent(self, error: BaseException) -> BaseException:
        if not isinstance(error, Exception):
            return error
        what = f"An argument cannot go to the student's code: {why_not_sent(error)}."
        if isinstance(error, CannotCross):
            return self.refuse(f"{what} Pass the values or functions that it needs instead.")
        return self.fail_at_a_limit(what)

    def _broken(self, error: BaseException, is_about_a_call: bool = False) -> BaseException:
        """End the process, because the conversation is out of step. Return what to raise."""
        if not self.alive:
            return self.gone()
        if not isinstance(error, Exception):  # such as the check's own timeout
            self.close()
            return error
        if self.watchdog.stop:
            stop = self.watchdog.stop
        elif isinstance(error, EOFError | OSError):
            stop = Stop(StopReason.EXITED)
        else:
            stop = _stop_for(error)
            self.log.add_note(_OUT_OF_STEP)
        return self._end(stop, is_about_a_call=is_about_a_call)

    def _end(
        self,
        stop: Stop,
        trace: Trace | None = None,
        *,
        fails_the_check: bool = True,
        is_about_a_call: bool = False,
    ) -> Abort:
        if not self.alive:
            return self.gone()
        self.alive = False
        self.watchdog.finish()
        self._pairing.part()
        exit_status, stack_dump = self._process.end()
        self.stop = stop = stop._replace(exit_status=exit_status)
        last_lines, self.position = last_position(stack_dump)
        trace = trace or last_lines
        message = describe_stop(stop, self._sources, trace, self.log.printed)
        abort = Abort(stop.status, message, trace)
        abort.action, abort.is_about_a_call = action_of(stop), is_about_a_call
        self._ending = self.log, abort
        return self.log.aborted(abort) if fails_the_check else abort

    def gone(self) -> Abort:
        """Return the `Abort` for a check that uses this connection after the process has ended."""
        assert self._ending
        log, abort = self._ending
        if log is not self.log:
            message = "This check uses an object that was lost when your code stopped."
            abort = Abort(Status.ERROR, message)
            abort.is_stale = True
        return self.log.aborted(abort)


def _unsendable(reason: str) -> NoReturn:
    raise _Unsendable(f"{reason[:200]}")


def _unreadable() -> NoReturn:
    raise _OutOfStep


def _stop_for(error: Exception) -> Stop:
    """Say why a conversation broke down. Only bytes that are not a message count as garbled."""
    if isinstance(error, Garbled):
        return _GARBLED
    if isinstance(error, _Unsendable | TooDeep):
        return Stop(StopReason.UNSENDABLE, detail=why_not_sent(error))
    if isinstance(error, CannotRebuild):
        return Stop(StopReason.UNSENDABLE, detail=f"the check could not rebuild it ({error})")
    return Stop(StopReason.CLOSED)


def _packer_for_encoded(packer: Packer, args: tuple[Any, ...]) -> Packer:
    """Number the container of a call that took the short form, as the other side has."""
    container = container_among(args)
    if container is not None:
        packer.adopt(container, has_changed=True)
    return packer
