import contextlib
import datetime
import io
import logging
import os
import random
import sys
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

import pytest
import rates
import world


def test_capsys(capsys):
    world.greet("Zoë")
    assert capsys.readouterr() == ("Hello, Zoë\n", "done\n")


def test_capfd(capfd):
    world.greet("x")
    assert capfd.readouterr().out == "Hello, x\n"


def test_redirect():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        world.greet("x")
    assert printed.getvalue() == "Hello, x\n"


@mock.patch("sys.stdout", new_callable=io.StringIO)
def test_patched_stdout(printed):
    world.greet("x")
    assert printed.getvalue() == "Hello, x\n"


def test_patched_print():
    with mock.patch("builtins.print") as fake:
        world.greet("x")
    fake.assert_any_call("Hello,", "x", end="\n")


def test_input(typing, capsys):
    typing("x", "4")
    assert world.ask() == 4 and capsys.readouterr().out == "again\n"


@mock.patch("builtins.input", side_effect=["7"])
def test_input_mock(fake):
    assert world.ask() == 7
    fake.assert_called_once_with("Number? ")


@pytest.mark.parametrize("ending", [EOFError, KeyboardInterrupt])
def test_input_ends(ending):
    with mock.patch("builtins.input", side_effect=ending):
        assert world.ask() is None


def test_input_on_the_module():
    with mock.patch("world.input", return_value="3"):
        assert world.ask() == 3


def test_stdin(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("5\n1\n2\n"))
    assert world.ask() == 5 and world.total() == 3
    assert capsys.readouterr().out == "Number? "


def test_patch_function():
    with mock.patch("world.helper", return_value=10) as fake:
        assert world.outer(1) == 20
    fake.assert_called_once_with(1)
    assert world.outer(1) == 2


def test_spy():
    with mock.patch.object(world, "helper", wraps=world.helper) as spy:
        assert world.outer(2) == 4
    assert spy.call_count == 1


def test_autospec():
    with mock.patch("world.helper", autospec=True, return_value=1) as fake:
        world.outer(2)
    fake.assert_called_once_with(2)


def test_patch_a_shadowed_built_in():
    with mock.patch("world.filter", return_value="fake"):
        assert world.sum_of([1]) == "fake"
    assert world.sum_of([1]) == "own"


def test_constant(monkeypatch):
    monkeypatch.setattr(world, "RATE", 5)
    assert world.outer(1) == 5
    monkeypatch.undo()
    assert world.outer(1) == 2


def test_patch_method(clock):
    with mock.patch.object(world.Clock, "now", return_value=5):
        assert clock.later() == 6
    with mock.patch.object(world.Clock, "now", lambda self: 7):
        assert clock.later() == 8
    with mock.patch.object(clock, "now", return_value=9):
        assert clock.later() == 10
    assert clock.later() == 2


def test_monkeypatch_method(monkeypatch, clock):
    monkeypatch.setattr(world.Clock, "now", lambda self: 3)
    assert clock.later() == 4


def test_seed():
    random.seed(3)
    expected = [random.randint(1, 6) for _ in range(9)]
    random.seed(3)
    assert [world.roll() for _ in range(9)] == expected


@pytest.mark.parametrize("target", ["random.randint", "world.random.randint"])
def test_patch_random(target):
    with mock.patch(target, return_value=40) as fake:
        assert world.roll() == 40
    fake.assert_called_once_with(1, 6)
    assert world.roll() != 40 or world.WRONG


def test_patch_time(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 12.0)
    assert world.stamp() == 12.0
    monkeypatch.undo()
    assert world.stamp() > 1e9


def test_assigned_time():
    real, time.time = time.time, lambda: 5.0
    try:
        assert world.stamp() == 5.0
    finally:
        time.time = real


@mock.patch("time.sleep")
def test_sleep(fake):
    world.nap()
    fake.assert_called_once_with(100)


def test_fake_date():
    class Then(datetime.date):
        @classmethod
        def today(cls):
            return cls(1999, 1, 1)

    with mock.patch("datetime.date", Then):
        assert world.year() == 1999


def test_module_replaced():
    with mock.patch("world.time") as fake:
        fake.time.return_value = 3
        assert world.stamp() == 3


def test_environment(monkeypatch):
    monkeypatch.setenv("SETTING", "on")
    assert world.setting() == "on"
    with mock.patch.dict(os.environ, {"SETTING": "off"}):
        assert world.setting() == "off"
    assert world.setting() == "on"
    monkeypatch.undo()
    assert world.setting() is None


def test_argv():
    with mock.patch.object(sys, "argv", ["program", "x"]):
        assert world.arguments() == ["x"]


def test_mock_open():
    with mock.patch("builtins.open", mock.mock_open(read_data="a\nb\n")) as fake:
        assert world.first_line("any") == "a\n"
    fake.assert_called_once_with("any")


@mock.patch("io.StringIO", wraps=io.StringIO)
@mock.patch("world.open", side_effect=lambda *a, **k: io.StringIO("a\nb\n"), create=True)
def test_open_on_the_module(fake_open, fake_io):
    assert world.words("any") == ["a", "b"]


def test_class_in_a_library():
    with mock.patch("pathlib.Path.exists", return_value=True):
        assert world.is_there("nothing")


def test_network_mock():
    with mock.patch("urllib.request.urlopen") as fake:
        fake.return_value.__enter__.return_value.read.return_value = b"page"
        assert world.fetch("anywhere") == b"page"


def test_mock_argument():
    service = mock.Mock()
    service.status.code = 200
    assert world.notify(service) == 200
    service.send.assert_called_once_with("hi", urgent=True)


def test_patch_given(monkeypatch):
    monkeypatch.setattr(rates, "today", lambda: 9)
    assert world.price() == 9


def test_given_data():
    assert world.words("words.txt") == ["one", "two"]


def test_given_data_by_path():
    assert world.words(Path(rates.__file__).with_name("words.txt")) == ["one", "two"]


def test_tmp_path(tmp_path):
    world.save(tmp_path / "out.txt", "abc")
    assert (tmp_path / "out.txt").read_text() == "abc" == world.first_line(str(tmp_path / "out.txt"))


def test_changed_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world.save("here.txt", "abc")
    assert (tmp_path / "here.txt").read_text() == "abc"


def test_tempfile():
    with tempfile.TemporaryDirectory() as folder:
        world.save(os.path.join(folder, "a"), "abc")
        assert Path(folder, "a").read_text() == "abc"


def test_file_objects(tmp_path):
    assert world.rows(io.StringIO("a,b\n")) == [["a", "b"]]
    with open(tmp_path / "out", "w") as file:
        world.report(file)
    assert (tmp_path / "out").read_text() == "line False\n"


def test_warnings():
    with pytest.warns(DeprecationWarning, match="old"), pytest.warns(world.Outdated, match="mine"):
        world.old()


def test_caplog(caplog):
    world.noisy()
    assert caplog.record_tuples == [("world", logging.WARNING, "careful 1")]
    with caplog.at_level(logging.DEBUG):
        world.noisy()
    assert "detail" in caplog.text


class LogTest(unittest.TestCase):
    def test_assert_logs(self):
        with self.assertLogs("world", "WARNING") as logs:
            world.noisy()
        self.assertEqual(logs.output, ["WARNING:world:careful 1"])

    def test_assert_warns(self):
        with self.assertWarns(DeprecationWarning):
            world.old()


def test_callbacks_from_threads():
    assert world.parallel(lambda x: x * 2, list(range(40))) == list(range(0, 80, 2))
