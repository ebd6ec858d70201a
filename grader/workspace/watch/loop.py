"""Act on saves, keys and verdicts, one at a time."""

from __future__ import annotations

import os
import signal
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue

from grader.model.course import Exercise
from grader.model.locate import Location
from grader.model.results import ExerciseResult
from grader.model.statuses import Status
from grader.workspace.choosing import files_from_here
from grader.workspace.hints import Hints
from grader.workspace.progress import Progress, current_work, next_up
from grader.workspace.watch.events import Attempt, Crashed, Event, Graded, Pressed, Saved
from grader.workspace.watch.keys import keyboard
from grader.workspace.watch.regrader import Regrader
from grader.workspace.watch.saves import saves
from grader.workspace.watch.screen import View, draw

_TICK_SECONDS = 0.05
_LOOK_EVERY_SECONDS = 0.5  # shared and network drives may never report a save
_SAVING_SECONDS = 0.2  # for so long, a missing or empty file is taken to be half saved
_SLOW_SECONDS = 0.3  # a quicker verdict replaces the last one without a flicker between them


def watch(place: Location, exercise: Exercise, isolation: str) -> None:
    events: SimpleQueue[Event] = SimpleQueue()
    folders = [place.submission / each.name for each in place.course.exercises]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the terminal is restored
    with (
        suppress(KeyboardInterrupt),
        keyboard(events.put),
        Regrader(place.course, isolation, events.put) as regrader,
        saves(folders, events.put),
    ):
        loop = _Loop(place, exercise, regrader)
        while True:
            with suppress(Empty):
                event = events.get(timeout=_TICK_SECONDS)
                if event == Pressed("q"):
                    return
                loop.handle(event)
            loop.tick()


class _Loop:
    def __init__(self, place: Location, exercise: Exercise, regrader: Regrader) -> None:
        self._place, self._regrader = place, regrader
        self._notes: list[str] = []
        self._progress = Progress(place, self._notes.append)
        self._hints = Hints(place, self._notes.append)
        self._attempt: Attempt | None = None
        self._save_times: list[int] = []
        self._next_look = 0.0
        self._was_incomplete = False
        self._slow_at: float | None = None
        self._turn_to(exercise)

    def handle(self, event: Event) -> None:
        match event:
            case Saved(paths):
                self._look(may_be_saving=True)
                self._mention_other_exercises(paths)
            case Graded(attempt, result) if attempt is self._attempt:
                self._show_verdict(attempt, result)
            case Pressed(key) if self._view.cursor is not None:
                self._press_in_list(key, self._view.cursor)
            case Pressed(key):
                self._press(key)
            case Crashed(error):
                raise error

    def tick(self) -> None:
        now = time.monotonic()
        if now >= self._next_look:
            self._look(may_be_saving=not self._was_incomplete)
        if self._slow_at and now >= self._slow_at:
            self._slow_at = self._view.result = None
            draw(self._view)
        self._regrader.stop_if_overtaken()

    def _turn_to(self, exercise: Exercise) -> None:
        files = files_from_here(self._place, exercise)
        standings, scope = self._progress.standings(), self._place.course.scope
        self._view = View(exercise, files, standings, scope, notes=self._notes)
        self._attempt = None
        self._look(may_be_saving=False)
        self._slow_at = None
        draw(self._view)

    def _look(self, may_be_saving: bool) -> None:
        """Grade the files if they were saved since they were last graded."""
        exercise, now = self._view.exercise, time.monotonic()
        sources = current_work(self._place, [exercise])[exercise.name]
        self._was_incomplete = bool(sources.absent)
        if sources.absent and may_be_saving:
            self._next_look = now + _SAVING_SECONDS
            return
        self._next_look = now + _LOOK_EVERY_SECONDS
        attempt, times = Attempt(exercise, sources), []
        with suppress(OSError):
            paths = [self._place.submission / origin for origin in sources.origins.values()]
            times = [path.stat().st_mtime_ns for path in paths]
        if (attempt, times) != (self._attempt, self._save_times):
            if self._attempt:
                self._notes.clear()
                self._view.lesson = ""
            self._attempt, self._save_times = attempt, times
            self._slow_at = self._slow_at or now + _SLOW_SECONDS
            self._regrader.submit(attempt)

    def _show_verdict(self, attempt: Attempt, result: ExerciseResult) -> None:
        view = self._view
        self._progress.record([(attempt.sources, result)])
        view.standings = self._progress.refreshed(view.standings, *attempt)
        view.result, view.graded_at, self._slow_at = result, time.strftime("%H:%M:%S"), None
        if result.status == Status.PASSED:
            view.hints = None
        draw(view)

    def _mention_other_exercises(self, paths: frozenset[str]) -> None:
        for other in self._place.course.exercises:
            ends = tuple(os.path.normpath(f"/{other.name}/{file}") for file in other.files)
            note = f"You saved {other.name}, which is not being watched. Press l to choose it."
            is_saved = any(path.endswith(ends) for path in paths)
            if is_saved and other != self._view.exercise and note not in self._notes:
                self._notes.append(note)
                draw(self._view)

    def _press(self, key: str) -> None:
        view = self._view
        if key == "h":
            view.hints = self._hints.reveal(view.exercise)
        elif key == "s":
            from grader.workspace.reading import render_lesson

            view.lesson = "" if view.lesson else render_lesson(view.exercise)
        elif key == "l":
            view.standings = self._progress.standings()
            view.cursor = self._place.course.exercises.index(view.exercise)
        elif key == "n":
            self._notes.clear()
            if upcoming := next_up(self._progress.standings(), view.exercise):
                return self._turn_to(upcoming)
            self._notes.append("There is no other exercise left to solve.")
        else:
            return
        draw(view)

    def _press_in_list(self, key: str, cursor: int) -> None:
        exercises = self._place.course.exercises
        if key == "enter":
            self._notes.clear()
            self._turn_to(exercises[cursor])
        elif key in ("up", "k", "down", "j"):
            self._view.cursor = (cursor + (-1 if key in ("up", "k") else 1)) % len(exercises)
            draw(self._view)
        elif key in ("l", "escape"):
            self._view.cursor = None
            draw(self._view)
        elif key in ("h", "s", "n"):
            self._view.cursor = None
            self._press(key)
