"""The pages of `grade review`: one for an exercise, and one for each answer to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.classroom.review.assessment import Flag
from grader.classroom.review.desk import Card, Desk, Pile
from grader.classroom.review.sheets import GROUP, WHOLE_ANSWER, Entry
from grader.reports import pages
from grader.util.digests import digest
from grader.util.text import plural


class Field(NamedTuple):
    """The boxes for one item's points and comment. They apply to one answer, or to a group."""

    title: str
    most: float | None  # None for an adjustment
    target: dict[str, object]  # what the page sends back with the boxes' values
    own: Entry | None
    others: list[Entry]
    earlier: list[tuple[str, float | None]]


def pile_page(desk: Desk, pile: Pile, *, hide_names: bool) -> str:
    rows = [(card, desk.flags(pile, card)) for card in _in_order(pile, hide_names)]
    earlier = desk.earlier_comments(pile, GROUP)
    groups = [
        (mistake, cards, _group_field(desk, pile, cards, cards[0], earlier))
        for mistake, cards in pile.groups()
    ]
    return pages.render(
        "review_pile.html",
        title=f"Review: {pile.title}",
        desk=desk,
        pile=pile,
        hide_names=hide_names,
        rows=rows,
        counts=Counter(flag for _, flags in rows for flag in flags),
        groups=groups,
    )


def answer_page(desk: Desk, pile: Pile, card: Card, *, hide_names: bool) -> str:
    cards = _in_order(pile, hide_names)
    at = cards.index(card)
    return pages.render(
        "review_answer.html",
        title=f"Student {card.alias}" if hide_names else card.name,
        desk=desk,
        pile=pile,
        hide_names=hide_names,
        card=card,
        position=at + 1,
        before=cards[at - 1],
        after=cards[(at + 1) % len(cards)],
        answer=desk.answer(pile, card),
        fields=list(_fields(desk, pile, card)),
        target=target_of([card], WHOLE_ANSWER),
        **state_of(desk, pile, card),
    )


def state_of(desk: Desk, pile: Pile, card: Card) -> dict[str, bool]:
    flags = desk.flags(pile, card)
    return {"is_disputed": Flag.DISPUTED in flags, "has_changed": Flag.CHANGED in flags}


def next_to_review(desk: Desk, pile: Pile, after: str, *, hide_names: bool) -> Card | None:
    """Go on from the answer with this alias. With no rubric, an answer with no entry is due."""
    cards = _in_order(pile, hide_names)
    start = next((at + 1 for at, card in enumerate(cards) if card.alias == after), 0)
    for card in cards[start:] + cards[:start]:
        is_unread = not pile.rubric and not desk.entries(pile, card) and card.alias != after
        if is_unread or {Flag.UNREVIEWED, Flag.CHANGED} & set(desk.flags(pile, card)):
            return card
    return None


def target_of(cards: Sequence[Card], item: str) -> dict[str, object]:
    """`seen` stops an entry from being saved for other work than the page showed."""
    versions = digest([card.version for card in cards])
    return {"aliases": [card.alias for card in cards], "item": item, "seen": versions}


def _in_order(pile: Pile, hide_names: bool) -> list[Card]:
    return sorted(pile.cards, key=lambda card: card.alias) if hide_names else pile.cards


def _fields(desk: Desk, pile: Pile, card: Card) -> Iterator[Field]:
    def field(title: str, item: str, most: float | None = None) -> Field:
        target, earlier = target_of([card], item), desk.earlier_comments(pile, item)
        return Field(title, most, target, *_entries(desk, pile, card, item), earlier)

    yield from (field(item.name, item.name, item.points) for item in pile.rubric)
    yield field("This student's whole answer", WHOLE_ANSWER)
    if card.mistake:
        group = [each for each in pile.cards if each.mistake == card.mistake]
        yield _group_field(desk, pile, group, card, desk.earlier_comments(pile, GROUP))
    elif desk.own(pile, card, GROUP):
        yield field("A group that this answer was in before", GROUP)


def _group_field(
    desk: Desk,
    pile: Pile,
    cards: list[Card],
    shown: Card,
    earlier: list[tuple[str, float | None]],
) -> Field:
    own, others = _entries(desk, pile, shown, GROUP)
    title = f"Everybody with this mistake ({plural(len(cards), 'student')})"
    said = {entry[2:] if (entry := desk.own(pile, card, GROUP)) else None for card in cards}
    if len(said) > 1:
        title += ". Your entries for them differ, and a change here replaces them all"
    return Field(title, None, target_of(cards, GROUP), own, others, earlier)


def _entries(desk: Desk, pile: Pile, card: Card, item: str) -> tuple[Entry | None, list[Entry]]:
    own = desk.own(pile, card, item)
    return own, [entry for entry in desk.entries(pile, card, item) if entry is not own]
