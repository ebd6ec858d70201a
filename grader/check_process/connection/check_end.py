"""The trusted end of the conversation with one student's process.

Nothing that arrives is trusted. Whatever goes wrong, the process is ended and the check gets an
`Abort`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import repeat
from threading import RLock
from types import FrameType
from typing import Any, NoReturn

from grader.check_process.connection import introspection, policy, relays
from grader.check_process.connection.log import CheckLog, LoggedUse, student_text, student_trace
from grader.check_process.connection.restricted_end import RestrictedEnd
from grader.explain.abort import Abort
from grader.explain.errors import describe_error
from grader.explain.stops import action_of, describe_stop
from grader.model.limits import OUTPUT_BYTES
from grader.model.sources import Sources, Trace
from grader.model.statuses import Status, Stop, StopReason
from grader.remote.connection import Packed, Ref
from grader.remote.conversation import NOTICE, RAISE, RETURN, CannotCross, why_not_sent
from grader.remote.packing import Packer, TooDeep, encode_if_simple, encode_one_call
from grader.remote.plain import SCALARS
from grader.remote.proxies import is_remote, ref_of
from grader.sandbox.processes import Process
from grader.sandbox.stack_dump import last_position
from grader.sandbox.watchdog import Allowance, Watchdog
from grader.util.channel import BARE_BYTES, TooLarge

_TAIL_BYTES = 2048
_GARBLED = Stop(StopReason.GARBLED)


class _Unsendable(Exception):
    """The student's side cannot send its reply. The text says why."""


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
        self._ending: tuple[CheckLog, Abort] | None = None
        self._output = relays.PrintRelay()
        self.notices = {
            "print": self._print,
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
            is_due = self.before_request or self.released or watchdog.requests_open
            if not encoded or len(encoded) > BARE_BYTES or is_due or not self.alive:
                operation = "call by name" if kwargs else "call"
                arguments = (args, tuple(kwargs.items())) if kwargs else args
                call.result = self.request(operation, ref.handle, arguments, call)
                return call.result
            # This is a faster `request` for simple calls, since a check may make a million.
            log.used, call.encoded = True, encoded
            watchdog.requests_open = 1
            try:
                outcome, value, changes = message = self.channel.exchange(encoded)
                if outcome == RETURN and type(value) in SCALARS and not changes:
                    self.clock += 1
                    call.result = value
                    return value
                packer = Packer(self.references)
                packer.pack(args, -1)  # to number a container as the other side has
                outcome, value = self.reply_from(message, packer)
            except BaseException as error:
                raise self._broken(error, is_about_a_call=True) from None
            finally:
                watchdog.requests_open = 0
            call.result = self._return_or_raise(outcome, value)
            return call.result

    def get_attribute(self, owner: Any, ref: Ref, name: str) -> Any:
        if name in introspection.REBUILT:
            facts = self.request("inspect", ref.handle, (name,))
            return introspection.rebuild(name, facts, self._process.folders.code)
        value = self.request("get", ref.handle, (name,))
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
        batch: Any = encode_if_simple(calls)
        packers: Iterable[Packer | None] = repeat(None)
        if batch is None:
            packed = list(map(self._pack, calls))
            batch, packers = Packed([tree for tree, _ in packed]), [packer for _, packer in packed]
        try:
            replies = self.request("map", ref_of(function).handle, (batch, type(batch) is bytes))
        except Abort as abort:
            if self.position is not None and self.position < len(calls):
                log.calls.append(LoggedUse(function, calls[self.position], None, printed))
                abort.is_about_a_call = True
            raise
        if type(replies) is not Packed or type(replies.tree) is not list:
            raise self._end(_GARBLED)
        for args, packer, reply in zip(calls, packers, replies.tree, strict=False):
            call = LoggedUse(function, args, None, printed)
            log.calls.append(call)
            if type(reply) not in SCALARS:
                call.packer = packer
                reply = self._unpack_one(reply, packer or Packer(self.references))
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
            while self.before_request:
                self.before_request.pop(0)()
            packed, packer = self._pack(args)
            if call:
                call.packer = packer
            self.watchdog.requests_open += 1
            try:
                if self.released:
                    released, self.released = self.released, []
                    self.notify("release", *released)
                self.channel.send((operation, handle, packed))
                outcome, value = self.reply_from(self.channel.receive(), packer)
            except TooLarge as error:
                raise self._not_sent(error) from None
            except BaseException as error:
                raise self._broken(error, is_about_a_call=call is not None) from None
            finally:
                self.watchdog.requests_open -= 1
            return self._return_or_raise(outcome, value)

    def notify(self, subject: str, *args: Any) -> None:
        self.channel.send((NOTICE, subject, args))

    def close(self) -> None:
        if self.alive:
            self._end(Stop(StopReason.CLOSED), fails_the_check=False)

    def check_limits(self) -> None:
        """Abort the check if a limit was broken, though every call had its reply."""
        if self.alive and self.watchdog.stop:
            self._end(self.watchdog.stop, fails_the_check=self.log.used)

    def _return_or_raise(self, outcome: int, value: Any) -> Any:
        if self._unwinding:
            ending, self._unwinding = self._unwinding, None
            raise ending
        if outcome == RAISE:
            raise self._as_raised(value)
        return value

    def _pack(self, args: tuple[Any, ...]) -> tuple[Any, Packer | None]:
        try:
            return self.pack_arguments(args)
        except (CannotCross, TooDeep) as error:
            raise self._not_sent(error) from None

    def _unpack_one(self, reply: Any, packer: Packer) -> Any:
        try:
            outcome, tree, changes = reply
            value = packer.unpack(tree)
            packer.apply_changes(changes)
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
        log.printed += len(data)
        log.printed_tail = (log.printed_tail + data)[-_TAIL_BYTES:]
        if log.printed > OUTPUT_BYTES:
            self._ask_to_stop(StopReason.OUTPUT)
        elif not self.muted:
            self._output.write(stream, data)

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
        if (isinstance(error, Exception) and not is_skip) or _is_awaited_exit(error):
            return error
        kind, text = type(error).__name__, student_text(error)
        action = "called exit()" if isinstance(error, SystemExit) else f"raised {kind}"
        action += " instead of answering"
        lines = describe_error(self._sources, kind, text, trace)
        abort = Abort(Status.ERROR, f"Your code {action}.\n{lines}", trace)
        abort.action, abort.is_about_a_call = action, True
        return self.log.aborted(abort)

    def _not_sent(self, error: Exception) -> Abort:
        message = f"An argument cannot go to the student's code: {why_not_sent(error)}."
        if isinstance(error, CannotCross):
            advice = " Pass the values or functions that it needs instead."
            return self.log.aborted(Abort(Status.FAULT, message + advice))
        return self.log.aborted(Abort(Status.ERROR, message))

    def _broken(self, error: BaseException, is_about_a_call: bool = False) -> BaseException:
        """End the process, because the conversation is out of step. Return what to raise."""
        if not self.alive:
            return self.gone()
        if not isinstance(error, Exception):  # such as the check's own timeout
            self.close()
            return error
        if self.watchdog.stop:
            stop = self.watchdog.stop
        elif isinstance(error, _Unsendable | TooDeep):
            stop = Stop(StopReason.UNSENDABLE, detail=why_not_sent(error))
        else:
            stop = Stop(StopReason.EXITED) if isinstance(error, EOFError | OSError) else _GARBLED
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


def _is_awaited_exit(error: BaseException) -> bool:
    """Tell whether the check asks for this very exception, as `pytest.raises(SystemExit)` does."""
    frame: FrameType | None = sys._getframe()
    while frame and isinstance(error, SystemExit):
        module = frame.f_globals.get("__name__", "")
        if module.startswith("_pytest"):
            break
        if "SystemExit" in frame.f_code.co_names and policy.is_the_checks(module):
            return True
        frame = frame.f_back
    return False
