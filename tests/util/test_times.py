from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.util.times import UnclearTime, Written, order_of, read_time

BERLIN, NEW_YORK = ZoneInfo("Europe/Berlin"), ZoneInfo("America/New_York")


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "2026-10-01T21:05",
        "2026-10-01t21:05:00.000",
        " 2026/10/1  21:05 ",
        "20261001T210500",
        "2026-10-01T19:05Z",
        "2026-10-01 19:05:00.000000000 Z",
        "2026-10-01 19:05:00.123456 UTC",
        "2026-10-01 12:05:00 -0700",
        "2026-10-01 12:05:00.948203 America/Los_Angeles",
        "2026-10-02T00:35+05:30",
        "2026-10-01 21:05 GMT+2",
        "01.10.2026 21:05",
        "1.10.26, 21.05 Uhr",
        "1-OCT-2026 21:05",
        "Oct 1, 2026 9:05\u202fPM",
        "october 1st, 2026 at 9:05 p.m.",
        "Thursday, 1 October 2026, 9:05 PM",
        "Thursday, October 1, 2026 3:05:00 PM EDT",
        "Thursday, 1 October 2026 20:05:00 o'clock BST",
        "Donnerstag, 1. Oktober 2026, 21:05",
        "1 de octubre de 2026 21:05",
        "1 oct. 2026 à 21h05 (CEST)",
    ],
)
def test_every_spelling_is_the_same_moment(text):
    assert read_time(text).moments(BERLIN) == [utc(2026, 10, 1, 19, 5)]


@pytest.mark.parametrize(
    ("text", "day", "clock"),
    [
        ("2026-10-01 12:30 am", 1, time(0, 30)),
        ("2026-10-01 12 PM", 1, time(12)),
        ("2026-10-01 24:00", 2, time(0)),
        ("10/10/2026", 10, None),
        ("25/10/26", 25, None),
        ("10/25/2026 8:00", 25, time(8)),
        ("01.10.26", 1, None),
        ("1. 10. 2026", 1, None),
    ],
)
def test_noon_midnight_and_dates_that_have_one_meaning(text, day, clock):
    assert read_time(text) == Written(date(2026, 10, day), clock)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/10/2026 9:00", "1 October or 10 January"),
        ("1 October", "with its year"),
        ("1 October 23:59", "with its year"),
        ("2026-02-30", "not a date"),
        ("46296.5", "Format that cell"),
        ("1 jui 2026", "not a date"),
        ("", "not a date"),
        ("2026-10-01 13:00 pm", "no clock shows"),
        ("2026-10-01 12:00 +25:00", "no time zone has"),
        ("2026-10-01 12:00 IST", "several meanings"),
        ("2026-10-01 12:00 Europe/Nowhere", "unknown"),
        ("2026-10-01 12:00 EST", "has EDT on that day"),
        ("2026-11-01 01:30", "clocks change"),
        ("2026-03-08 02:30", "clocks change"),
    ],
)
def test_an_unclear_deadline_is_never_guessed(text, cause):
    with pytest.raises(UnclearTime, match=cause):
        read_time(text).deadline(NEW_YORK)


def test_the_name_of_the_zone_tells_the_two_hours_apart():
    twice = read_time("2026-11-01 01:30").moments(NEW_YORK)
    assert twice == [utc(2026, 11, 1, 5, 30), utc(2026, 11, 1, 6, 30)]
    assert [read_time(f"2026-11-01 01:30 {z}").deadline(NEW_YORK) for z in ("EDT", "EST")] == twice


def test_a_column_gives_its_order_only_if_its_dates_prove_one():
    assert order_of(["01/10/2026", "25/10/2026", "2026-10-30", ""]) == "day first"
    assert read_time("01/10/2026", order_of(["10/25/2026"])).day == date(2026, 1, 10)
    assert order_of(["01/10/2026", "2026-10-25", "25.10.2026", "25 Oct 2026"]) is None
    assert order_of(["25/10/2026", "10/25/2026"]) is None


@settings(derandomize=True, deadline=None)
@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%A, %d %B %Y, %I:%M:%S %p", "%a %b %d %y %H:%M:%S"]),
)
def test_what_is_written_is_read_back(moment, spelling):
    expected = Written(moment.date(), moment.time().replace(microsecond=0))
    assert read_time(moment.strftime(spelling)) == expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"0129-/.:+T ", "2026", "9999", "24:00", "oct", "pm", "²"])))
def test_any_other_text_is_only_unclear(pieces):
    try:
        assert read_time("".join(pieces)).moments(BERLIN)
    except UnclearTime as error:
        assert str(error).endswith(".")
