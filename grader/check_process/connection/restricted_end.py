"""What the trusted side offers to the student's process, and what it accepts from it."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Collection
from typing import Any, NoReturn

from grader.check_process.connection import introspection, policy, relays
from grader.check_process.connection.log import CheckLog
from grader.explain.abort import Abort
from grader.model.statuses import Status
from grader.remote.connection import Packed
from grader.remote.conversation import RAISE, RETURN, Conversation, why_not_sent
from grader.remote.packing import Packer
from grader.remote.proxies import is_remote, is_view, ref_of
from grader.util.channel import Channel


class _Sealed:
    """Stands for a class of the checks that the student's code was never handed."""

    def __getattribute__(self, name: str) -> NoReturn:
        raise AttributeError(f"{name!r} is private to the checks")


class RestrictedEnd(Conversation):
    """Answers the requests of the student's process, as far as `policy` allows."""

    def __init__(self, channel: Channel, given: Collection[str], log: CheckLog) -> None:
        super().__init__(channel)
        self.log = log
        self._given = given
        self._unwinding: BaseException | None = None
        self.operations |= {
            "get": policy.get_public,
            "set": policy.set_public,
            "delete": policy.delete_public,
            "dir": policy.list_public,
            "input": lambda _, *prompt: builtins.input(*prompt),
            "read": relays.read,
            "warn": relays.warn,
        }

    def perform(self, function: Callable[..., Any], *args: Any) -> tuple[int, Any]:
        if not self._unwinding:
            try:
                return RETURN, function(*args)
            except (Exception, KeyboardInterrupt, SystemExit, GeneratorExit) as error:
                return RAISE, error
            except BaseException as ending:
                if not self.alive:
                    raise
                # Keep an ending such as `pytest.fail`, in case the student's code catches it.
                self._unwinding = ending
        return RAISE, BaseException("the check has ended")

    def target(self, handle: int | None) -> Any:
        if handle in self.references.classes and handle not in self.references.sent:
            return _Sealed()
        return super().target(handle)

    def unsendable(self, error: Exception) -> BaseException:
        return AttributeError(f"that value stays with the checks: {why_not_sent(error)}")

    def may_compare(self, other: Any) -> bool:
        return is_remote(other) and not is_view(other)

    def accepts_twin(self, cls: type) -> bool:
        return policy.may_be_twin(cls, self._given)

    def class_namespace(self, mirror: type, local: Any) -> Any:
        return introspection.Namespace(mirror, local)

    def pack_special(self, value: Any, packer: Packer) -> Any:
        if is_remote(value):
            if not ref_of(value).connection.alive:
                raise ref_of(value).connection.gone()  # type: ignore[attr-defined]
            return None
        if stands_for := getattr(type(value), "__student_value__", None):
            return packer.pack(stands_for(value))
        name = policy.shared_name(value, self._given)
        return {"named": name} if name else super().pack_special(value, packer)

    def unpack_special(self, tag: str, payload: Any, packer: Packer) -> Any:
        if tag == "packed":
            return Packed(payload)
        if tag != "coroutine":
            raise ValueError(tag)
        getter = packer.unpack(payload)

        async def run_in_the_students_process() -> Any:
            return self.request("await", ref_of(getter).handle, ())

        return run_in_the_students_process()

    def refuse_subclass(self, mirror: type) -> NoReturn:
        raise self.log.aborted(Abort(Status.FAULT, introspection.no_subclass(mirror.__name__)))

    def refuse_pickle(self) -> NoReturn:
        raise self.log.aborted(Abort(Status.ERROR, introspection.NO_PICKLE))
