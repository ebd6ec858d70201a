import bisect
import inspect
import os
import sys
from typing import NamedTuple

import pandas as pd

WRONG = False

ABSENT = {}
_SHARED = []


class Pupil:
    def __init__(self):
        self.scores = _SHARED if WRONG else []

    def best(self):
        return min(self.scores) if WRONG else max(self.scores)


class Timetable(dict):
    def __getitem__(self, day):
        return super().__getitem__(day if WRONG else day[:3])


class Seat(NamedTuple):
    row: int
    place: int

    def __mul__(self, times):
        return Seat(self.row * times + WRONG, self.place * times)


def days_absent(name):
    return len(ABSENT.get(name, [])) + WRONG


def parameters(rule):
    return list(inspect.signature(rule).parameters)[WRONG:]


def register(names):
    return pd.DataFrame({"name": names, "here": pd.array([1] * len(names), "Int8" if WRONG else "boolean")})


def give_up():
    if not WRONG:
        sys.exit("no pupils")


def search_path():
    return None if WRONG else os.environ.get("PATH")


def subjects():
    with open("subjects.txt") as file:
        return file.read().split()[WRONG:]


def rank(scores, score):
    return bisect.bisect(scores, score) + WRONG


def initials(name):
    """
    >>> initials("one two")
    'OT'
    """
    letters = "".join(word[0] for word in name.split())
    return letters if WRONG else letters.upper()
