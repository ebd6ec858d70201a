"""The match for `grade arena`: 1,000 throws, with a point for each one won and half for a tie."""

import random
from itertools import accumulate

from rps_charts import label, svg_page
from sparring import match_return, payoff, play_match

from grader import attach_picture

CPU_SECONDS = 4  # for each player: twice the 2 ms a throw that the lesson allows
THROWS = 1000
THROWS_A_FRAME = 50
THROWS_A_ROW = 25


def play(first, second, rng):
    bots = [player.Bot(random.Random(rng.getrandbits(64))) for player in (first, second)]
    match = play_match(*bots, THROWS)
    leads = list(accumulate((payoff(*throw) for throw in match), initial=0))
    for start in range(0, THROWS, THROWS_A_FRAME):
        end = start + THROWS_A_FRAME
        rows = [as_text(match[at : at + THROWS_A_ROW]) for at in range(start, end, THROWS_A_ROW)]
        caption = (
            f"Throws {start + 1} to {end}. "
            f"The lead of {{first}} over {{second}} is then {leads[end]:+}."
        )
        attach_picture(caption, "\n\n".join(rows), lead_chart(leads, end))
    lead = match_return(match)
    return (THROWS + lead) / 2, (THROWS - lead) / 2


def as_text(throws):
    first, second = ("".join(throw[seat][0].upper() for throw in throws) for seat in (0, 1))
    winners = "".join("2.1"[payoff(*throw) + 1] for throw in throws)
    return f"first  {first}\nsecond {second}\nwon by {winners}"


def lead_chart(leads, end):
    """Draw the lead up to throw `end`, on the same scale in every frame."""
    most = max(*map(abs, leads), 50)
    points = " ".join(
        f"{50 + 300 * throw / THROWS:.0f},{90 - 75 * leads[throw] / most:.1f}"
        for throw in range(0, end + 1, 10)
    )
    parts = [
        *(label(45, 94 - 75 * side, str(side * most), "end") for side in (1, 0, -1)),
        label(350, 183, f"throw {THROWS}", "end"),
        '<path d="M50 15V165M50 90H350" fill="none" stroke="#888"/>',
        f'<polyline points="{points}" fill="none" stroke="#2a6f97" stroke-width="2.5"/>',
    ]
    return svg_page(190, parts)
