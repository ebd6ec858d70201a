"""The referee: a trusted process that plays one match at a time."""

from __future__ import annotations

import queue
from typing import NoReturn

from grader.check_process.parent import Parent
from grader.model.machine import MachineError
from grader.model.matches import Bot, MatchRequest, RefereeSetup
from grader.sandbox import incidents

_GRACE_SECONDS = 2


def main() -> NoReturn:
    Parent(RefereeSetup | Bot | MatchRequest).serve(_referee)


def _referee(parent: Parent) -> None:
    setup: RefereeSetup = parent.channel.receive()
    # Each bot gets its own folders, so that it cannot read the other bot's code.
    launchers = [parent.new_launcher(setup.confine, setup.private, []) for _ in range(2)]
    from grader.check_process.referee.match import Match  # slow, so after the launchers start

    requests: queue.SimpleQueue[Bot | MatchRequest | None] = queue.SimpleQueue()
    parent.say_ready()
    parent.listen(requests, _GRACE_SECONDS)
    match = Match(setup.exercise, launchers)
    while request := requests.get():
        reply = match.try_import(request) if isinstance(request, Bot) else match.play(request)
        if incident := incidents.take():
            raise MachineError(incident.cause)
        parent.channel.send(reply)
