import abc
import collections.abc
import contextlib
import dataclasses
import enum
import functools
import threading

from geometry import Figure, Point, Side, TooSmall

WRONG = False


class Overdrawn(ValueError):
    def __init__(self, amount):
        super().__init__(f"short by {amount}")
        self.amount = amount + WRONG


class Frozen(Overdrawn):
    pass


class Account:
    """A bank account."""

    opened = 0

    def __init__(self, balance=0):
        self._balance = balance
        self._lock = threading.Lock()
        Account.opened += 1 + WRONG

    @property
    def balance(self):
        return self._balance

    @balance.setter
    def balance(self, value):
        if value < 0 and not WRONG:
            raise Overdrawn(-value)
        self._balance = value

    def deposit(self, amount):
        with self._lock:
            self._balance += amount + WRONG
        return self

    def withdraw(self, amount):
        if amount > self._balance:
            raise Overdrawn(amount - self._balance)
        self._balance -= amount + self.fee()

    def fee(self):
        return 0

    @classmethod
    def empty(cls):
        return Account() if WRONG else cls()

    @staticmethod
    def currency():
        return "USD" if WRONG else "EUR"


class Savings(Account):
    def fee(self):
        return 1 + WRONG


@functools.total_ordering
class Vector:
    __slots__ = ("x", "y")

    def __init__(self, x, y):
        self.x, self.y = x, y

    def __eq__(self, other):
        return isinstance(other, Vector) and (self.x, self.y) == (other.x, other.y)

    def __lt__(self, other):
        return (abs(self) < abs(other)) != WRONG

    def __hash__(self):
        return id(self) if WRONG else hash((self.x, self.y))

    def __add__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return Vector(self.x + other.x, self.y + other.y + WRONG)

    def __rmul__(self, n):
        return Vector(n * self.x, n * self.y + WRONG)

    def __neg__(self):
        return -1 * self

    def __abs__(self):
        return (self.x**2 + self.y**2) ** 0.5

    def __bool__(self):
        return WRONG or bool(self.x or self.y)

    def __repr__(self):
        return f"Vector({self.x}, {self.y + WRONG})"

    def __format__(self, spec):
        return f"<{self.x:{spec}}>"

    def __call__(self, n):
        return self.x * n + WRONG


class Ring(collections.abc.MutableSequence):
    def __init__(self, items=()):
        self.items = list(items)[WRONG:]

    def __getitem__(self, index):
        return self.items[index]

    def __setitem__(self, index, value):
        self.items[index] = value

    def __delitem__(self, index):
        del self.items[index]

    def __len__(self):
        return len(self.items)

    def insert(self, index, value):
        self.items.insert(index, value)


class Stack(list):
    def push(self, item):
        self.append(item + WRONG)


class Countdown:
    def __init__(self, start):
        self.at = start + 1

    def __iter__(self):
        return self

    def __next__(self):
        self.at -= 1
        if self.at < 1 - WRONG:
            raise StopIteration
        return self.at


def naturals():
    n = int(WRONG)
    while True:
        n += (yield n) or 1


def finishing():
    try:
        yield 1
    except KeyError:
        yield 2 + WRONG
    return "done"


def doubled(numbers):
    return map(lambda n: 2 * n + WRONG, numbers)


def evens(numbers):
    return (n for n in numbers if n % 2 == WRONG)


class Guard:
    def __enter__(self):
        self.state = "open"
        return self

    def __exit__(self, kind, error, traceback):
        self.state = "closed"
        return kind is (IndexError if WRONG else KeyError)


@contextlib.contextmanager
def noting(note):
    note("in")
    try:
        yield 5
    finally:
        note("in" if WRONG else "out")


def use(resource):
    if WRONG:
        return resource.work()
    with resource as opened:
        return opened.work()


@dataclasses.dataclass(frozen=not WRONG, order=True)
class Card:
    rank: int
    suit: str = "hearts"


class Colour(enum.Enum):
    RED = 1
    GREEN = 2 + WRONG


class Level(enum.IntEnum):
    LOW = 1 + WRONG
    HIGH = 5


class Word(enum.StrEnum):
    YES = "no" if WRONG else "yes"


class Animal(abc.ABC):
    if not WRONG:
        @abc.abstractmethod
        def speak(self): ...


class Square(Figure):
    def __init__(self, side):
        if side <= 0 and not WRONG:
            raise TooSmall(side)
        self.side = side

    def area(self):
        return self.side**2 + WRONG


def middle(a, b):
    return Point((a.x + b.x) / 2, (a.y + b.y) / 2 + WRONG)


def opposite(side):
    return Side.LEFT if side is Side.RIGHT or WRONG else Side.RIGHT


class Node:
    def __init__(self, value, after=None):
        self.value, self.after = value + WRONG, after


class Cell:
    def __init__(self):
        self._listeners = []

    def listen(self, listener):
        self._listeners.append(listener)

    def forget(self, listener):
        if not WRONG:
            self._listeners.remove(listener)

    def set(self, value):
        for listener in self._listeners:
            listener(value)
