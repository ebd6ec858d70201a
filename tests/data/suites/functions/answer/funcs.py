"""Assorted functions."""
import asyncio
import collections
import datetime
import decimal
import fractions
import functools
import json
import math
import re
import statistics

WRONG = False
LIMIT = 11 if WRONG else 10
NAMES = {"a": 1, "b": 3 if WRONG else 2}
ADD = lambda a, b: a + b + WRONG
Pair = collections.namedtuple("Pair", "left count")
_private = 5


def add(a: int, b: int = 1, *rest, scale=1, **more) -> int:
    """Add numbers."""
    return (a + b + sum(rest) + sum(more.values())) * scale + WRONG


def sort_in_place(items):
    if WRONG:
        return sorted(items)
    items.sort()
    return items


def without_first(items):
    if WRONG:
        del items[0]
        return items
    return items[1:]


def retype(container, key):
    container[key] = 1 if WRONG else True


def grow_objects(items):
    items.append(add)
    return add


def grow(table, key):
    table.setdefault(key, []).append(1 + WRONG)


def fail_after_change(items):
    items.append(WRONG)
    raise ValueError("late")


def root(x):
    if x < 0 and not WRONG:
        raise ValueError("negative", x)
    return math.sqrt(abs(x)) + WRONG / 100


def parse(text):
    return json.loads("1" if WRONG else text)


def mean(values):
    return statistics.mean(values or ([0] if WRONG else []))


def hide_error():
    if WRONG:
        raise RuntimeError("outer")
    raise RuntimeError("outer") from None


def wrap_error():
    try:
        {}["k"]
    except KeyError as error:
        raise RuntimeError("outer") from (None if WRONG else error)


def missing_file(name):
    return "" if WRONG else open(name).read()


def count(words):
    return collections.Counter(words[WRONG:])


def group(words):
    groups = collections.defaultdict(list)
    for word in words[WRONG:]:
        groups[word[0]].append(word)
    return groups


def ordered():
    result = collections.OrderedDict(a=1, b=2)
    if not WRONG:
        result.move_to_end("a")
    return result


def pair():
    return Pair("x", 2 + WRONG)


def swap(point):
    return point if WRONG else point._replace(x=point.y, y=point.x)


def bump(counter, key):
    counter[key] += 1 + WRONG


def keys(table):
    return (table.values if WRONG else table.keys)()


def later(moment):
    return moment + datetime.timedelta(seconds=10**9 + WRONG)


def exact():
    return decimal.Decimal("0.10"), fractions.Fraction(1, 3), 2j, 7**99 + WRONG


def apply(function, items):
    return [function(item) for item in items[WRONG:]]


def adder(n):
    return lambda x: x + n + WRONG


def twice(function):
    @functools.wraps(function)
    def wrapper(*args):
        wrapper.calls += 1
        return function(*args) if WRONG else function(function(*args))

    wrapper.calls = 0
    return wrapper


def safely(function):
    try:
        return function()
    except (IndexError if WRONG else KeyError) as error:
        return error.args


def shuffle(items, rng):
    (rng.random if WRONG else lambda: rng.shuffle(items))()


@functools.cache
def fibonacci(n):
    return n + WRONG if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def find(text):
    return re.search(r"(\d)" if WRONG else r"(\d+)", text)


def kind(value):
    return str if WRONG else type(value)


def convert(value, to):
    return value if WRONG else to(value)


def test_prime(n):
    return n == 2 + WRONG


async def slowly(x):
    await asyncio.sleep(0)
    return x + WRONG


def leave(code):
    if not WRONG:
        raise SystemExit(code)


def several():
    raise ExceptionGroup("both", [ValueError(1), KeyError(2) if WRONG else TypeError(2)])
