import pytest
from garage import Fuel, price


@pytest.mark.parametrize("fuel", list(Fuel))
def test_each_member_of_an_enum(fuel):
    assert price(fuel) == 2
