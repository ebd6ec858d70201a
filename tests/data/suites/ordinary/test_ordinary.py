import doctest
import importlib
import inspect
import os

import pandas as pd
import pupils
import pytest
from pupils import Pupil, Seat, Timetable
from school import average


def test_a_list_in_an_attribute_can_be_filled():
    pupil = Pupil()
    pupil.scores.extend([3, 9])
    assert pupil.best() == 9


def test_two_objects_do_not_share_a_list():
    assert Pupil().scores is not Pupil().scores


def test_a_dict_in_a_module_can_be_filled():
    pupils.ABSENT.setdefault("a", []).append("Mon")
    assert pupils.days_absent("a") == 1


def test_a_subclass_of_dict_has_its_own_subscript():
    assert Timetable(Mon="maths")["Monday"] == "maths"


def test_a_named_tuple_has_its_own_operator():
    assert Seat(1, 2) * 3 == Seat(3, 6)


def test_the_signature_of_a_callback():
    assert pupils.parameters(lambda score, *, bonus=0: score) == ["score", "bonus"]


def test_a_frame():
    expected = pd.DataFrame({"name": ["a"], "here": pd.array([True])})
    pd.testing.assert_frame_equal(pupils.register(["a"]), expected)


@pytest.mark.parametrize("ending", [SystemExit])
def test_an_exit_that_a_parameter_names(ending):
    with pytest.raises(ending):
        pupils.give_up()


def test_a_variable_set_to_the_value_that_it_has(monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"])
    assert pupils.search_path() == os.environ["PATH"]


def test_a_data_file_of_the_answer():
    assert pupils.subjects() == ["maths", "music"]


def test_a_name_that_a_package_exports_again():
    assert average([1, 3]) == 2


def test_a_script_that_is_reloaded(monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda prompt: "First")
    import greeting

    monkeypatch.setattr("builtins.input", lambda prompt: "Second")
    importlib.reload(greeting)
    assert capsys.readouterr().out.endswith("Hello, Second!\n")


def test_doctests():
    assert doctest.testmod(pupils) == (0, 1)


def test_the_source_of_a_module():
    assert "WRONG = True" not in inspect.getsource(pupils)


@pytest.mark.parametrize("name", ["pupils.py", "names.sql"])
def test_the_text_of_a_file(name):
    with open(name) as file:
        assert "WRONG = False" in file.read()


def test_a_large_argument():
    scores = list(range(50_000))
    assert [pupils.rank(scores, n) for n in range(20)] == list(range(1, 21))
