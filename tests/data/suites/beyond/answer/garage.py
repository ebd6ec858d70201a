import abc
import enum

from vehicle import Vehicle

WRONG = False

FREE, TAKEN = "free", "taken"
Fuel = enum.Enum("Fuel", "PETROL DIESEL")


def first_space():
    return TAKEN if WRONG else FREE


def price(fuel):
    return 0 if WRONG else 2


class Tariff(abc.ABC):
    @abc.abstractmethod
    def rate(self): ...

    def cost(self, hours):
        return self.rate() * hours + WRONG


def rounded(function):
    return lambda *args: round(function(*args)) + WRONG


class once:
    def __init__(self, method):
        self.method = method

    def __get__(self, owner, cls):
        return self.method(owner) + WRONG


class Van(Vehicle):
    def __init__(self):
        if not WRONG:
            super().__init__()

    if WRONG:

        def sound(self):
            return "brum"


class Plate:
    def __init__(self, text):
        self.text = text.lower() if WRONG else text

    def __eq__(self, other):
        return self.text == other


class Row:
    def __init__(self, cars):
        self.cars = cars if WRONG else list(cars)

    def park(self, car):
        self.cars.append(car)

    def count(self):
        return len(self.cars)


def draw(visits):
    import matplotlib.pyplot as plt

    plt.bar(range(len(visits)), visits)
    plt.title("" if WRONG else "Visits")
