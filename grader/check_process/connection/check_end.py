"""The trusted end of the conversation with one student's process.

Nothing that arrives is believed. Whatever goes wrong, the process is ended and the check gets an
`Abort`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import repeat
from threading import RLock
from typing import Any, NoReturn

from grader.check_process.connection import introspection, policy, relays
from grader.check_process.connection.log import (
    STALE,
    Abort,
    Call,
    Record,
    student_text,
    student_trace,
)
from grader.check_process.connection.restricted_end import Gate
from grader.explain import errors as problems
from grader.explain.errors import Trace
from grader.model.limits import MIB, OUTPUT_BYTES, OUTPUT_KEPT_BYTES
from grader.model.sources import Sources
from grader.remote.conversation import (
    NOTICE,
    RAISE,
    RETURN,
    CannotCross,
    Packed,
    why_not_sent,
)
from grader.remote.packing import Parcel, TooDeep, encode_if_simple, encode_one_call
from grader.remote.plain import SCALARS
from grader.remote.proxies import Ref, is_remote, ref_of
from grader.sandbox.processes import Process
from grader.sandbox.watchdog import Allowance, Watchdog, over_memory
from grader.util.channel import BARE_BYTES, TooLarge

TOO_MUCH_OUTPUT = f"printed more than the limit of {OUTPUT_BYTES // MIB} MiB"
STARVED = "kept asking for input() after the last line was typed"

_TAIL_BYTES = 2048
_GARBLED = "sent the grader something that is not a Python value"


class _Stop(Exception):
    """The process must be ended; the arguments are a status and what the code did."""


class Link(Gate):
    def __init__(
        self,
        process: Process,
        sources: Sources,
        given: Collection[str],
        memory_bytes: int,
        record: Record,
        allowance: Allowance,
    ) -> None:
        super().__init__(process.channel, given, record)
        self.watchdog = Watchdog(process, memory_bytes, allowance)
        self.before_request: list[Callable[[], None]] = []
        self.muted = False
        self.did = ""  # what ended the process
        self.exit_status: int | None = None  # set if it ended by itself
        self.position: int | None = None
        self._process, self._sources = process, sources
        self._memory_bytes = memory_bytes
        self._turn = RLock()
        self._ending: tuple[Record, Abort] | None = None
        self._output = relays.Output()
        self.notices = {
            "print": self._print,
            "log": relays.log,
            "unsendable": _unsendable,
            "starved": lambda: self._judge("timeout", STARVED),
        }

    def call(self, callee: Any, ref: Ref, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        record, watchdog = self.record, self.watchdog
        call = Call(callee, args, kwargs, record.printed)
        record.calls.append(call)
        encoded = None if kwargs else encode_one_call(ref.handle, args)
        with self._turn:
            is_due = self.before_request or self.released or watchdog.requests_open
            if not encoded or len(encoded) > BARE_BYTES or is_due or not self.alive:
                operation = "call by name" if kwargs else "call"
                arguments = (args, tuple(kwargs.items())) if kwargs else args
                call.result = self.request(operation, ref.handle, arguments, call)
                return call.result
            # `request`, cut down to what a simple call needs: a check may make a million.
            record.used, call.encoded = True, encoded
            watchdog.requests_open = 1
            try:
                outcome, value, changes = message = self.channel.exchange(encoded)
                if outcome == RETURN and type(value) in SCALARS and not changes:
                    self.clock += 1
                    call.result = value
                    return value
                parcel = Parcel(self.references)
                parcel.pack(args, -1)  # to number a container as the other side has
                outcome, value = self.reply_from(message, parcel)
            except BaseException as error:
                raise self._broken(error, is_about_a_call=True) from None
            finally:
                watchdog.requests_open = 0
            call.result = self._settle(outcome, value)
            return call.result

    def get_attribute(self, owner: Any, ref: Ref, name: str) -> Any:
        if name in introspection.REBUILT:
            facts = self.request("inspect", ref.handle, (name,))
            return introspection.rebuild(name, facts, self._process.box.code)
        value = self.request("get", ref.handle, (name,))
        if is_remote(value):
            ref_of(value).label = ref_of(value).label or (ref, type(owner), name)
        if not callable(value) and not name.startswith("__"):
            read = Call((ref, type(owner), name), None, None, self.record.printed)
            read.result = value
            self.record.calls.append(read)
        return value

    def map_calls(self, function: Any, calls: list[tuple[Any, ...]]) -> Iterator[Any]:
        record = self.record
        printed = record.printed
        batch: Any = encode_if_simple(calls)
        parcels: Iterable[Parcel | None] = repeat(None)
        if batch is None:
            packed = list(map(self._pack, calls))
            batch, parcels = Packed([tree for tree, _ in packed]), [parcel for _, parcel in packed]
        try:
            replies = self.request("map", ref_of(function).handle, (batch, type(batch) is bytes))
        except Abort as abort:
            if self.position is not None and self.position < len(calls):
                record.calls.append(Call(function, calls[self.position], None, printed))
                abort.is_about_a_call = True
            raise
        if type(replies) is not Packed or type(replies.tree) is not list:
            raise self._stop("error", _GARBLED)
        for args, parcel, reply in zip(calls, parcels, replies.tree, strict=False):
            call = Call(function, args, None, printed)
            record.calls.append(call)
            if type(reply) not in SCALARS:
                call.parcel = parcel
                reply = self._unpack_one(reply, parcel or Parcel(self.references))
            call.result = reply
            yield reply
        if len(replies.tree) != len(calls):
            raise self._stop("error", _GARBLED)

    def request(
        self, operation: str, handle: int | None, args: tuple[Any, ...], call: Call | None = None
    ) -> Any:
        self.record.used = True
        with self._turn:
            if not self.alive:
                raise self.gone()
            while self.before_request:
                self.before_request.pop(0)()
            packed, parcel = self._pack(args)
            if call:
                call.parcel = parcel
            self.watchdog.requests_open += 1
            try:
                if self.released:
                    released, self.released = self.released, []
                    self.notify("release", *released)
                self.channel.send((operation, handle, packed))
                outcome, value = self.reply_from(self.channel.receive(), parcel)
            except TooLarge as error:
                raise self._not_sent(error) from None
            except BaseException as error:
                raise self._broken(error, is_about_a_call=call is not None) from None
            finally:
                self.watchdog.requests_open -= 1
            return self._settle(outcome, value)

    def notify(self, subject: str, *args: Any) -> None:
        self.channel.send((NOTICE, subject, args))

    def close(self) -> None:
        if self.alive:
            self._stop("error", "was stopped", record=False)

    def check_limits(self) -> None:
        """Abort the check if a limit was broken, though every call had its reply."""
        if self.alive and self.watchdog.verdict:
            self._stop(*self.watchdog.verdict, record=self.record.used)

    def _settle(self, outcome: int, value: Any) -> Any:
        if self._unwinding:
            ending, self._unwinding = self._unwinding, None
            raise ending
        if outcome == RAISE:
            raise self._as_raised(value)
        return value

    def _pack(self, args: tuple[Any, ...]) -> tuple[Any, Parcel | None]:
        try:
            return self.pack_arguments(args)
        except (CannotCross, TooDeep) as error:
            raise self._not_sent(error) from None

    def _unpack_one(self, reply: Any, parcel: Parcel) -> Any:
        try:
            outcome, tree, changes = reply
            value = parcel.unpack(tree)
            parcel.apply_changes(changes)
        except Exception as error:
            raise self._broken(error) from None
        if outcome != RETURN:
            raise self._as_raised(value)
        return value

    def _judge(self, status: str, did: str) -> None:
        """Have the watchdog end the process, which then says where it was."""
        self.watchdog.verdict = self.watchdog.verdict or (status, did)

    def _print(self, stream: int, data: bytes) -> None:
        record = self.record
        record.printed += len(data)
        record.printed_tail = (record.printed_tail + data)[-_TAIL_BYTES:]
        if record.printed > OUTPUT_BYTES:
            self._judge("error", TOO_MUCH_OUTPUT)
        elif not self.muted:
            self._output.write(stream, data)

    def _as_raised(self, error: BaseException) -> BaseException:
        """Return what the check gets for an exception from the student's side."""
        if not issubclass(type(error), BaseException):
            return self._stop("error", _GARBLED)
        trace = student_trace(error)
        if trace is None:  # the check's own, back from a callback
            return error
        if isinstance(error, MemoryError):
            return self._stop("error", over_memory(self._memory_bytes), trace, is_about_a_call=True)
        is_skip = any(cls.__name__ == "SkipTest" for cls in type(error).__mro__)
        if (isinstance(error, Exception) and not is_skip) or _is_awaited_exit(error):
            return error
        kind, text = type(error).__name__, student_text(error)
        did = "called exit()" if isinstance(error, SystemExit) else f"raised {kind}"
        lines = problems.describe_error(self._sources, kind, text, trace)
        abort = Abort("error", f"Your code {did} instead of answering.\n{lines}", trace)
        abort.is_about_a_call = True
        return self.record.aborted(abort)

    def _not_sent(self, error: Exception) -> Abort:
        message = f"An argument cannot go to the student's code: {why_not_sent(error)}."
        if isinstance(error, CannotCross):
            advice = " Pass the values or functions that it needs instead."
            return self.record.aborted(Abort("fault", message + advice))
        return self.record.aborted(Abort("error", message))

    def _broken(self, error: BaseException, is_about_a_call: bool = False) -> BaseException:
        """End the process, because the conversation is out of step; return what to raise."""
        if not self.alive:
            return self.gone()
        if not isinstance(error, Exception):  # such as the check's own timeout
            self.close()
            return error
        status, did = self.watchdog.verdict or ("error", _GARBLED)
        if not self.watchdog.verdict:
            if isinstance(error, _Stop):
                status, did = error.args
            elif isinstance(error, TooDeep):
                did = f"returned a value that cannot be checked: {why_not_sent(error)}"
            elif isinstance(error, EOFError | OSError):
                did = ""
        return self._stop(status, did, is_about_a_call=is_about_a_call)

    def _stop(
        self,
        status: str,
        did: str,
        trace: Trace | None = None,
        *,
        record: bool = True,
        is_about_a_call: bool = False,
    ) -> Abort:
        if not self.alive:
            return self.gone()
        self.alive = False
        self.watchdog.finish()
        exit_status, last_words = self._process.end()
        if not did:
            self.exit_status, did = exit_status, problems.how_it_ended(exit_status)
        last_lines, self.position = problems.last_position(last_words)
        trace = trace or last_lines
        self.did = did
        parts = [f"Your code {did}.", problems.show_lines(self._sources, trace)]
        if status == "timeout":
            if self.record.printed > OUTPUT_KEPT_BYTES:
                parts.append(
                    f"It kept printing, towards the output limit of {OUTPUT_BYTES // MIB} MiB."
                )
            parts.append(problems.timeout_tip(did))
        abort = Abort(status, "\n".join(filter(None, parts)), trace)
        abort.is_about_a_call = is_about_a_call
        self._ending = self.record, abort
        return self.record.aborted(abort) if record else abort

    def gone(self) -> Abort:
        assert self._ending
        record, abort = self._ending
        if record is not self.record:
            abort = Abort(STALE, "This check uses an object that was lost when your code stopped.")
        return self.record.aborted(abort)


def _unsendable(reason: str) -> NoReturn:
    raise _Stop("error", f"returned a value that cannot be checked: {reason[:200]}")


def _is_awaited_exit(error: BaseException) -> bool:
    """Tell whether the check asks for this very exception, as `pytest.raises(SystemExit)` does."""
    frame: Any = sys._getframe()
    while frame and isinstance(error, SystemExit):
        module = frame.f_globals.get("__name__", "")
        if module.startswith("_pytest"):
            break
        if "SystemExit" in frame.f_code.co_names and policy.is_the_checks(module):
            return True
        frame = frame.f_back
    return False
