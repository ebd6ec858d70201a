from shop import prices
from .extras.tax import with_tax

WRONG = False


class Cart:
    def __init__(self):
        self.items = []

    def add(self, name):
        self.items.append(name)

    def total(self):
        return with_tax(sum(prices.price_of(name) for name in self.items)) + WRONG
