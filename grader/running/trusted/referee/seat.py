"""One player in one match: a confined process, of which the match sees only plain values."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.explaining.words.abort import Abort
from grader.guarded.trusted.connection.log import student_text, student_trace
from grader.guarded.trusted.connection.student_code import StudentCode
from grader.guarded.wire.proxies import is_remote, is_view, plain_value
from grader.model.course import Exercise
from grader.model.matches import Bot, Forfeit
from grader.model.sources import Trace, module_name
from grader.model.statuses import Status
from grader.sandbox.launch import Launcher
from grader.util import chance
from grader.util.text import shorten

_LARGEST_VALUE = 100_000  # items and characters, counting again whatever is shared
_LONGEST_REASON = 300
_CONTAINERS = (list, tuple, set, frozenset, deque)


class Forfeited(BaseException):
    """Ends the match. It stands even if the match catches this."""


class MatchState:
    """What the two seats have in common."""

    def __init__(self) -> None:
        self.last_asked: Seat | None = None
        self.forfeit: Forfeit | None = None


class Seat:
    """One bot in one match. Any error or broken limit in its code becomes a forfeit."""

    def __init__(
        self, number: int, state: MatchState, launcher: Launcher, exercise: Exercise, bot: Bot
    ) -> None:
        self._number, self._state = number, state
        self._file = next(iter(exercise.python_files))
        given = exercise.read(exercise.given)
        self._student = StudentCode(
            launcher, bot.sources, given, exercise.cpu_seconds, exercise.memory_mb
        )
        self._student.stops = list(bot.stops)
        self._student.quiet_imports = True

    def begin(self, cpu_seconds: float, seed: int) -> Handle:
        """Return what stands for the student's module, which is imported when first used."""
        self._student.setup = lambda: [("invoke", (chance.__name__, "seed", (seed,)))]
        self._student.begin(cpu_seconds)
        return Handle(self, None)

    def try_import(self) -> Bot:
        student = self._student
        with suppress(Abort):  # each match will say why
            student.module(module_name(self._file))
        notes = [shorten(problem.cause, _LONGEST_REASON) for problem in student.problems]
        return Bot(student.sources, student.stops, notes)

    def finish(self) -> None:
        """Forfeit for a limit that was broken while no reply was owed, as by a thread."""
        self._student.finish()
        if abort := self._student.log.abort:
            self._forfeit_for(abort)

    def close(self) -> None:
        self._student.close()

    def forfeit(self, message: str, place: str = "") -> Forfeited:
        forfeit = Forfeit(self._number, _first_line(message), place)
        self._state.forfeit = self._state.forfeit or forfeit
        return Forfeited()

    def get(self, remote: Any, name: str) -> Any:
        return self._ask(lambda: self._global(name) if remote is None else getattr(remote, name))

    def call(self, remote: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        # Send copies, so that the bot cannot change the match's own board.
        args, kwargs = _rebuilt((args, kwargs), self._unwrap)
        return self._ask(lambda: remote(*args, **kwargs))

    def _ask(self, question: Callable[[], Any]) -> Any:
        self._state.last_asked = self
        try:
            answer = question()
        except Abort as abort:
            raise self._forfeit_for(abort) from None
        except Exception as error:
            trace = student_trace(error) or []
            kind, text = type(error).__name__, student_text(error)
            raise self._forfeit_at(f"raised {kind}{text and ': '}{text}", trace) from None
        return _rebuilt(answer, self._wrap)

    def _global(self, name: str) -> Any:
        module = self._student.module(module_name(self._file))
        try:
            return getattr(module, name)
        except AttributeError:
            causes = [problem.cause for problem in self._student.problems]
            raise Abort(Status.MISSING, [*causes, f"{self._file} has no `{name}`."][0]) from None

    def _wrap(self, value: Any) -> Any:
        return Handle(self, value) if is_remote(value) else value

    def _unwrap(self, value: Any) -> Any:
        if type(value) is not Handle:
            return value
        if value._seat is not self:
            raise TypeError("one player's object cannot be handed to the other")
        return value._remote

    def _forfeit_for(self, abort: Abort) -> Forfeited:
        if abort.action:
            return self._forfeit_at(abort.action, abort.trace)
        return self.forfeit(abort.cause or abort.message)

    def _forfeit_at(self, action: str, trace: Trace) -> Forfeited:
        place = f" ({self._student.sources.where(*trace[-1][:2])})." if trace else ""
        return self.forfeit(f"It {_first_line(action).rstrip('.')}{place or '.'}")


class Handle:
    """A student's module or object. It can be called and has attributes, and nothing more."""

    def __init__(self, seat: Seat, remote: Any) -> None:
        self._seat, self._remote = seat, remote

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._seat.get(self._remote, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._seat.call(self._remote, args, kwargs)

    def __repr__(self) -> str:
        return "<an object of its own>"


def _rebuilt(value: Any, convert: Callable[[Any], Any]) -> Any:
    """Copy the containers in a value, and convert what they hold."""
    room = _LARGEST_VALUE
    numpy = sys.modules.get("numpy")

    def copy(item: Any) -> Any:
        nonlocal room
        item = plain_value(item) if is_view(item) else item
        kind = type(item)
        room -= len(item) if kind in (str, bytes) and item else 1
        if room < 0:
            raise OverflowError(f"a value may hold {_LARGEST_VALUE:,} items and characters")
        if kind in _CONTAINERS:
            return kind(map(copy, item))
        if kind is dict:
            return {copy(key): copy(each) for key, each in item.items()}
        return item.copy() if numpy and kind is numpy.ndarray else convert(item)

    return copy(value)


def _first_line(text: str) -> str:
    """Keep one line of an exception's text, because the whole class may read it."""
    return shorten(text.partition("\n")[0], _LONGEST_REASON)
