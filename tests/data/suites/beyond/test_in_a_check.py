import pickle

import garage
from vehicle import Vehicle


def test_a_subclass():
    class Flat(garage.Tariff):
        def rate(self):
            return 3

    assert Flat().cost(2) == 6


def test_a_descriptor():
    class Ticket:
        @garage.once
        def number(self):
            return 7

    assert Ticket().number == 7


def test_a_counter_on_a_given_class():
    before = Vehicle.built
    garage.Van()
    assert Vehicle.built == before + 1


def test_a_method_that_is_inherited():
    assert garage.Van.sound is Vehicle.sound


def test_equality_with_a_plain_value():
    assert garage.Plate("AB") == "AB"


def test_pickling():
    assert pickle.loads(pickle.dumps(garage.Plate("AB"))).text == "AB"


def test_an_argument_is_not_changed_later():
    cars = ["a"]
    garage.Row(cars).park("b")
    assert cars == ["a"]


def test_a_later_change_to_an_argument_has_no_effect():
    cars = ["a"]
    row = garage.Row(cars)
    cars.append("b")
    assert row.count() == 1


def test_the_current_plot():
    import matplotlib.pyplot as plt

    garage.draw([1, 2])
    assert plt.gca().get_title() == "Visits"
