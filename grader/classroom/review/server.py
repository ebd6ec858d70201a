"""Serve the review pages on loopback. Every address starts with a token that is new at each start.

The token is in the path, because a browser would send a cookie to every port of this machine.
"""

from __future__ import annotations

import hmac
import logging
import secrets
from collections.abc import Callable

import flask
import msgspec
from waitress.server import create_server
from werkzeug.wrappers import Response

from grader.classroom.review import views
from grader.classroom.review.desk import Card, Desk, Pile
from grader.reports import pages
from grader.util.errors import UsageError

_HOST = "127.0.0.1"
_LARGEST_REQUEST = 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_NO_TOKEN = "Open the address that `grade review` printed. It is new each time that command starts."


class _Change(msgspec.Struct):
    """What the page sends when a reviewer has changed a field."""

    aliases: list[str]
    item: str
    seen: str
    points: str = ""
    comment: str = ""


def serve(desk: Desk, port: int, hide_names: bool, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `announce` gets the address."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:  # one thread, so that two changes never write a sheet at once
        server = create_server(_app(desk, token), host=_HOST, port=port, threads=1)
    except OSError as error:
        raise UsageError(
            f"Port {port} cannot be used ({error.strerror}). Leave out --port to get a free one."
        ) from None
    query = "?names=hidden" if hide_names else ""
    announce(f"http://{_HOST}:{server.effective_port}/{token}/{query}")  # type: ignore[union-attr]
    server.run()


def _app(desk: Desk, token: str) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[_HOST, "localhost"], MAX_CONTENT_LENGTH=_LARGEST_REQUEST)
    request = flask.request

    def hides_names() -> bool:
        return request.args.get("names") == "hidden"

    def go_to(pile: Pile, card: Card | None = None) -> Response:
        page, alias = ("answer", card.alias) if card else ("overview", None)
        names = request.args.get("names")
        return flask.redirect(flask.url_for(page, exercise=pile.name, alias=alias, names=names))

    def pile_of(exercise: str) -> Pile:
        if exercise not in desk.piles:
            raise UsageError(f"These results have no exercise called {exercise}.")
        return desk.piles[exercise]

    def card_of(pile: Pile, alias: str) -> Card:
        if card := next((card for card in pile.cards if card.alias == alias), None):
            return card
        raise UsageError("That student is no longer in these results.")

    def change_to(pile: Pile) -> tuple[_Change, list[Card]]:
        try:
            change = msgspec.json.decode(request.get_data(), type=_Change)
        except msgspec.DecodeError as error:
            raise UsageError(f"The page sent something unexpected: {error}") from None
        cards = [card_of(pile, alias) for alias in change.aliases]
        if not cards or change.seen != views.target_of(cards, change.item)["seen"]:
            raise UsageError("`grade class` has changed this work since you opened it. Reload.")
        return change, cards

    @app.before_request
    def guard() -> tuple[str, int] | None:
        if not hmac.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            return _NO_TOKEN, 403
        desk.refresh()
        return None

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(UsageError)
    @app.errorhandler(OSError)
    def explain(error: UsageError | OSError) -> tuple[str | dict[str, str], int]:
        message = str(error)
        if isinstance(error, OSError):
            message = (
                f"The files in {desk.out} cannot be used ({error.strerror}). Make room, or close "
                "your sheet in any program that has it open."
            )
        if request.method == "POST":
            return {"error": message}, 409
        return pages.render("review_problem.html", title="Review", message=message), 409

    @app.get(f"/{token}/")
    def start() -> Response:
        piles = list(desk.piles.values())
        return go_to(next((pile for pile in piles if pile.rubric), piles[0]))

    @app.get(f"/{token}/<exercise>/")
    def overview(exercise: str) -> str:
        return views.pile_page(desk, pile_of(exercise), hide_names=hides_names())

    @app.get(f"/{token}/<exercise>/next")
    def following(exercise: str) -> Response:
        pile, after = pile_of(exercise), request.args.get("after", "")
        return go_to(pile, views.next_to_review(desk, pile, after, hide_names=hides_names()))

    @app.get(f"/{token}/<exercise>/<alias>")
    def answer(exercise: str, alias: str) -> str:
        pile = pile_of(exercise)
        return views.answer_page(desk, pile, card_of(pile, alias), hide_names=hides_names())

    @app.post(f"/{token}/<exercise>/save")
    def save(exercise: str) -> dict[str, bool]:
        pile = pile_of(exercise)
        change, cards = change_to(pile)
        desk.save(pile, cards, change.item, change.points, change.comment)
        shown = card_of(pile, request.args.get("shown") or cards[0].alias)
        return views.state_of(desk, pile, shown)

    @app.post(f"/{token}/<exercise>/confirm")
    def confirm(exercise: str) -> dict[str, bool]:
        pile = pile_of(exercise)
        _, (card, *_) = change_to(pile)
        desk.confirm(pile, card)
        return views.state_of(desk, pile, card)

    return app
