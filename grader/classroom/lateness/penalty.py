"""How many days late some work is, and what those days cost."""

from __future__ import annotations

import math
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from grader.model.course import LateSettings
from grader.model.results import exact, round_score, show_score, tidy, total
from grader.util.text import plural


def days_late(submitted: datetime, due: datetime, zone: tzinfo, grace_minutes: float) -> int:
    """Count the days that have started since the deadline. Both moments are in UTC.

    Each day ends when the clock in `zone` shows the deadline's time again. So the day on which the
    clocks change has 23 or 25 hours.
    """
    if submitted - due <= timedelta(minutes=grace_minutes):
        return 0
    start, end = (each.astimezone(zone).replace(tzinfo=None) for each in (due, submitted))
    return max(math.ceil((end - start) / timedelta(days=1)), 1)


class Lateness(NamedTuple):
    """One student's lateness. The times are ready to show."""

    days: int | None  # None if that is not known
    settings: LateSettings = LateSettings()
    submitted: str = ""
    due: str = ""
    extension: str | None = None  # its reason, which may be private, if the deadline is their own
    doubt: str = ""  # why the days are not known

    @property
    def is_too_late(self) -> bool:
        return self.settings.max_days is not None and (self.days or 0) > self.settings.max_days

    def penalty(self, score: float, most: float) -> float:
        """Return the points to take, which are never more than the score."""
        if self.is_too_late:
            return score
        percent = exact(self.settings.percent_per_day) * (self.days or 0)
        return min(tidy(exact(most) * percent / 100), score)

    def facts(self) -> list[str]:
        """Tell the student about their deadline."""
        if not self.days:
            return [] if self.extension is None else [f"Your deadline was extended to {self.due}."]
        deadline = "The deadline" if self.extension is None else "Your extended deadline"
        return [
            f"Handed in {plural(self.days, 'day')} late, at {self.submitted}. {deadline} was "
            f"{self.due}."
        ]

    def arithmetic(self, score: float, most: float) -> list[str]:
        """Show the student the score, the penalty and the result."""
        if self.is_too_late:
            rule = f"work that is more than {self.settings.max_days:g} days late gets 0"
        elif self.days and self.settings.percent_per_day:
            rule = f"{self.settings.percent_per_day:g}% of the maximum for each started day"
        else:
            return []
        penalty = self.penalty(score, most)
        return [
            f"Score: {show_score(score, most)}. Late penalty: {round_score(penalty, most):.10g} "
            f"({rule}). Result: {show_score(total([score, -penalty]), most)}."
        ]

    def notes(self) -> list[str]:
        """Return the words for the gradebook."""
        notes = [f"lateness not known, so no penalty ({self.doubt})"] if self.doubt else []
        if self.extension is not None:
            notes.append(": ".join(filter(None, [f"extension to {self.due}", self.extension])))
        return notes
