from .stock import STOCK

WRONG = False


def price_of(name):
    return STOCK[name] * (1 + WRONG)
