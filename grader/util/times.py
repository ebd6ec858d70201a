"""Read a date and a time as people and learning platforms write them, without guessing.

There are two steps. `read_time` finds what the text says. `Written.moments` then gives the moments
that this may stand for, because a clock shows some times twice, and a date alone is a whole day.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple

Order = Literal["day first", "month first"]

EXAMPLE = "2026-10-01 23:59"
_END_OF_DAY = time(23, 59, 59)
# In English, German, French, Spanish, Portuguese, Italian and Dutch, without accents.
_MONTHS = (
    "january januar janner janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_FILLERS = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|mo|di|mi|do|fr|sa|so"
    r"|o['\u2019]clock|uhr|at|um|a|las|of|the|de)\b|(?<=\d)(?:st|nd|rd|th)\b"
)
# Hours from UTC. Names that several zones share, such as CST and IST, are left out.
_ZONES = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1},
    **{"MESZ": 2, "EET": 2, "EEST": 3, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6},
    **{"PST": -8, "PDT": -7, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_CLOCK = re.compile(
    r"(?<![\d:.])(?P<hour>\d{1,2})"
    r"(?:[:h.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?"
    r"(?P<zone>(?:utc|gmt)? ?[+-]\d{1,2}(?::?\d\d)?|\(?[a-z]{1,5}\)?)?$"
)
_PLACE = re.compile(r"\s([A-Z][A-Za-z]+(?:/[A-Z][\w+-]*)+)\s*$", re.A)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d{1,2}):?(\d\d)?")


class UnclearTime(ValueError):
    """A time cannot be known. The text completes a sentence that starts with what was written."""


class Written(NamedTuple):
    """What a text says about a time."""

    day: date
    clock: time | None = None
    zone: str = ""  # an offset such as +02:00, or a name such as CEST or Europe/Berlin

    def moments(self, home: tzinfo) -> list[datetime]:
        """Return the one moment in UTC, or the first and the last that could be meant.

        `home` is the zone of a time that names none.
        """
        clocks = [time(), _END_OF_DAY] if self.clock is None else [self.clock]
        local = [datetime.combine(self.day, clock) for clock in clocks]
        zone = self._zone(local[0], home) if self.zone else home
        found = {
            each.replace(tzinfo=zone, fold=f).astimezone(UTC) for each in local for f in (0, 1)
        }
        return sorted(found)

    def deadline(self, home: tzinfo) -> datetime:
        """Return the one moment. A date alone means the end of that day."""
        first, *others = (moments := self.moments(home))
        if others and self.clock is not None:
            raise UnclearTime(
                f"falls in the hour when the clocks change in {home}. Add its offset from UTC, as "
                f"in {first.astimezone(home).isoformat(' ', 'minutes')}."
            )
        return moments[-1]

    def _zone(self, local: datetime, home: tzinfo) -> tzinfo:
        if found := _OFFSET.fullmatch(self.zone):
            hours, minutes = int(found[2]), int(found[3] or 0)
            if hours > 14 or minutes > 59:
                raise UnclearTime(f"has the offset {self.zone}, which no time zone has.")
            return timezone(timedelta(hours=hours, minutes=minutes) * int(f"{found[1]}1"))
        if "/" in self.zone:
            from zoneinfo import ZoneInfo

            with suppress(LookupError, OSError, ValueError):
                return ZoneInfo(self.zone)
        for fold in (0, 1):
            if (own := local.replace(tzinfo=home, fold=fold)).tzname() == self.zone:
                return timezone(own.utcoffset() or timedelta())
        in_that_year = {datetime(local.year, month, 1, tzinfo=home).tzname() for month in (1, 7)}
        if self.zone in in_that_year - {"GMT"}:  # people write EST all year round
            raise UnclearTime(
                f"says {self.zone}, but {home} has {local.replace(tzinfo=home).tzname()} on that "
                "day. Correct the zone, or leave it out."
            )
        if self.zone not in _ZONES:
            raise UnclearTime(
                f"names the zone {self.zone}, which is unknown or has several meanings. Give an "
                "offset such as +02:00, or name the zone with --timezone."
            )
        return timezone(timedelta(hours=_ZONES[self.zone]))


def read_time(text: str, order: Order | None = None) -> Written:
    """Raises UnclearTime. `order` decides a date such as 01/02/2026."""
    days, clock, zone = _read(text)
    if len(set(days.values())) > 1 and order is None:
        first, second = (f"{day.day} {day:%B}" for day in days.values())
        raise UnclearTime(
            f"is ambiguous: it could mean {first} or {second}. Write the year first, as in "
            f"{days['day first']} or {days['month first']}."
        )
    return Written(days.get(order or "day first") or next(iter(days.values())), clock, zone)


def order_of(texts: Iterable[str]) -> Order | None:
    """Return the order of a column's dates, if some such as 25/10/2026 prove it and all agree."""
    proven: set[Order] = set()
    for text in texts:
        with suppress(UnclearTime):
            if len(days := _read(text)[0]) == 1:
                proven.update(days)
    return proven.pop() if len(proven) == 1 else None


def show_time(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%Y-%m-%d %H:%M}{f':{local:%S}' if local.second else ''} {local.tzname()}"


def _read(text: str) -> tuple[dict[Order, date], time | None, str]:
    if place := _PLACE.search(text):
        days, clock, zone = _read(text[: place.start()])
        return days, clock, zone or place[1]
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\u2212", "-"))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    plain = re.sub(r"\b([ap])\. ?m\b\.?", r"\1m", re.sub(r"(?<=\d)[t_](?=\d)", " ", plain))
    plain = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", plain.strip())
    plain = re.sub(r"(?<=-\d\d )(\d\d)(\d\d)(\d\d)?\b", _with_colons, plain)
    plain = " ".join(_FILLERS.sub(" ", plain).split())
    found = _CLOCK.search(plain)
    if found and not re.search(r"[\s,]$", plain[: found.start()]):
        found = None
    days = _days(plain[: found.start()] if found else plain)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", plain):
        raise UnclearTime("is a spreadsheet's number for a date. Format that cell as a date.")
    if not days:
        raise UnclearTime(
            f"is not a date that the grader can read. Write it with its year, as in {EXAMPLE}."
        )
    if not found:
        return days, None, ""
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    zone = re.sub(r"[ ()]", "", found["zone"] or "").upper()
    if (hour, minute, second, found["half"]) == (24, 0, 0, None):
        return {order: day + timedelta(1) for order, day in days.items()}, time(), zone
    if hour > (12 if found["half"] else 23) or max(minute, second) > 59:
        raise UnclearTime(f"has a time that no clock shows. Write it as in {EXAMPLE}.")
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    return days, time(hour, minute, second), zone


def _with_colons(found: re.Match[str]) -> str:
    return ":".join(filter(None, found.groups()))


def _days(text: str) -> dict[Order, date]:
    """Return the date in each order that gives one. Only 01/02/2026 and its like can differ."""
    words, numbers = re.findall(r"[^\W\d_]+", text), re.findall(r"\d+", text)
    if len(words) > 1 or len(words) + len(numbers) != 3:
        return {}
    is_year_first = len(numbers[0]) == 4
    year = numbers.pop(0 if is_year_first else -1)
    if len(year) not in (2, 4) or max(map(len, numbers)) > 2:
        return {}
    first, last = int(numbers[0]), int(numbers[-1])
    if words:
        readings = [(_month(words[0]), first)] * 2
    elif is_year_first:
        readings = [(first, last)] * 2
    elif "." in text:  # those who write points put the day first
        readings = [(last, first)] * 2
    else:
        readings = [(last, first), (first, last)]
    orders: tuple[Order, ...] = ("day first", "month first")
    days = {}
    for order, (month, day) in zip(orders, readings, strict=True):
        with suppress(ValueError):
            days[order] = date(int(year) + 2000 * (len(year) == 2), month, day)
    return {order: day for order, day in days.items() if 1970 < day.year < 3000}


def _month(word: str) -> int:
    """Return 0 unless the word is the name of exactly one month, or the start of that name."""
    fitting = [n for n, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    return fitting[0] if len(fitting) == 1 and len(word) >= 3 else 0
