import collections.abc
import copy
import dataclasses
import enum
import functools
import inspect
import itertools
import threading
import types
import unittest

import pytest
from geometry import Figure, Point, Side, TooSmall
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from shapes import *


class AccountTest(unittest.TestCase):
    kind = Savings

    @classmethod
    def setUpClass(cls):
        cls.shared = Account(5)

    def setUp(self):
        self.account = Account(10)

    def test_methods(self):
        self.assertIs(self.account.deposit(5), self.account)
        self.assertEqual(self.account.balance, 15)
        self.assertEqual(self.account._balance, vars(self.account)["_balance"])

    def test_shared(self):
        self.assertEqual(self.shared.deposit(1).balance, 6)

    def test_property(self):
        self.account.balance = 3
        self.assertEqual(self.account.balance, 3)
        self.assertIsInstance(Account.balance, property)
        with self.assertRaisesRegex(Overdrawn, "short by 1"):
            self.account.balance = -1

    def test_own_exception(self):
        with self.assertRaises(ValueError) as caught:
            self.account.withdraw(12)
        self.assertEqual(type(caught.exception), Overdrawn)
        self.assertEqual(caught.exception.args[0], "short by 2")
        self.assertNotIsInstance(caught.exception, Frozen)
        self.assertEqual(caught.exception.amount, 2)

    def test_exception_classes(self):
        self.assertTrue(issubclass(Frozen, Overdrawn) and issubclass(Frozen, ValueError))
        try:
            raise Frozen(3)
        except Overdrawn as error:
            self.assertEqual((str(error), error.amount), ("short by 3", 3))

    def test_inheritance(self):
        savings = self.kind(10)
        savings.withdraw(1)
        self.assertIsInstance(savings, Account)
        self.assertNotIsInstance(self.account, Savings)
        self.assertEqual(Savings.__bases__, (Account,))
        self.assertIn("fee", Savings.__dict__)
        self.assertNotIn("deposit", Savings.__dict__)
        self.assertEqual(savings.balance, 8)

    def test_class_members(self):
        self.assertEqual((Account.__name__, Account.__doc__), ("Account", "A bank account."))
        self.assertTrue(inspect.isclass(Account))
        self.assertEqual(list(inspect.signature(Account).parameters), ["balance"])
        self.assertIs(type(Savings.empty()), Savings)
        self.assertEqual(Account.currency(), "EUR")

    def test_class_attribute(self):
        Account.opened = 0
        Account()
        self.assertEqual(self.account.opened, 1)

    def test_absent_attribute(self):
        self.assertFalse(hasattr(self.account, "absent") or callable(self.account))
        with self.assertRaises(TypeError):
            len(self.account)

    def test_subtests(self):
        for amount in (-1, 0, 1):
            with self.subTest(amount=amount):
                self.assertLessEqual(Account().deposit(amount).balance, 1)

    def test_threads(self):
        threads = [threading.Thread(target=self.account.deposit, args=(1,)) for _ in range(50)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(self.account.balance, 60)

    def test_almost(self):
        self.assertAlmostEqual(abs(Vector(3, 4) + Vector(0, 0)), 5)
        self.assertCountEqual([Vector(1, 2), Vector(0, 0)], [Vector(0, 0), Vector(1, 2)])


def test_operators():
    assert Vector(1, 2) + Vector(1, 1) == Vector(2, 3) != Vector(0, 0)
    assert 2 * Vector(1, 2) == Vector(2, 4) and -Vector(1, 2) == Vector(-1, -2)
    with pytest.raises(TypeError):
        Vector(1, 2) + 1


def test_in_place_operator():
    vector = Vector(1, 1)
    vector += Vector(1, 1)
    assert vector.y == 2 and vector != (2, 2) and vector != None


def test_ordering():
    assert sorted([Vector(2, 2), Vector(1, 1)])[0].x == 1 and Vector(2, 2) >= Vector(1, 1)


def test_hashing():
    assert len({Vector(1, 1), Vector(1, 1)}) == 1


def test_text():
    assert repr(Vector(1, 2)) == str(Vector(1, 2)) == "Vector(1, 2)"
    assert f"{Vector(1, 2):03}" == "<001>"


def test_truth_and_call():
    assert Vector(1, 0) and not Vector(0, 0) and Vector(2, 0)(3) == 6


def test_copy():
    ring = Ring([1, 2])
    other = copy.deepcopy(ring)
    other.append(3)
    assert (len(ring), len(other), len(copy.copy(ring))) == (2, 3, 2)


def test_sequence():
    ring = Ring([1, 2, 3])
    ring[0] = 9
    del ring[1]
    assert isinstance(ring, collections.abc.Sequence) and not isinstance(ring, collections.abc.Set)
    assert list(ring) == [9, 3] and ring[::-1] == list(reversed(ring)) == [3, 9] and 9 in ring


def test_list_subclass():
    stack = Stack([1])
    stack.push(2)
    stack.append(3)
    stack[0] = 0
    stack.label = "mine"
    assert stack == [0, 2, 3] and stack.pop() == 3 and len(stack) == 2 and stack.label == "mine"


def test_iterator():
    countdown = Countdown(3)
    assert iter(countdown) is countdown and isinstance(countdown, collections.abc.Iterator)
    assert list(countdown) == [3, 2, 1] and next(countdown, None) is None


def test_generator():
    numbers = naturals()
    assert inspect.isgenerator(numbers) and isinstance(numbers, types.GeneratorType)
    assert inspect.isgeneratorfunction(naturals)
    assert list(itertools.islice(numbers, 3)) == [0, 1, 2] and numbers.send(10) == 12
    numbers.close()


def test_generator_ending():
    steps = finishing()
    next(steps)
    assert steps.throw(KeyError()) == 2
    with pytest.raises(StopIteration) as caught:
        next(steps)
    assert caught.value.value == "done"


def test_lazy_both_ways():
    assert list(itertools.islice(evens(itertools.count()), 2)) == [0, 2]
    assert list(evens(n for n in (1, 2))) == [2]


def test_context_manager():
    with Guard() as guard:
        assert guard.state == "open"
        raise KeyError
    assert guard.state == "closed"


def test_generator_context_manager():
    notes = []
    with pytest.raises(ZeroDivisionError), noting(notes.append) as value:
        value / 0
    assert notes == ["in", "out"]


def test_own_context_manager():
    class Resource:
        closed_by = None

        def __enter__(self):
            return self

        def __exit__(self, kind, error, traceback):
            self.closed_by = kind

        def work(self):
            raise OSError("busy")

    resource = Resource()
    with pytest.raises(OSError, match="busy"):
        use(resource)
    assert resource.closed_by is OSError


def test_dataclass():
    card = Card(3)
    assert card == Card(3, "hearts") and card < Card(4) and dataclasses.is_dataclass(card)
    assert dataclasses.asdict(card) == {"rank": 3, "suit": "hearts"}
    assert [field.name for field in dataclasses.fields(Card)] == ["rank", "suit"]
    assert dataclasses.replace(card, rank=5) == Card(5)
    match card:
        case Card(rank, _):
            assert rank == 3
    with pytest.raises(dataclasses.FrozenInstanceError):
        card.rank = 1


def test_enum():
    assert Colour(1) is Colour.RED is Colour["RED"] and Colour.RED != Colour.GREEN
    assert issubclass(Colour, enum.Enum) and isinstance(Colour.RED, Colour) and len(Colour) == 2
    assert [(colour.name, colour.value) for colour in Colour] == [("RED", 1), ("GREEN", 2)]


def test_valued_enums():
    assert Level.LOW == 1 and Level.LOW + 1 == 2 and Level(5) is Level.HIGH
    assert Word.YES == "yes" == f"{Word.YES}" and Word.YES.name == "YES" == Word.YES.upper()


def test_abstract():
    with pytest.raises(TypeError, match="abstract"):
        Animal()


def test_given_base():
    assert isinstance(Square(2), Figure) and issubclass(Square, Figure)
    assert Square(2).twice() == 8


def test_given_exception():
    with pytest.raises(TooSmall) as caught:
        Square(0)
    assert caught.type is TooSmall


def test_given_dataclass():
    found = middle(Point(0, 0), Point(2, 2))
    assert isinstance(found, Point) and found == Point(1, 1) and Point(1, 1) == found


def test_given_enum():
    assert opposite(Side.LEFT) is Side.RIGHT


def test_operators_of_a_class():
    assert hasattr(Ring, "__len__") and not hasattr(Vector, "__len__")
    assert Vector.__add__(Vector(1, 1), Vector(1, 1)).y == 2


def test_object_of_a_built_in_class():
    numbers = doubled([1])
    assert not dataclasses.is_dataclass(numbers) and isinstance(numbers, map)
    assert list(numbers) == [2]


def test_linked():
    tail = Node(2)
    head = Node(1, tail)
    assert head.after is tail and head.after.after is None and head.after.value == 2


def test_listeners():
    seen, cell = [], Cell()
    listener = functools.partial(list.append, seen)
    cell.listen(listener)
    cell.set(1)
    cell.forget(listener)
    cell.set(2)
    assert seen == [1]


@pytest.fixture(params=[Account, Savings], ids=["plain", "savings"])
def any_account(request):
    return request.param(1)


def test_fixture_parameter(any_account):
    assert isinstance(any_account, Account) and any_account.deposit(1).balance == 2


class Ledger(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.account, self.total = Account(), 0

    @rule(amount=st.integers(0, 9))
    def deposit(self, amount):
        self.account.deposit(amount)
        self.total += amount

    @invariant()
    def agrees(self):
        assert self.account.balance == self.total


TestLedger = Ledger.TestCase
TestLedger.settings = settings(max_examples=10, stateful_step_count=5)
