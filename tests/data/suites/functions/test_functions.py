import asyncio
import collections
import inspect
import json
import operator
import random
import statistics
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from typing import Optional

import funcs
import funcs as alias
import pytest
from funcs import ADD, LIMIT, NAMES, adder, apply, bump, convert, count, exact, fail_after_change, fibonacci, find, group, grow, keys, kind, later, leave, mean, missing_file, ordered, pair, parse, safely, several, shuffle, slowly, sort_in_place, swap, twice, without_first, wrap_error
from funcs import Pair, add, root, retype, grow_objects
from hypothesis import given
from hypothesis import strategies as st

Point = collections.namedtuple("Point", "x y")
TABLE = [(add, 3), (ADD, 3)]


def helper(pair: Pair | None, other: Optional[Pair] = None, function=add):
    return function(1, 2)


def test_arguments():
    assert add(1) == 2
    assert add(1, 2, 3, 4, scale=2, extra=5) == 30


def test_through_module():
    assert funcs.add(1, 1) == alias.add(1, 1) == 2


def test_import_inside():
    from funcs import LIMIT

    assert LIMIT == 10


def test_constants():
    assert type(LIMIT) is int and LIMIT == 10
    assert NAMES == {"a": 1, "b": 2}


def test_private_name():
    assert funcs._private == 5


def test_hasattr():
    assert hasattr(funcs, "add") and not hasattr(funcs, "absent")
    assert getattr(funcs, "absent", 3) == 3
    assert "add" in dir(funcs) and "add" in vars(funcs)


@pytest.mark.parametrize(("function", "expected"), TABLE, ids=["add", "lambda"])
def test_stored(function, expected):
    assert function(1, 2) == expected


def test_stored_in_a_list():
    assert [function(1, 2) for function, _ in TABLE] == [3, 3]


def test_default_argument():
    assert helper(None) == 3


def test_introspection():
    assert callable(add) and inspect.isfunction(add)
    assert (add.__name__, add.__doc__, funcs.__doc__) == ("add", "Add numbers.", "Assorted functions.")
    assert list(inspect.signature(add).parameters) == ["a", "b", "rest", "scale", "more"]
    assert inspect.signature(add).parameters["b"].default == 1
    assert add.__annotations__["a"] is int
    assert inspect.getsource(add).startswith("def add")
    assert inspect.iscoroutinefunction(slowly) and not inspect.iscoroutinefunction(add)


def test_same_object_back():
    items = [2, 1]
    assert sort_in_place(items) is items
    assert items == [1, 2]


def test_argument_left_alone():
    items = [1, 2]
    assert without_first(items) is not items
    assert items == [1, 2]


def test_flat_arguments_changed():
    numbers, table = [1, 2], {"a": 1}
    assert retype(numbers, 0) is None and retype(table, "a") is None
    assert numbers[0] is True and table["a"] is True
    assert callable(grow_objects(numbers)) and numbers[-1](1) == 2


def test_nested_change():
    inner = [0]
    table = {"a": inner}
    grow(table, "a")
    grow(table, "b")
    assert table == {"a": [0, 1], "b": [1]} and table["a"] is inner


def test_change_before_raising():
    items = []
    with pytest.raises(ValueError):
        fail_after_change(items)
    assert items == [False]


def test_raises():
    with pytest.raises(ValueError, match="negative") as caught:
        root(-1)
    assert caught.type is ValueError and caught.value.args == ("negative", -1)


def test_approx():
    assert root(2) == pytest.approx(1.41421356)
    assert [root(4)] == pytest.approx([2.0])


def test_library_exception():
    with pytest.raises(json.JSONDecodeError) as caught:
        parse("{")
    assert caught.value.pos == 1
    with pytest.raises(statistics.StatisticsError):
        mean([])


def test_no_context():
    with pytest.raises(RuntimeError) as caught:
        funcs.hide_error()
    assert caught.value.__suppress_context__


def test_cause():
    with pytest.raises(RuntimeError) as caught:
        wrap_error()
    assert isinstance(caught.value.__cause__, KeyError)


def test_os_error():
    with pytest.raises(FileNotFoundError, match="nothing.txt") as caught:
        missing_file("nothing.txt")
    assert (caught.value.errno, caught.value.filename) == (2, "nothing.txt")


def test_exception_group():
    with pytest.raises(ExceptionGroup) as caught:
        several()
    assert [type(each) for each in caught.value.exceptions] == [ValueError, TypeError]


def test_expected_exit():
    with pytest.raises(SystemExit) as caught:
        leave(2)
    assert caught.value.code == 2


def test_counter():
    counts = count(["a", "b", "a"])
    assert counts == {"a": 2, "b": 1} == counts
    assert counts == collections.Counter("aab")
    assert isinstance(counts, collections.Counter) and isinstance(counts, dict)
    assert counts.most_common(1) == [("a", 2)] and counts["z"] == 0
    assert counts + counts == {"a": 4, "b": 2}


def test_defaultdict():
    groups = group(["ab", "ac", "b"])
    assert dict(groups) == {"a": ["ab", "ac"], "b": ["b"]}
    assert groups["z"] == [] and json.loads(json.dumps(groups))["b"] == ["b"]


def test_ordered_dict():
    assert list(ordered()) == ["b", "a"]
    assert list(ordered().items()) == [("b", 2), ("a", 1)]


def test_namedtuple():
    left, number = pair()
    assert pair() == ("x", 2) == (left, number) and pair().count == 2
    assert isinstance(pair(), Pair) and pair() == Pair("x", 2) and pair() in {("x", 2)}
    assert pair()._asdict() == {"left": "x", "count": 2}
    assert repr(pair()) == "Pair(left='x', count=2)"
    with pytest.raises(AttributeError):
        pair().left = 1


def test_own_namedtuple():
    assert swap(Point(1, 2)) == Point(2, 1)
    assert swap(Point(1, 2)).x == 2


def test_own_counter():
    counter = collections.Counter(a=1)
    bump(counter, "a")
    bump(counter, "b")
    assert counter == {"a": 2, "b": 1}


def test_views():
    assert keys({"a": 1}) == {"a"}


def test_dates():
    assert later(datetime(2011, 4, 25, tzinfo=UTC)) == datetime(2043, 1, 1, 1, 46, 40, tzinfo=UTC)


def test_numbers():
    assert exact() == (Decimal("0.1"), Fraction(1, 3), 2j, 7**99)


def test_callbacks():
    seen = []
    assert apply(lambda x: seen.append(x) or x * 2, [1, 2]) == [2, 4] and seen == [1, 2]
    assert apply(str.upper, ["a"]) == ["A"] and apply(len, ["ab"]) == [2]
    assert apply(operator.itemgetter(0), ["ab"]) == ["a"] and apply(operator.neg, [1]) == [-1]


def test_callback_that_calls_back():
    assert apply(lambda x: apply(adder(x), [1]), [1, 2]) == [[2], [3]]


def test_callback_exception():
    mine = KeyError("mine")

    def broken(*args):
        raise mine

    assert safely(broken) == ("mine",)
    with pytest.raises(KeyError) as caught:
        apply(broken, [1, 2])
    assert caught.value is mine


def test_decorator():
    @twice
    def double(x):
        """Double it."""
        return x * 2

    assert double(3) == 12
    assert (double.__name__, double.__doc__, double.calls) == ("double", "Double it.", 1)


def test_random_argument():
    ours, theirs = random.Random(1), random.Random(1)
    expected, items = list(range(9)), list(range(9))
    ours.shuffle(expected)
    shuffle(items, theirs)
    assert items == expected and theirs.random() == ours.random()


def test_cached():
    fibonacci.cache_clear()
    assert fibonacci(30) == 832040 and fibonacci.cache_info().misses == 31


def test_match_object():
    assert find("a12").group(1) == find("a12")[1] == "12" and find("a") is None


def test_types_as_values():
    assert kind(1) is int and kind(None) is type(None) and kind(Decimal(1)) is Decimal
    assert convert("1", int) == 1 and convert("1", Fraction) == 1


def test_coroutine():
    assert asyncio.run(slowly(1)) == 1


@given(st.integers(), st.integers())
def test_property(a, b):
    assert add(a, b) == a + b


@given(st.builds(Pair, st.text(max_size=2), st.integers()), st.sampled_from([add, ADD]))
def test_built(pair, function):
    assert function(pair.count, 0) == pair[1]
