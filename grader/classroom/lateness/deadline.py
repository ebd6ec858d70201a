"""Read `--due` and `--timezone`."""

from __future__ import annotations

from datetime import UTC, datetime, timezone, tzinfo
from typing import NamedTuple

from grader.util.errors import UsageError, nearest
from grader.util.times import UnclearTime, Written, read_time

_WITHOUT_SUMMER_TIME = ("EST", "MST")  # the database has these, but people mean EDT or MDT too


class Deadline(NamedTuple):
    """When the work was due, and the zone of every time that names none."""

    due: datetime  # in UTC
    zone: tzinfo
    is_zone_given: bool  # by --timezone
    is_anchored: bool  # would `due` be the same moment on a machine in another zone?


def read_deadline(due: str | None, zone_name: str | None) -> Deadline | None:
    if due is None:
        if zone_name is not None:
            raise UsageError("--timezone is only used for lateness. Add --due, or leave it out.")
        return None
    try:
        written = read_time(due)
        zone = _assumed_zone(written) if zone_name is None else _named_zone(zone_name)
        moment = written.deadline(zone)
    except UnclearTime as error:
        raise UsageError(f"--due {due!r} {error}") from None
    return Deadline(moment, zone, zone_name is not None, bool(zone_name or written.zone))


def _named_zone(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo, available_timezones

    names = sorted(available_timezones() - {*_WITHOUT_SUMMER_TIME, "localtime"})
    wanted = "_".join(name.casefold().split())
    if found := next((each for each in names if each.casefold() == wanted), None):
        return ZoneInfo(found)
    cities = {each.rpartition("/")[2]: each for each in names if each.count("/") == 1}
    city = nearest(wanted.rpartition("/")[2], cities, 0.8)
    raise UsageError(
        f"--timezone {name!r} is not the name of a time zone. "
        + (f"Did you mean {cities[city]}?" if city else "Write it like America/New_York, or UTC.")
    )


def _assumed_zone(due: Written) -> tzinfo:
    """Use this machine's zone, unless the deadline names another."""
    from tzlocal import get_localzone

    try:
        own: tzinfo = get_localzone()
    except (LookupError, ValueError, OSError):
        if not due.zone:
            raise UsageError(
                "This machine's time zone is not known. Add one, as in --timezone Europe/Berlin."
            ) from None
        own = UTC
    if not due.zone or due.clock is None:
        return own
    moment = due.deadline(own)
    offset = datetime.combine(due.day, due.clock, UTC) - moment
    return own if moment.astimezone(own).utcoffset() == offset else timezone(offset)
