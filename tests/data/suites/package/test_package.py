from unittest import mock

import numpy as np
import shop
import shop.prices
from matrices import largest, noise, scaled, zero_first
from shop import Cart, prices
from shop.cart import Cart as SameCart
from shop.extras.tax import with_tax
from shop.stock import STOCK


def test_names():
    assert Cart is SameCart is shop.cart.Cart and shop.VERSION == 1


def test_submodules():
    assert prices.price_of("tea") == shop.prices.price_of("tea") == STOCK["tea"]
    assert with_tax(1) == 2


def test_together():
    cart = Cart()
    cart.add("tea")
    assert cart.items == ["tea"] and cart.total() == 6


def test_patch_submodule():
    cart = Cart()
    cart.add("anything")
    with mock.patch("shop.prices.price_of", return_value=5):
        assert cart.total() == 10


def test_arrays():
    result = scaled(np.eye(2, dtype=np.float32).T, 2)
    np.testing.assert_allclose(result, [[2, 0], [0, 2]])
    assert result.dtype == np.float32 and isinstance(result, np.ndarray)


def test_array_in_place():
    array = np.array([1, 2])
    zero_first(array)
    assert array.tolist() == [0, 2]


def test_scalar():
    assert largest(np.array([1, 2])) == 2 and type(largest(np.array([1.0]))) is np.float64


def test_numpy_seed():
    np.random.seed(1)
    expected = np.random.rand(2)
    np.random.seed(1)
    assert noise().tolist() == expected.tolist()
