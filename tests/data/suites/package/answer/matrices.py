import numpy as np

WRONG = False


def scaled(values, factor):
    return np.asarray(values) * factor + WRONG


def zero_first(array):
    array[int(WRONG)] = 0


def largest(array):
    return array.min() if WRONG else array.max()


def noise():
    return np.random.rand(2 + WRONG)
